"""One sample's sites, a context at a time."""

from collections.abc import Iterable, Iterator

import numpy as np

from cpgkit.methylome.sites import CONTEXT_NAMES, Sites
from cpgkit.methylome.store import Methylome, StoredSample

UNKNOWN = CONTEXT_NAMES[0]


def pieces_of(methylome: Methylome, sample: StoredSample) -> Iterator[Sites]:
    return (sites for (sites,) in methylome.by_range([sample]))


def by_context(sites: Sites) -> Iterator[tuple[str, Sites]]:
    for code, name in enumerate(CONTEXT_NAMES):
        if (chosen := sites.contexts == code).all():
            if len(chosen):
                yield name, sites
        elif chosen.any():
            yield name, sites.take(np.flatnonzero(chosen))


def reported(contexts: Iterable[str]) -> list[str]:
    """In their usual order. Sites of unknown context are reported only by a sample that has no others."""
    present = set(contexts)
    return [name for name in CONTEXT_NAMES[1:] if name in present] or list(present)


def in_order(contexts: Iterable[str]) -> list[str]:
    present = set(contexts)
    return [name for name in (*CONTEXT_NAMES[1:], UNKNOWN) if name in present]


def context_label(context: str) -> str:
    """For figures and sentences."""
    return "cytosine" if context == UNKNOWN else context
