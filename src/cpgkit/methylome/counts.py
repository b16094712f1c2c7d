"""Read counts by sample and site."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpgkit.core.arrays import Bools, Ints, take_columns
from cpgkit.methylome.sites import Sites, run_starts

#: Samples that cover different sites make a table much larger than their rows, so it comes in pieces.
MAX_CELLS = 4_000_000


class Counts(NamedTuple):
    """``methylated`` and ``total`` have a row for each sample, and are 0 where it lacks the site."""

    keys: Ints
    strands: Ints
    contexts: Ints
    methylated: NDArray[Any]
    total: Ints

    def take(self, which: Ints | Bools | slice) -> "Counts":
        return Counts(*(take_columns(field, which) for field in self))


def aligned(samples: Sequence[Sites]) -> Iterator[Counts]:
    """The outer join of samples whose sites are sorted and distinct."""
    every = np.sort(np.concatenate([sites.keys for sites in samples]), stable=True)
    union = every[run_starts(every)]
    width = max(MAX_CELLS // len(samples), 1)
    kind = np.float32 if any(sites.methylated.dtype.kind == "f" for sites in samples) else np.int32
    for start in range(0, len(union), width):
        keys = union[start : start + width]
        strands, contexts = np.zeros(len(keys), np.int8), np.zeros(len(keys), np.int8)
        methylated, total = np.zeros((len(samples), len(keys)), kind), np.zeros((len(samples), len(keys)), np.int32)
        for row, sites in enumerate(samples):
            part = sites.take(slice(*np.searchsorted(sites.keys, [keys[0], keys[-1] + 1])))
            columns = np.searchsorted(keys, part.keys)
            methylated[row, columns], total[row, columns] = part.methylated, part.total
            for known, given in ((strands, part.strands), (contexts, part.contexts)):
                if given.any():
                    known[columns] = np.where(given, given, known[columns])
        yield Counts(keys, strands, contexts, methylated, total)
