"""What the gaps between neighbouring sites say of a file that names no contexts.

The sequence rules some neighbours out: two cytosines side by side on one strand cannot both be followed by G. Without
strands, the share of gaps of exactly two bases tells. It is 2% to 8% in CG files, 13% to 17% in CHH, and 19% to 40% in
CHG and in mixtures. The shares fall as a file gets sparser, so a thin mixture can pass.
"""

import math

import numpy as np

from cpgkit.methylome.sites import Sites, joined, no_sites, run_starts

_SAMPLED_SITES = 200_000
_FEWEST_GAPS = 20  # for a verdict from gaps alone
_FEWEST_GAPS_TO_SEEM_MERGED = 100
_STRAY_SHARE = 0.03  # of neighbours that variants and errors can make impossible
#: Which neighbours a context rules out: their distance, and the strands of the left and the right one.
_IMPOSSIBLE = {
    "CG": ((1, 1, 1), (1, -1, -1), (2, 1, -1)),
    "CHG": ((1, 1, 1), (1, -1, -1), (1, 1, -1), (2, 1, 1), (2, -1, -1)),
    "CHH": ((1, 1, -1), (2, 1, -1)),
}


class FirstSites:
    """The sites with the lowest keys, which are the same whatever the order of a file's rows."""

    def __init__(self) -> None:
        self._blocks = [no_sites()]
        self._held = 0
        self._beyond = np.iinfo(np.int64).max  # no key from here on is among the first

    def add(self, block: Sites) -> None:
        if len(wanted := np.flatnonzero(block.keys < self._beyond)):
            self._blocks.append(block if len(wanted) == len(block.keys) else block.take(wanted))
            self._held += len(wanted)
            if self._held > 2 * _SAMPLED_SITES:
                self._cut()

    def spacing(self) -> "Spacing":
        return Spacing(self._cut())

    def _cut(self) -> Sites:
        sites = joined(self._blocks)
        sites = sites.take(run_starts(sites.keys)[:_SAMPLED_SITES])
        self._blocks, self._held = [sites], len(sites.keys)
        if self._held == _SAMPLED_SITES:
            self._beyond = sites.keys[-1]
        return sites


class Spacing:
    def __init__(self, sites: Sites) -> None:
        self._gaps, self._strands = np.diff(sites.keys), sites.strands
        self._ones, self._twos, self._threes = (int(np.count_nonzero(self._gaps == bases)) for bases in (1, 2, 3))

    @property
    def has_strands(self) -> bool:
        return bool(self._strands.all())

    @property
    def adjoins(self) -> bool:
        return self._ones > 0

    @property
    def seems_merged(self) -> bool:
        """Where both strands of CpGs are listed, some pairs always adjoin."""
        return len(self._gaps) >= _FEWEST_GAPS_TO_SEEM_MERGED and not self.adjoins and not (self._strands < 0).any()

    @property
    def has_both_strands(self) -> bool:
        return bool((self._strands < 0).any()) or self._ones > _STRAY_SHARE * len(self._gaps)

    def against(self, context: str) -> str | None:
        """Why the sites cannot all be in this context, or None if they can."""
        if self.has_strands:
            left, right = self._strands[:-1], self._strands[1:]
            impossible = sum(
                int(np.count_nonzero((self._gaps == bases) & (left == first) & (right == second)))
                for bases, first, second in _IMPOSSIBLE[context]
            )
            if self._exceeds(impossible, _STRAY_SHARE):
                return f"{impossible / len(self._gaps):.0%} of the neighbours lie as no two {context} sites can"
            if context == "CG" or self.adjoins:
                return None
        if len(self._gaps) < _FEWEST_GAPS or self._can_be(context):
            return None
        ones, twos = self._ones / len(self._gaps), self._twos / len(self._gaps)
        return f"{twos:.0%} of the gaps between neighbours are two bases, and {ones:.0%} one base"

    def _can_be(self, context: str) -> bool:
        ones, twos = self._ones, self._twos
        if context == "CG":
            # Merged CpGs of islands reach 12%, but then few sites adjoin, which in other contexts many do.
            return not self._exceeds(twos, 0.10 if ones >= twos else 0.14)
        if not ones and _FEWEST_GAPS <= twos < 2 * self._threes:  # merged CpGs
            return False
        if context == "CHG":  # its two strands lie two bases apart, and its sites seldom adjoin
            return not _outnumbers(ones, twos, 1)
        return not (self._exceeds(twos, 0.18) or _outnumbers(ones, twos, 3) or _outnumbers(twos, ones, 2))

    def _exceeds(self, count: int, share: float) -> bool:
        return _surely_above(count, len(self._gaps), share)


def _outnumbers(count: int, other: int, factor: float) -> bool:
    return _surely_above(count, count + other, factor / (factor + 1))


def _surely_above(count: int, trials: int, share: float) -> bool:
    """By three binomial standard errors."""
    return count > trials * share + 3 * math.sqrt(trials * share * (1 - share))
