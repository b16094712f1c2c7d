"""How every tool gets from the calls that it is given to a methylome."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import DataError
from cpgkit.core.intervals import Cover
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.calls.reader import CallsFile, require_alike
from cpgkit.io.sequence.matching import require_shared
from cpgkit.io.text.streams import Source, describe
from cpgkit.methylome.filters import deep_enough
from cpgkit.methylome.sites import Sites
from cpgkit.methylome.store import Methylome


@contextmanager
def open_methylome(
    samples: Mapping[str, Source] | Sequence[Source],
    reading: CallsOptions,
    threads: int | None,
    *,
    index: SequenceIndex | None = None,
    annotation: str | None = None,
    within: Cover | None = None,
    mixed: bool = False,
    failures: dict[str, DataError] | None = None,
) -> Iterator[Methylome]:
    """Read the samples one after another. Those in a plain list go by their files' names.

    With ``annotation``, its name, ``index`` must hold that file's sequences and no others, and each sample must share
    some. Without it, each must share some with the first. ``mixed`` lets levels without counts stand beside counts.
    """
    named = samples.items() if isinstance(samples, Mapping) else [(describe(source), source) for source in samples]
    index = SequenceIndex() if index is None else index
    partner, partners_sequences = annotation, index.names
    with Methylome(index) as methylome:
        for name, source in named:
            kept = len(methylome.samples)
            try:
                file = CallsFile(source, reading, index, threads, within=within)
                require_alike([*methylome.samples[:1], file], counts=not mixed)
                sequences = methylome.sequences([methylome.add(name, file, within)])
                if partner is None:
                    partner, partners_sequences = file.name, sequences
                else:
                    require_shared(sequences, file.name, partners_sequences, partner)
            except DataError as error:
                if failures is None:
                    raise
                failures[name] = error
                del methylome.samples[kept:]
        yield methylome


def read_sites_within(
    sources: Sequence[Source],
    reading: CallsOptions,
    wanted: Cover,
    index: SequenceIndex,
    annotation: str,
    min_coverage: int,
    threads: int | None,
) -> tuple[Sites, list[str]]:
    """The files' summed sites that lie in ``wanted`` and have enough reads, and the sequences that they mention."""
    with open_methylome(sources, reading, threads, index=index, annotation=annotation, within=wanted) as methylome:
        sites = methylome.pooled()
        if methylome.samples[0].has_counts:
            sites = deep_enough(sites, min_coverage)
        return sites, methylome.sequences()
