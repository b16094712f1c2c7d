"""How every tool gets from the calls that it is given to a methylome."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from cpgkit.core import ledger
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import DataError, UsageError, examples
from cpgkit.core.intervals import Cover
from cpgkit.io.calls.options import OTHER_FILES, CallsOptions
from cpgkit.io.calls.reader import CallsFile, require_alike
from cpgkit.io.calls.units import require_one_unit
from cpgkit.io.sequence.cytosines import Cytosines
from cpgkit.io.sequence.matching import require_shared
from cpgkit.io.text.names import sample_names
from cpgkit.io.text.streams import Source, describe, is_missing_file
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

    With ``annotation``, its name, ``index`` must have numbered that file's rows and no others, and each sample's
    sequences must match them. Without it, they must match the first sample's. ``mixed`` lets levels without counts
    stand beside counts. ``failures`` is for a tool that treats samples one by one: they need not be alike, and one
    that cannot be read is entered there and left out.
    """
    named = samples.items() if isinstance(samples, Mapping) else [(describe(source), source) for source in samples]
    formats = _formats(list(named), reading)
    index = SequenceIndex() if index is None else index
    partner, partners_rows = annotation, dict(zip(index.names, index.rows.tolist(), strict=True))
    with Methylome(index) as methylome:
        with ExitStack() as stack:
            genome = None
            if reading.genome is not None and reading.modification == "6mA":
                ledger.assumed(None, "--genome is not used for 6mA, which has no contexts")
            elif reading.genome is not None:
                genome = stack.enter_context(closing(Cytosines(reading.genome, index, threads)))
            for (name, source), form in zip(named, formats, strict=True):
                try:
                    file = CallsFile(
                        source, replace(reading, format=form), index, threads, genome=genome, within=within
                    )
                    sample = methylome.stored(name, file, within)
                    if partner is not None:
                        require_shared(file.rows_by_name(), file.name, partners_rows, partner)
                except DataError as error:
                    if failures is None or is_missing_file(source):
                        raise
                    failures[name] = error
                    continue
                methylome.samples.append(sample)
                if failures is None:
                    require_alike(methylome.samples, counts=not mixed)
                    if partner is None:
                        partner, partners_rows = file.name, file.rows_by_name()
        require_one_unit(methylome.samples)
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


def _formats(named: Sequence[tuple[str, Source]], reading: CallsOptions) -> list[str | None]:
    """Each file's own format, which may be given by its path, its file name or its sample's name."""
    given, chosen = reading.formats, []
    unused = set(given) - {OTHER_FILES}
    for name, source in named:
        path = describe(source)
        labels = [path, name, Path(path).name, *sample_names([path])] if given else []
        unused -= set(labels)
        chosen.append(next((given[label] for label in labels if label in given), given.get(OTHER_FILES)))
    if unused:
        raise UsageError(f"--format names {examples(sorted(unused))}, which is none of the files of calls. Check it.")
    return chosen
