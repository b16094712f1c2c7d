"""From the counts in a file's chunks to cpgoe's table, a batch of sequences at a time."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Bytes, Floats, Ints
from cpgkit.core.errors import DataError, blaming
from cpgkit.core.motifs import RatioLabel
from cpgkit.core.ratio_sample import CODON_COLUMNS, fingerprints_as_text
from cpgkit.oe.codons import count_longest_frames, count_own_frames
from cpgkit.oe.copies import fingerprints
from cpgkit.oe.counting import AMBIGUOUS, FIRST_MOTIF
from cpgkit.oe.options import CpgoeOptions
from cpgkit.oe.ratios import letter_counts, oe_ratios, plain_length, shuffled_pairs
from cpgkit.oe.strands import strand_of

_BATCH_SEQUENCES = 20_000
_NAMES_CHECKED = 2_000_000  # for repeats; checking all would let memory grow with the file


class Counted(NamedTuple):
    names: list[str]
    counts: Ints  # a column for each sequence; the last row marks BioMart's placeholders
    evidence: pl.DataFrame | None = None  # a row for each name


def evidence_columns(text: Bytes, starts: Ints, ends: Ints, *, annotated_cds: bool) -> pl.DataFrame:
    """What kde needs beside the ratios, for the whole sequences in these spans of a text."""
    forward = strand_of(text, starts, ends)
    reverse = forward.reverse_complement()
    pairs = count_own_frames(forward) if annotated_cds else count_longest_frames(forward, reverse)
    counts = pl.DataFrame(dict(zip(CODON_COLUMNS, pairs, strict=True)))
    return counts.hstack([pl.Series("fingerprint", fingerprints_as_text(fingerprints(forward, reverse)))])


def ratio_blocks(
    chunks: Iterable[Counted], options: CpgoeOptions, source: str, on_skip: Callable[[str, int], None] | None
) -> Iterator[pl.DataFrame]:
    """``on_skip`` is told the name and length of each sequence that is left out."""
    randoms = [np.random.default_rng(options.seed) for _ in options.motifs if options.shuffle]
    tally: Counter[str] = Counter()
    hashes = []
    for batch in _whole_sequences(chunks):
        kept = _long_enough(batch, options.min_length, tally, on_skip)
        names, counts = pl.Series(batch.names, dtype=pl.String).filter(kept), batch.counts[:, kept]
        if tally["kept"] - len(names) < _NAMES_CHECKED:
            hashes.append(names.hash().to_numpy())
        with blaming(source):
            table = pl.DataFrame({"name": names, **_columns(counts, options, randoms)})
        if batch.evidence is not None:
            table = table.with_columns(length=_length(counts)).hstack(batch.evidence.filter(kept))
            has_frame = pl.sum_horizontal(CODON_COLUMNS) > 0
            table = table.with_columns(pl.when(has_frame).then(pl.col(CODON_COLUMNS)))
        yield table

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


def _whole_sequences(chunks: Iterable[Counted]) -> Iterator[Counted]:
    """Add each chunk's first span to the sequence that it continues."""
    held: list[Counted] = []
    for chunk in chunks:
        if held:
            held[-1].counts[:, -1] += chunk.counts[:, 0]
        if chunk.names:
            if sum(len(part.names) for part in held) >= _BATCH_SEQUENCES:
                yield _joined(held)
                held = []
            held.append(chunk._replace(counts=chunk.counts[:, 1:]))
    if held:
        yield _joined(held)


def _joined(parts: list[Counted]) -> Counted:
    evidence = [part.evidence for part in parts if part.evidence is not None]
    return Counted(
        list(chain.from_iterable(part.names for part in parts)),
        np.hstack([part.counts for part in parts]),
        pl.concat(evidence) if evidence else None,
    )


def _length(counts: Ints) -> Ints:
    return plain_length(counts) + counts[AMBIGUOUS]


def _long_enough(
    batch: Counted, min_length: int, tally: Counter[str], on_skip: Callable[[str, int], None] | None
) -> Bools:
    length = plain_length(batch.counts)
    unavailable = batch.counts[-1] > 0
    empty = length + batch.counts[AMBIGUOUS] == 0
    kept = (length >= min_length) & ~empty
    kinds = {"kept": kept, "short": ~kept & ~empty, "empty": empty & ~unavailable, "unavailable": empty & unavailable}
    tally.update({kind: int(members.sum()) for kind, members in kinds.items()})
    if on_skip:
        for place in np.flatnonzero(~kept):
            on_skip(batch.names[place], length[place])
    return kept


def _columns(counts: Ints, options: CpgoeOptions, randoms: list[np.random.Generator]) -> dict[str, Ints | Floats]:
    motifs = options.motifs
    found = dict(zip(motifs, counts[FIRST_MOTIF:-1], strict=True))
    columns: dict[str, Ints | Floats] = {}
    if options.detailed:
        columns["length"] = _length(counts)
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
