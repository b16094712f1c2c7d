"""Observed/expected ratios of a FASTA file's sequences, or of a genome's features, repeats or windows."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from cpgkit.api.inputs import Data, as_source, name_of
from cpgkit.api.result import Blocks, Product, Result, TableFile, tool
from cpgkit.core import ledger
from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.errors import DataError, UsageError, blaming
from cpgkit.core.parallel import ordered_map
from cpgkit.io.sequence import extraction
from cpgkit.io.sequence.fasta import Chunk, cut_chunks, foreign_letter_error, read_chunks, split_records
from cpgkit.io.sequence.genome import open_genome, scan_genome
from cpgkit.io.stored.ratios import write_ratios
from cpgkit.io.text.streams import Source, describe
from cpgkit.io.text.writer import from_pandas, to_pandas
from cpgkit.oe.counting import AMBIGUOUS, FIRST_MOTIF, ForeignLetter, count_spans
from cpgkit.oe.motifs import RatioLabel
from cpgkit.oe.options import CpgoeOptions
from cpgkit.oe.ratios import letter_counts, oe_ratios, plain_length, shuffled_pairs

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.api.frame import ResultFrame

log = logging.getLogger(__name__)

_BATCH_SEQUENCES = 20_000
_NAMES_CHECKED = 2_000_000  # for repeats; checking all would let memory grow with the file


class _Counted(NamedTuple):
    names: list[str]
    counts: Ints  # a column for each sequence; the last row marks BioMart's placeholders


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
    randoms = [np.random.default_rng(options.seed) for _ in motifs if options.shuffle]
    from_genome = annotation is not None or options.repeats or options.window is not None

    def count(chunk: Chunk) -> _Counted:
        records = split_records(chunk, source)
        try:
            counts = count_spans(chunk.codes, chunk.breaks, records.starts, records.ends, motifs)
        except ForeignLetter as foreign:
            raise foreign_letter_error(chunk, foreign.position, source, numbered=not from_genome) from None
        return _Counted(records.names, np.vstack((counts, records.unavailable)))

    tally: Counter[str] = Counter()
    hashes = []
    for batch in _whole_sequences(ordered_map(count, _chunks(fasta, options, annotation, threads), threads)):
        names, counts = _long_enough(batch, options.min_length, tally)
        if tally["kept"] - len(names) < _NAMES_CHECKED:
            hashes.append(names.hash().to_numpy())
        with blaming(source):
            table = pl.DataFrame({"name": names, **_columns(counts, options, randoms)})
        yield (
            extraction.window_track(table, options.window, options.step or options.window) if options.window else table
        )

    skipped = {
        f"with fewer than {options.min_length} bases": tally["short"],
        "empty": tally["empty"],
        "marked 'Sequence unavailable'": tally["unavailable"],
    }
    if not tally["kept"]:
        counts_skipped = ", ".join(f"{number:,} {reason}" for reason, number in skipped.items())
        raise DataError(
            f"no sequence is left ({counts_skipped}). Give longer sequences, or lower --min-length.", source
        )
    ledger.read(source, tally["kept"], "sequences")
    for reason, number in skipped.items():
        ledger.left_out(source, number, reason)
    if repeated := np.count_nonzero(np.diff(np.sort(np.concatenate(hashes))) == 0):
        ledger.warn(source, f"{repeated} sequence(s) repeat an earlier name. Each has its own row")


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


def _whole_sequences(chunks: Iterable[_Counted]) -> Iterator[_Counted]:
    """Add each chunk's first span to the sequence that it continues."""
    names: list[str] = []
    blocks: list[Ints] = []
    for chunk in chunks:
        if blocks:
            blocks[-1][:, -1] += chunk.counts[:, 0]
        if chunk.names:
            if len(names) >= _BATCH_SEQUENCES:
                yield _Counted(names, np.hstack(blocks))
                names, blocks = [], []
            names += chunk.names
            blocks.append(chunk.counts[:, 1:])
    if names:
        yield _Counted(names, np.hstack(blocks))


def _long_enough(batch: _Counted, min_length: int, tally: Counter[str]) -> tuple[pl.Series, Ints]:
    length = plain_length(batch.counts)
    unavailable = batch.counts[-1] > 0
    empty = length + batch.counts[AMBIGUOUS] == 0
    kept = (length >= min_length) & ~empty
    kinds = {"kept": kept, "short": ~kept & ~empty, "empty": empty & ~unavailable, "unavailable": empty & unavailable}
    tally.update({kind: int(members.sum()) for kind, members in kinds.items()})
    if log.isEnabledFor(logging.DEBUG):
        for place in np.flatnonzero(~kept):
            log.debug("Skipped %s, with %d bases.", batch.names[place], length[place])
    return pl.Series(batch.names, dtype=pl.String).filter(kept), batch.counts[:, kept]


def _columns(counts: Ints, options: CpgoeOptions, randoms: list[np.random.Generator]) -> dict[str, Ints | Floats]:
    motifs = options.motifs
    found = dict(zip(motifs, counts[FIRST_MOTIF:-1], strict=True))
    columns: dict[str, Ints | Floats] = {}
    if options.detailed:
        columns["length"] = plain_length(counts) + counts[AMBIGUOUS]
        columns |= {motif.name: found[motif] for motif in motifs}
        letters = [letter for motif in motifs for letter in motif.letters]
        columns |= {f"{letter}_count": letter_counts(counts, letter) for letter in letters}
        if len(letters) == 2 and letters[0] == letters[1]:  # a pair always has two columns
            columns[f"{letters[1]}_count_again"] = letter_counts(counts, letters[1])
        columns["ambiguous"] = counts[AMBIGUOUS]
    for motif in motifs:
        columns[str(RatioLabel(motif.name, options.formula))] = oe_ratios(found[motif], counts, motif, options.formula)
    for motif, random in zip(motifs, randoms, strict=False):
        shuffled = oe_ratios(shuffled_pairs(counts, motif, random), counts, motif, options.formula)
        columns[str(RatioLabel(motif.name, options.formula, shuffled=True))] = shuffled
    return columns
