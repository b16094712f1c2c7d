"""Find boundaries of each kind, and keep those whose flanks lie cleanly on either side."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cpgkit.core.arrays import Bools, Ints
from cpgkit.core.intervals import Cover


class Parts(NamedTuple):
    """Intervals in packed coordinates, sorted by their owner, and within it from left to right."""

    owners: Ints
    starts: Ints
    ends: Ints
    forward: Bools


@dataclass(frozen=True)
class Boundaries:
    """Distinct boundaries, sorted. A key counts the bases to the boundary's left."""

    keys: Ints
    forward: Bools
    owners: Ints
    removed: dict[str, int]  # how many distinct boundaries each filter took, in order


def splice_boundaries(exons: Parts, flank: int, *, into_exon: bool) -> Boundaries:
    """Intron-exon boundaries, or without ``into_exon``, exon-intron ones."""
    joined = exons.owners[1:] == exons.owners[:-1]
    has_left, has_right = np.append(False, joined), np.append(joined, False)
    splice_sites = np.concatenate((exons.starts[has_left], exons.ends[has_right]))

    order = np.lexsort((exons.ends, exons.starts))
    changes = (np.diff(exons.starts[order], prepend=-1) != 0) | (np.diff(exons.ends[order], prepend=-1) != 0)
    shape = np.empty(len(order), int)
    shape[order] = np.cumsum(changes)
    ever_terminal = np.isin(shape, shape[~(has_left & has_right)])

    at_left = exons.forward == into_exon
    keys = np.where(at_left, exons.starts, exons.ends)
    intron = np.where(at_left, exons.starts - np.roll(exons.ends, 1), np.roll(exons.starts, -1) - exons.ends)
    intronic, exonic = np.where(at_left, keys - flank, keys), np.where(at_left, keys, keys - flank)
    return _filtered(
        exons,
        keys,
        np.where(at_left, has_left, has_right),
        {
            "the exon is first or last in a transcript": ever_terminal,
            "the exon is shorter than the flank": exons.ends - exons.starts < flank,
            "the intron is shorter than the flank": intron < flank,
            "the intronic flank overlaps an exon": Cover(exons.starts, exons.ends).overlaps(intronic, intronic + flank),
            "the exonic flank holds a splice site": Cover(splice_sites, splice_sites).overlaps(exonic, exonic + flank),
        },
    )


def coding_boundaries(cds: Parts, complete: Bools, exons: Parts, flank: int, *, five_prime: bool) -> Boundaries:
    """``cds`` has one interval for each transcript, from its first to its last coding base."""
    keys = np.where(cds.forward == five_prime, cds.starts, cds.ends)
    # Both flanks must lie in one exon of the same transcript.
    key_of = np.full(max(exons.owners.max(initial=0), cds.owners.max(initial=0)) + 1, -1)
    key_of[cds.owners] = keys
    holds = (exons.starts <= key_of[exons.owners] - flank) & (key_of[exons.owners] + flank <= exons.ends)
    filters = {
        "the CDS end is incomplete": ~complete,
        "the flanks leave the exon": ~np.isin(cds.owners, exons.owners[holds]),
    }
    return _filtered(cds, keys, np.ones(len(keys), bool), filters)


def span_boundaries(spans: Parts, kind: str, flank: int) -> Boundaries:
    """The 5' ends (tss, start, island), 3' ends (tes, end) or centres of intervals."""
    if kind == "center":
        keys = spans.starts + (spans.ends - spans.starts) // 2
    else:
        keys = np.where(spans.forward == (kind not in ("tes", "end")), spans.starts, spans.ends)
    filters = {}
    if kind == "island":
        upstream = np.where(spans.forward, keys - flank, keys)
        filters["the interval is shorter than the flank"] = spans.ends - spans.starts < flank
        filters["the upstream flank overlaps another"] = Cover(spans.starts, spans.ends).overlaps(
            upstream, upstream + flank
        )
    return _filtered(spans, keys, np.ones(len(keys), bool), filters)


def _filtered(parts: Parts, keys: Ints, kept: Bools, filters: dict[str, Bools]) -> Boundaries:
    """A boundary that several transcripts share stays as long as one of them passes."""
    order = np.lexsort((~parts.forward, keys))
    keys, forward, kept = keys[order], parts.forward[order], kept[order]

    def distinct() -> Ints:
        left = np.flatnonzero(kept)
        return left[(np.diff(keys[left], prepend=-1) != 0) | np.diff(forward[left], prepend=False)]

    chosen, removed = distinct(), {}
    for reason, fails in filters.items():
        kept = kept & ~fails[order]
        before, chosen = len(chosen), distinct()
        removed[reason] = before - len(chosen)
    return Boundaries(keys[chosen], forward[chosen], parts.owners[order[chosen]], removed)
