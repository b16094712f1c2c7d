"""Observed/expected ratios of a FASTA file's sequences, or of a genome's features, repeats or windows."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cpgkit.api.inputs import Data, as_source, name_of
from cpgkit.api.result import Blocks, Product, Result, TableFile, tool
from cpgkit.core.errors import UsageError
from cpgkit.core.parallel import ordered_map
from cpgkit.io.sequence import extraction
from cpgkit.io.sequence.fasta import Chunk, cut_chunks, foreign_letter_error, read_chunks, split_records
from cpgkit.io.sequence.genome import open_genome, scan_genome
from cpgkit.io.stored.ratios import write_ratios
from cpgkit.io.text.streams import Source, describe
from cpgkit.io.text.writer import from_pandas, to_pandas
from cpgkit.oe.counting import ForeignLetter, count_spans
from cpgkit.oe.options import CpgoeOptions
from cpgkit.oe.ratio_table import Counted, ratio_blocks

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.api.frame import ResultFrame

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CpgoeResult(Result):
    command = "cpgoe"
    blocks: Blocks
    header: bool

    def products(self) -> dict[str, Product]:
        return {"ratios": TableFile("ratios.tsv", lambda: self.blocks, partial(write_ratios, header=self.header))}

    @property
    def answer(self) -> str:
        return f"Ratios of {self.blocks.rows:,} sequences."


@tool
def cpgoe(
    fasta: Source,
    options: CpgoeOptions | None = None,
    *,
    annotation: "Data | None" = None,
    threads: int | None = None,
) -> "ResultFrame":
    """A row for each sequence: ``name``, and a ratio for each context, such as ``CpG_oe``.

    fasta: the path of a FASTA file, plain or compressed.
    options: see ``CpgoeOptions``. With ``window``, the columns are ``chrom``, ``start``, ``end`` and the ratio.
    annotation: makes ``fasta`` a genome, and the rows its features.
    threads: the cores to use; by default those at hand, up to four.
    """
    from cpgkit.api.frame import ResultFrame

    streamed = stream_ratios(fasta, options or CpgoeOptions(), annotation, threads, header=True)
    return ResultFrame.of(to_pandas(pl.concat(streamed.blocks)), _from_frame, name_of(fasta))


@tool
def stream_ratios(
    fasta: Source, options: CpgoeOptions, annotation: "Data | None", threads: int | None, *, header: bool
) -> CpgoeResult:
    """The same table, made while it is saved, so that memory does not grow with the input."""
    features = None if annotation is None else as_source(annotation, "the annotation")
    return CpgoeResult(Blocks(_ratio_blocks(as_source(fasta, "the sequences"), options, features, threads)), header)


def _from_frame(frame: "pd.DataFrame") -> CpgoeResult:
    return CpgoeResult(Blocks([from_pandas(frame)]), header=True)


def _ratio_blocks(
    fasta: Source, options: CpgoeOptions, annotation: Source | None, threads: int | None
) -> Iterator[pl.DataFrame]:
    source = describe(fasta)
    motifs = options.motifs
    from_genome = annotation is not None or options.repeats or options.window is not None

    def count(chunk: Chunk) -> Counted:
        records = split_records(chunk, source)
        try:
            counts = count_spans(chunk.codes, chunk.breaks, records.starts, records.ends, motifs)
        except ForeignLetter as foreign:
            raise foreign_letter_error(chunk, foreign.position, source, numbered=not from_genome) from None
        return Counted(records.names, np.vstack((counts, records.unavailable)))

    on_skip = partial(log.debug, "Skipped %s, with %d bases.") if log.isEnabledFor(logging.DEBUG) else None
    counted = ordered_map(count, _chunks(fasta, options, annotation, threads), threads)
    for table in ratio_blocks(counted, options, source, on_skip):
        yield (
            extraction.window_track(table, options.window, options.step or options.window) if options.window else table
        )


def _chunks(fasta: Source, options: CpgoeOptions, annotation: Source | None, threads: int | None) -> Iterator[Chunk]:
    source = describe(fasta)
    if annotation is not None:
        from cpgkit.io.annotation import read_annotation
        from cpgkit.io.annotation.features import select_features

        if options.repeats or options.window:
            raise UsageError("--repeats and --window take no annotation. Leave it out.")
        features = select_features(
            read_annotation(annotation, threads), options.feature, options.all_isoforms, options.promoter_length
        )
        text = extraction.feature_text(open_genome(fasta, threads), features, source, describe(annotation))
    elif options.feature:
        raise UsageError("--feature needs --annotation.")
    elif options.repeats:
        text = extraction.repeat_text(scan_genome(fasta, threads), source)
    elif options.window:
        text = extraction.window_text(scan_genome(fasta, threads), options.window, options.step or options.window)
    else:
        return read_chunks(fasta)
    return cut_chunks(extraction.in_batches(text), source)
