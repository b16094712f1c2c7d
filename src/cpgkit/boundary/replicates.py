"""Whether samples are alike enough for their reads to be summed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cpgkit.boundary.names import plain
from cpgkit.core import ledger
from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.errors import DataError
from cpgkit.methylome.counts import Counts

_FEWEST_SITES = 200
# Levels are plainly unlike if they differ by a large amount, or by a large factor and more than conversion rates do.
_LARGE_DIFFERENCE = 0.2
_LARGE_FACTOR, _CONVERSION_NOISE = 2, 0.03
# Short of that, they are doubtful if they differ by that factor, or if the sites' true levels correlate this little.
_VISIBLE_DIFFERENCE, _LOW_CORRELATION = 0.01, 0.6
_LEAST_VARIANCE = 0.04**2  # of the true levels, for a correlation to mean anything


class _Likeness(NamedTuple):
    sample: int
    level: float
    others_level: float
    correlation: float  # corrected for the noise of the reads (disattenuated); NaN if the levels hardly vary

    @property
    def difference(self) -> float:
        return abs(self.level - self.others_level)

    @property
    def differs_by_factor(self) -> bool:
        return max(self.level, self.others_level) > _LARGE_FACTOR * min(self.level, self.others_level)


def check_replicates(names: Sequence[str], blocks: Iterable[Counts]) -> None:
    """Stop if a sample is plainly unlike the sum of the others, and warn if it may be."""
    for each in sorted(_likenesses(len(names), blocks), key=lambda each: -each.difference):
        pair = " and ".join(names) if len(names) == 2 else f"{names[each.sample]} and the others"
        evidence = f"their mean levels are {plain(each.level)} and {plain(each.others_level)}"
        if each.difference > (_CONVERSION_NOISE if each.differs_by_factor else _LARGE_DIFFERENCE):
            raise DataError(
                f"{pair} are not replicates, so their reads were not summed: {evidence}. "
                "Make a matrix for each with --separate, or sum them anyway with --pool-unlike."
            )
        if each.correlation < _LOW_CORRELATION:
            evidence = f"their sites' levels correlate at only {each.correlation:.2f}"
        elif not (each.differs_by_factor and each.difference > _VISIBLE_DIFFERENCE):
            continue
        ledger.warn(None, f"{pair} do not look like replicates: {evidence}. --separate makes a matrix for each")


def _likenesses(samples: int, blocks: Iterable[Counts]) -> list[_Likeness]:
    """At the sites where a sample and the others each have two reads or more. Of two samples, the first will do."""
    sums = np.zeros((1 if samples == 2 else samples, 6))
    for counts in blocks:
        all_methylated, all_reads = counts.methylated.sum(axis=0), counts.total.sum(axis=0)
        for sample, total in enumerate(sums):
            methylated, reads = counts.methylated[sample], counts.total[sample]
            shared = (reads > 1) & (all_reads - reads > 1)
            own, own_square = _moments(methylated[shared], reads[shared])
            other, other_square = _moments((all_methylated - methylated)[shared], (all_reads - reads)[shared])
            total += shared.sum(), own.sum(), other.sum(), own_square.sum(), other_square.sum(), own @ other
    found = []
    for sample in np.flatnonzero(sums[:, 0] >= _FEWEST_SITES).tolist():
        own, other, own_square, other_square, product = sums[sample, 1:] / sums[sample, 0]
        variances = own_square - own**2, other_square - other**2
        spread = np.sqrt(np.prod(variances)) if min(variances) > _LEAST_VARIANCE else np.nan
        found.append(_Likeness(sample, float(own), float(other), float((product - own * other) / spread)))
    return found


def _moments(methylated: Ints, reads: Ints) -> tuple[Floats, Floats]:
    """Unbiased estimates of each site's true level and of its square."""
    levels = methylated / reads
    return levels, levels * (methylated - 1) / (reads - 1)
