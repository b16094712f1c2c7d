"""Observed/expected ratios of a FASTA file's sequences, or of a genome's features, repeats or windows."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from cpgkit.api.inputs import Data, as_source, name_of
from cpgkit.api.result import Blocks, Product, Result, TableFile, tool
from cpgkit.core import ledger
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
from cpgkit.oe.ratio_table import Counted, evidence_columns, ratio_blocks

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.api.frame import ResultFrame

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CpgoeResult(Result):
    command = "cpgoe"
    blocks: Blocks
    header: bool
    name: str | None = None

    def products(self) -> dict[str, Product]:
        return {"ratios": TableFile("ratios.tsv", lambda: self.blocks, partial(write_ratios, header=self.header))}

    @property
    def answer(self) -> str:
        found = f"o/e ratios of {self.blocks.rows:,} sequences."
        return f"{self.name}: {found}" if self.name else found


@tool
def cpgoe(
    fasta: Source,
    options: CpgoeOptions | None = None,
    *,
    annotation: "Data | None" = None,
    threads: int | None = None,
) -> "ResultFrame":
    """A row for each sequence: ``name``, and a ratio for each context, such as ``CpG_oe``.

    With CpG, further columns follow, from which ``kde`` takes its codon evidence. So give it the whole table.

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
    fasta: Source,
    options: CpgoeOptions,
    annotation: "Data | None",
    threads: int | None,
    *,
    header: bool,
    name: str | None = None,
) -> CpgoeResult:
    """The same table, made while it is saved, so that memory does not grow with the input."""
    if not header:  # the bare columns stay as CpGoe.pl writes them
        options = replace(options, codons=False)
    features = None if annotation is None else as_source(annotation, "the annotation")
    blocks = Blocks(_ratio_blocks(as_source(fasta, "the sequences"), options, features, threads))
    return CpgoeResult(blocks, header, name or name_of(fasta))


def _from_frame(frame: "pd.DataFrame") -> CpgoeResult:
    return CpgoeResult(Blocks([from_pandas(frame)]), header=True, name=name_of(frame))


def _ratio_blocks(
    fasta: Source, options: CpgoeOptions, annotation: Source | None, threads: int | None
) -> Iterator[pl.DataFrame]:
    source, motifs = describe(fasta), options.motifs
    from_genome = annotation is not None or options.repeats or options.window is not None
    chunks, annotated_cds = _chunks(fasta, options, annotation, threads)

    def count(chunk: Chunk) -> Counted:
        records = split_records(chunk, source)
        try:
            counts = count_spans(chunk.codes, chunk.breaks, records.starts, records.ends, motifs)
        except ForeignLetter as foreign:
            raise foreign_letter_error(chunk, foreign.position, source, numbered=not from_genome) from None
        evidence = None
        if options.with_evidence and records.names:
            evidence = evidence_columns(chunk.codes, records.starts[1:], records.ends[1:], annotated_cds=annotated_cds)
        return Counted(records.names, np.vstack((counts, records.unavailable)), evidence)

    def note_skip(name: str, length: int) -> None:
        ledger.current().extend([ledger.Note("left out", source, None, f"{name}, with {length} bases")])

    on_skip = note_skip if log.isEnabledFor(logging.DEBUG) else None
    for table in ratio_blocks(ordered_map(count, chunks, threads), options, source, on_skip):
        yield (
            extraction.window_track(table, options.window, options.step or options.window) if options.window else table
        )


def _chunks(
    fasta: Source, options: CpgoeOptions, annotation: Source | None, threads: int | None
) -> tuple[Iterator[Chunk], bool]:
    """The text to count, and whether it is annotated as coding."""
    source, annotated_cds = describe(fasta), False
    if annotation is not None:
        from cpgkit.io.annotation import read_annotation
        from cpgkit.io.annotation.features import select_features

        if options.repeats or options.window:
            raise UsageError("--repeats and --window take no annotation. Leave it out.")
        model = read_annotation(annotation, threads)
        features = select_features(model, options.feature, options.all_isoforms, options.promoter_length)
        annotated_cds = options.feature.lower() == "cds" if options.feature else model.cds.height > 0
        text = extraction.feature_text(open_genome(fasta, threads), features, source, describe(annotation))
    elif options.feature:
        raise UsageError("--feature needs --annotation.")
    elif options.repeats:
        text = extraction.repeat_text(scan_genome(fasta, threads), source)
    elif options.window:
        text = extraction.window_text(scan_genome(fasta, threads), options.window, options.step or options.window)
    else:
        return read_chunks(fasta, whole=options.with_evidence), False
    return cut_chunks(extraction.in_batches(text), source, whole=options.with_evidence), annotated_cds
