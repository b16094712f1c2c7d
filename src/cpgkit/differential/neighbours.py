"""What regions lie in or near."""

from collections.abc import Mapping

import numpy as np

from cpgkit.core.arrays import Ints
from cpgkit.core.coordinates import sequence_of
from cpgkit.core.intervals import Cover

NO_GENE = -1


def nearest_genes(starts: Ints, ends: Ints, gene_starts: Ints, gene_ends: Ints) -> tuple[Ints, Ints]:
    """For each interval, a gene that overlaps it or else the nearest on its sequence, and the bases between them."""
    order = np.argsort(gene_starts, stable=True)
    reach = np.maximum.accumulate(gene_ends[order])
    farthest = order[np.searchsorted(reach, reach)]  # of the genes so far, the one that ends last
    # Looking from the middle prefers the gene that holds most of the interval to one that it merely touches.
    place = np.searchsorted(gene_starts[order], (starts + ends) // 2, "right")
    candidates = np.array([farthest[np.maximum(place - 1, 0)], order[np.minimum(place, len(order) - 1)]])
    gaps = np.maximum(gene_starts[candidates], starts) - np.minimum(gene_ends[candidates], ends)
    elsewhere = sequence_of(gene_starts[candidates]) != sequence_of(starts)
    best = np.where(elsewhere, np.inf, gaps).argmin(axis=0), np.arange(len(starts))
    return np.where(elsewhere[best], NO_GENE, candidates[best]), np.maximum(gaps[best], 0)


def overlapped_parts(starts: Ints, ends: Ints, parts: Mapping[str, Cover], otherwise: str) -> list[str]:
    """For each interval, the names of the parts that it overlaps, between commas."""
    overlaps = {name: cover.overlaps(starts, ends).tolist() for name, cover in parts.items()}
    return [",".join(name for name in parts if overlaps[name][row]) or otherwise for row in range(len(starts))]
