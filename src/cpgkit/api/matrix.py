"""Methylation levels lined up around the boundaries of an annotation."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, overload

from cpgkit.api.calls import open_methylome
from cpgkit.api.inputs import Data, Samples, as_source, listed, name_of, named_sources, sources
from cpgkit.api.result import OtherFile, Product, Result, tool
from cpgkit.boundary.annotated import NamedBoundaries, region_boundaries, transcript_boundaries
from cpgkit.boundary.filling import sample_matrix
from cpgkit.boundary.names import boundary_words, methylation_words, pooled_name
from cpgkit.boundary.options import INTERVAL_BOUNDARIES, MatrixOptions
from cpgkit.boundary.replicates import check_replicates
from cpgkit.core import ledger
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import UsageError
from cpgkit.core.intervals import Cover
from cpgkit.io.annotation import read_annotation
from cpgkit.io.annotation.regions import select_regions
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.stored.matrix_writer import matrix_frame, write_matrix
from cpgkit.io.text.streams import source_list
from cpgkit.methylome.region_matrix import Labels, Matrix, require_size

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.api.frame import ResultFrame


@dataclass(frozen=True)
class MatrixResult(Result):
    command = "matrix"
    matrix: Matrix
    files: int = 1  # whose reads were summed

    def products(self) -> dict[str, Product]:
        return {"matrix": OtherFile("matrix.tsv", partial(write_matrix, self.matrix))}

    @property
    def answer(self) -> str:
        matrix, labels = self.matrix, self.matrix.labels
        counts = f"{len(matrix.levels):,} values of {methylation_words(labels)} at {matrix.shape[0]:,}"
        pooled = f", pooled from {self.files} files," if self.files > 1 else ""
        return f"{counts} {boundary_words(labels)}{pooled} in {labels.sample or 'the matrix'}."


@dataclass(frozen=True)
class MatricesResult(Result):
    """A matrix for each sample. ``tables`` holds them by name, as frames that ``compare`` takes."""

    command = "matrix"
    matrices: dict[str, Matrix]

    def products(self) -> dict[str, Product]:
        files = [_file_name(name) for name in self.matrices]
        if len({file.casefold() for file in files}) < len(files):
            raise UsageError("two samples' names would give one file name. Give each its own --name.")
        return {
            f"matrix of {name}": OtherFile(file, partial(write_matrix, matrix))
            for file, (name, matrix) in zip(files, self.matrices.items(), strict=True)
        }

    def main_text(self) -> Iterator[bytes]:
        raise UsageError("this result holds a matrix for each sample. Give one of its tables.")

    @property
    def tables(self) -> Mapping[str, "pd.DataFrame"]:
        return {name: matrix_frame(matrix) for name, matrix in self.matrices.items()}

    @property
    def answer(self) -> str:
        labels = next(iter(self.matrices.values())).labels
        counts = ", ".join(f"{len(matrix.levels):,} in {name}" for name, matrix in self.matrices.items())
        return (
            f"A matrix for each sample, of {methylation_words(labels)} at {boundary_words(labels)}. Values: {counts}."
        )


@overload
def matrix(
    calls: Samples,
    annotation: Data,
    options: MatrixOptions | None = None,
    *,
    reading: CallsOptions | None = None,
    name: str | None = None,
    separate: Literal[False] = False,
    threads: int | None = None,
) -> "ResultFrame": ...


@overload
def matrix(
    calls: Samples,
    annotation: Data,
    options: MatrixOptions | None = None,
    *,
    reading: CallsOptions | None = None,
    separate: Literal[True],
    threads: int | None = None,
) -> MatricesResult: ...


@tool
def matrix(
    calls: Samples,
    annotation: Data,
    options: MatrixOptions | None = None,
    *,
    reading: CallsOptions | None = None,
    name: str | None = None,
    separate: bool = False,
    threads: int | None = None,
) -> "ResultFrame | MatricesResult":
    """A row for each boundary and a column for each position, NaN where no cytosine was measured.

    calls: per-cytosine calls; the counts of several are summed, if they are replicates.
    annotation: genes or regions.
    options: see ``MatrixOptions``.
    reading: the context, and how the calls are read; see ``CallsOptions``.
    name: the sample's; by default that of its file.
    separate: make a matrix for each of the calls. The result's ``tables`` holds them by name.
    threads: the cores to use; by default those at hand, up to four.
    """
    from cpgkit.api.frame import ResultFrame

    settings = options or MatrixOptions(), reading or CallsOptions(), [name] if name else None, threads
    if separate:
        return separate_matrices(calls, annotation, *settings)
    built = pooled_matrix(calls, annotation, *settings)
    return ResultFrame.of(matrix_frame(built.matrix), partial(_from_frame, built.files), built.matrix.labels.sample)


@tool
def pooled_matrix(
    calls: Samples,
    annotation: Data,
    options: MatrixOptions,
    reading: CallsOptions,
    names: Sequence[str] | None,
    threads: int | None,
) -> MatrixResult:
    """With only its observed cells in memory. ``names`` has one for the pool, or one for each file."""
    files = source_list(sources(calls, "calls"))
    if names and len(names) not in (1, len(files)):
        raise UsageError(f"there are {len(names)} sample names for {len(files)} file(s). Give one, or one for each.")
    own = list(names) if names and len(names) == len(files) else _file_names(calls)
    index, source, found = _read_boundaries(annotation, options, threads)
    with open_methylome(
        files, reading, threads, index=index, annotation=source, within=_flanks(found, options)
    ) as read:
        if len(files) > 1:
            if not options.pool_unlike:
                check_replicates(own, read.counts())
            ledger.assumed(None, f"the reads of {len(files)} files are pooled as one sample: {', '.join(own)}")
        labels = _labels(pooled_name(names or own), options, reading)
        return MatrixResult(sample_matrix(read, read.samples, found, options, labels), len(files))


@tool
def separate_matrices(
    calls: Samples,
    annotation: Data,
    options: MatrixOptions,
    reading: CallsOptions,
    names: Sequence[str] | None,
    threads: int | None,
) -> MatricesResult:
    files = named_sources(calls, names)
    index, source, found = _read_boundaries(annotation, options, threads)
    flanks = _flanks(found, options)
    with open_methylome(files, reading, threads, index=index, annotation=source, within=flanks, mixed=True) as read:
        labels = {name: _labels(name, options, reading) for name in files}
        return MatricesResult(
            {each.name: sample_matrix(read, [each], found, options, labels[each.name]) for each in read.samples}
        )


def _from_frame(files: int, frame: "pd.DataFrame") -> MatrixResult:
    from cpgkit.io.stored.matrix_reader import MatrixReading, matrix_from_frame

    return MatrixResult(matrix_from_frame(frame, MatrixReading(zeros_are_levels=True)), files)


def _read_boundaries(
    annotation: Data, options: MatrixOptions, threads: int | None
) -> tuple[SequenceIndex, str, NamedBoundaries]:
    """Also the index of the annotation's sequences, and its name."""
    genes, index = read_annotation(as_source(annotation, "the annotation"), threads), SequenceIndex()
    if options.feature or (options.boundary in INTERVAL_BOUNDARIES and not genes.transcripts.height):
        found = region_boundaries(select_regions(genes, options.feature), genes.source, index, options)
    else:
        found = transcript_boundaries(genes, index, options)
    require_size(len(found.keys), 2 * options.flank // options.bin_size)
    return index, genes.source, found


def _file_names(calls: Samples) -> list[str]:
    """Files that are pooled need no distinct names."""
    if isinstance(calls, Mapping):
        return list(map(str, calls))
    return [name_of(data) or f"calls{number}" for number, data in enumerate(listed(calls), 1)]


def _flanks(found: NamedBoundaries, options: MatrixOptions) -> Cover:
    return Cover(found.keys - options.flank, found.keys + options.flank)


def _labels(sample: str, options: MatrixOptions, reading: CallsOptions) -> Labels:
    is_usual = reading.modification == CallsOptions.modification
    context = reading.context if is_usual else f"{reading.context} {reading.modification}"
    return Labels(sample, context, options.boundary, options.feature)


def _file_name(sample: str) -> str:
    """Within the folder, and not hidden."""
    return re.sub(r'^\.|[/\\:*?"<>|]', "_", sample) + ".tsv"
