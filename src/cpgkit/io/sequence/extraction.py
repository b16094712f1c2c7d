"""A genome's features, repeats or windows as FASTA text, so that they are counted like any other sequences."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

import numpy as np
import polars as pl

from cpgkit.core.coordinates import plain_name
from cpgkit.core.errors import DataError, examples
from cpgkit.io.sequence.fasta import CHUNK_BYTES
from cpgkit.io.sequence.genome import Stretch
from cpgkit.io.sequence.matching import note_spellings

_COMPLEMENT = bytes.maketrans(b"ACGTUacgtu", b"TGCAAtgcaa")  # ambiguity codes count alike on either strand


def in_batches(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Regroup text into pieces of about the size that counts fastest."""
    batch: list[bytes] = []
    size = 0
    for piece in pieces:
        batch.append(piece)
        size += len(piece)
        if size >= CHUNK_BYTES:
            text = b"".join(batch)
            yield from (text[start : start + 2 * CHUNK_BYTES] for start in range(0, size, 2 * CHUNK_BYTES))
            batch, size = [], 0
    yield b"".join(batch)


def feature_text(
    genome: Iterable[Stretch], pieces: pl.DataFrame, genome_name: str, annotation_name: str
) -> Iterator[bytes]:
    """Each feature, spliced and read 5' to 3', as soon as the genome has passed its last piece."""
    named = pieces.unique("feature").select("feature", pl.col("name").str.replace_all(r"\s", "_"), "strand")
    labels = {feature: (name.encode(), strand) for feature, name, strand in named.iter_rows()}
    pieces = pieces.with_columns(count=pl.len().over("feature")).sort("chrom", "start", "end", "feature")
    runs = pieces["chrom"].rle().struct.unnest()
    bounds = [0, *runs.to_series(0).cum_sum().to_list()]
    rows_of = {chrom: range(bounds[place], bounds[place + 1]) for place, chrom in enumerate(runs.to_series(1))}
    columns = ("start", "end", "feature", "order", "count")
    starts, ends, features, orders, counts = (pieces[name].to_list() for name in columns)
    found: dict[int, dict[int, bytearray]] = defaultdict(dict)  # for each open feature, its pieces by their order
    finished: dict[int, int] = defaultdict(int)
    lengths: dict[str, int] = {}
    spellings = _Spellings(rows_of, genome_name)

    def record(feature: int) -> bytes:
        name, strand = labels[feature]
        bases = b"".join([piece for _, piece in sorted(found.pop(feature).items())])
        return b">%b\n%b\n" % (name, bases.translate(_COMPLEMENT)[::-1] if strand == "-" else bases)

    for chrom, stretches in groupby(genome, lambda stretch: spellings.ours(stretch.name)):
        rows = rows_of.get(chrom, range(0))
        waiting = rows.start
        unfinished: list[tuple[int, bytearray]] = []
        for _, _, reach, bases in stretches:
            lengths[chrom] = reach
            current, unfinished = unfinished, []
            while waiting < rows.stop and starts[waiting] < reach:
                piece = found[features[waiting]][orders[waiting]] = bytearray()
                current.append((waiting, piece))
                waiting += 1
            for row, piece in current:
                piece.extend(bases(starts[row], ends[row]))
                if ends[row] > reach:
                    unfinished.append((row, piece))
                    continue
                feature = features[row]
                finished[feature] += 1
                if finished[feature] == counts[row]:
                    yield record(feature)
        # Promoters that the sequence's end cuts short. Anything else here is refused below.
        yield from map(record, dict.fromkeys(features[row] for row, _ in unfinished))
        yield from (b">%b\n" % labels[features[row]][0] for row in range(waiting, rows.stop))
    _require_fit(pieces, lengths, genome_name, annotation_name)
    note_spellings(spellings.partners, annotation_name, genome_name)


def repeat_text(genome: Iterable[Stretch], genome_name: str) -> Iterator[bytes]:
    """Each run of lower-case letters."""
    masked = False
    for chrom, stretches in groupby(genome, lambda stretch: stretch.name):
        run_start, run = 0, bytearray()  # which grows in place, should a whole chromosome be masked
        for stretch in stretches:
            bases = stretch.bases(stretch.start, stretch.end)
            lower = np.frombuffer(bases, np.uint8) >= ord("a")
            edges = np.flatnonzero(np.diff(lower, prepend=bool(run))).tolist()
            if run:
                edges.insert(0, 0)
            for start, end in zip(edges[::2], [*edges[1::2], None], strict=False):
                masked = True
                run_start = run_start if run else stretch.start + start
                run += bases[start:end]
                if end is not None:
                    yield _placed(chrom, run_start, bytes(run))
                    run.clear()
        if run:
            yield _placed(chrom, run_start, bytes(run))
    if not masked:
        raise DataError(
            "no base is in lower case. Give a soft-masked genome, or the repeats as a BED file.", genome_name
        )


def window_text(genome: Iterable[Stretch], width: int, step: int) -> Iterator[bytes]:
    """Windows from each sequence's start, up to the first that reaches its end."""
    for chrom, stretches in groupby(genome, lambda stretch: stretch.name):
        start, held = 0, b""
        for stretch in stretches:
            held += stretch.bases(stretch.start, stretch.end)
            offsets = range(0, len(held) - width + 1, step)
            yield from (_placed(chrom, start + offset, held[offset : offset + width]) for offset in offsets)
            start, held = start + len(offsets) * step, held[len(offsets) * step :]
        if start == 0 or len(held) > width - step:
            yield _placed(chrom, start, held)


def window_track(ratios: pl.DataFrame, width: int, step: int) -> pl.DataFrame:
    """Named windows as bedGraph rows. Those may not overlap, so each value covers its window's middle step."""
    place = pl.col("name").str.extract_groups(r"^(?<chrom>.*):(?<start>\d+)-(?<end>\d+)$")
    start = pl.col("start").cast(pl.Int64) - 1 + (width - step) // 2
    rows = ratios.select(place, value=ratios.to_series(1)).unnest("name")
    rows = rows.with_columns(start=start, end=pl.min_horizontal(start + step, pl.col("end").cast(pl.Int64)))
    return rows.filter(pl.col("start") < pl.col("end")).rename({"value": ratios.columns[1]})


class _Spellings:
    """Gives a genome's sequences, as they pass, the names that the annotation has for them."""

    def __init__(self, annotated: Collection[str], genome_name: str) -> None:
        self.partners: dict[str, str] = {}  # from the annotation's name to the genome's
        self._annotated, self._genome_name = annotated, genome_name
        self._by_plain_name = {plain_name(name): name for name in annotated}

    def ours(self, name: str) -> str:
        if name in self._annotated:
            if (earlier := self.partners.setdefault(name, name)) != name:
                cause = f"{earlier!r} and {name!r} are spellings of one name, so coordinates are ambiguous. Rename one."
                raise DataError(cause, self._genome_name)
            return name
        partner = self._by_plain_name.get(plain_name(name))
        return partner if partner and self.partners.setdefault(partner, name) == name else name


def _placed(chrom: str, start: int, bases: bytes) -> bytes:
    return b">%b:%d-%d\n%b\n" % (chrom.encode(), start + 1, start + len(bases), bases)


def _require_fit(pieces: pl.DataFrame, lengths: dict[str, int], genome_name: str, annotation_name: str) -> None:
    remedy = "Use the genome and the annotation of one assembly."
    if unknown := [chrom for chrom in pieces["chrom"].unique(maintain_order=True) if chrom not in lengths]:
        raise DataError(
            f"{len(unknown)} of its sequences are not in {genome_name}: {examples(unknown)}. "
            f"The genome has {examples(lengths)}. {remedy}",
            annotation_name,
        )
    beyond = pieces.with_columns(length=pl.col("chrom").replace_strict(lengths)).filter(
        pl.col("anchor") > pl.col("length")
    )
    if beyond.height:
        beyond = beyond.unique("feature", keep="last", maintain_order=True)
        shown = "; ".join(
            f"{name} reaches {end:,} on {chrom}, which has {length:,} bases"
            for name, end, chrom, length in beyond.select("name", "anchor", "chrom", "length").head(3).iter_rows()
        )
        raise DataError(
            f"{beyond.height} feature(s) run past a sequence's end in {genome_name}: {shown}. {remedy}", annotation_name
        )
