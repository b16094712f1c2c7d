"""One reader of calls for every tool: any format in, blocks of sites out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl

from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Ints
from cpgkit.core.coordinates import MAX_COORDINATE, SequenceIndex, position_of
from cpgkit.core.errors import DataError, examples
from cpgkit.core.intervals import Cover
from cpgkit.core.parallel import ordered_map
from cpgkit.io.calls.bigwig import BigWig, is_bigwig
from cpgkit.io.calls.detection import detect_format
from cpgkit.io.calls.formats import context_class, describe_format, levels_format, modification_of
from cpgkit.io.calls.options import FORMATS, CallsOptions
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import BLOCK_BYTES, Source, describe
from cpgkit.methylome.sites import CONTEXT_NAMES, Sites
from cpgkit.methylome.store import StoredSample

MAX_READS = 10_000_000  # at one site


class _Sifted(NamedTuple):
    rows: pl.DataFrame  # those that are used
    sequences: pl.Series  # of all rows, in the order of their first mention
    tally: Counter[str]  # how many rows are used, and how many are skipped for each reason


class CallsFile:
    """Opening tells the format. ``mentioned`` and ``level_scale`` are known once ``blocks`` has been read."""

    def __init__(
        self,
        source: Source,
        options: CallsOptions,
        index: SequenceIndex,
        threads: int | None = 1,
        block_bytes: int = BLOCK_BYTES,
        *,
        within: Cover | None = None,
    ) -> None:
        """Sites outside ``within`` may be left unread, where the format has an index."""
        self.name = describe(source)
        self.mentioned = np.zeros(0, bool)  # by sequence number
        self.level_scale = 1
        self._options, self._index = options, index
        given = options.formats.get(self.name, options.formats.get("*"))
        if given == "bigwig" or (given is None and is_bigwig(source)):
            name = "bigwig"
            self._blocks = self._open_bigwig(BigWig(source), within, threads)
        else:
            table = TableReader(source, block_bytes=block_bytes)
            name = given or detect_format(table)
            if table.layout.width < {"bedgraph": 4, "bedmethyl": 11, "cgmap": 8, "bsmap": 8}.get(name, 6):
                raise DataError(f"{table.layout.width} columns are too few for {name}. Check --format.", self.name)
            self._format = describe_format(name, table)
            self._blocks = table.mapped(self._sifted, self._format.columns, threads)
        ledger.read(self.name, None, f"as {FORMATS[name]}")

    @property
    def source(self) -> str:
        return self.name

    @property
    def has_counts(self) -> bool:
        return self._format.total is not None

    @property
    def merged(self) -> bool:
        return self._format.merged or self._options.merge_strands

    def blocks(self) -> Iterator[Sites]:
        """The sites that have reads, in the file's order. A level is yet to be divided by ``level_scale``."""
        tally: Counter[str] = Counter()
        for rows, sequences, counted in self._blocks:
            self._mention(sequences)
            tally.update(counted)
            yield self._sites(rows)
        used = tally.pop("used", 0)
        if not used:
            skipped = ", ".join(f"{count:,} {reason}" for reason, count in tally.items() if count) or "none"
            raise DataError(
                f"no site is left (rows skipped: {skipped}). Check the context and modification.", self.name
            )
        ledger.read(self.name, used, "sites")
        for reason, count in tally.items():
            ledger.left_out(self.name, count, f"rows {reason}")
        if not self.has_counts:
            unit = "fractions" if self.level_scale == 1 else "percentages"
            ledger.assumed(self.name, f"the levels are {unit}. Without counts, no coverage filter applies")

    def _open_bigwig(self, track: BigWig, within: Cover | None, threads: int | None) -> Iterator[_Sifted]:
        head = track.head()
        self._format = levels_format(bool((head["end"] - head["start"] == 2).all()))
        self.level_scale = 100 if track.highest > 1 else 1
        self._mention(track.names)
        origins = self._index.keys(track.names, np.zeros(len(track.names), np.int64))

        def is_within(ids: Ints, starts: Ints, ends: Ints) -> Bools:
            assert within
            return within.overlaps(origins[ids] + starts, origins[ids] + ends)

        choice = is_within if within else None
        rest = ordered_map(lambda batch: self._sifted(track.rows(batch, choice)), track.batches(choice), threads)
        return chain([self._sifted(head)], rest)

    def _mention(self, sequences: pl.Series) -> None:
        numbers = self._index.numbers(sequences)
        self.mentioned = np.pad(self.mentioned, (0, len(self._index) - len(self.mentioned)))
        self.mentioned[numbers] = True

    def _sifted(self, frame: pl.DataFrame) -> _Sifted:
        rows = self._checked(frame)
        rows = rows.with_columns(self._index.coded(rows["chrom"]))
        sequences, tally = rows["chrom"].unique(maintain_order=True), Counter[str]()
        for reason, wanted in self._filters(rows).items():
            before, rows = rows.height, rows.filter(wanted)
            tally[reason] = before - rows.height
        tally["used"] = rows.height
        return _Sifted(rows, sequences, tally)

    def _checked(self, frame: pl.DataFrame) -> pl.DataFrame:
        form = self._format
        total = form.methylated.is_not_null().cast(pl.Int64) if form.total is None else form.total
        rows = frame.with_columns(site=form.position, c=form.methylated, n=total, sign=form.strand)
        counts = ~(pl.col("c").is_between(0, pl.col("n")) & (pl.col("n") <= MAX_READS))
        cause = f"the counts are missing, negative, above {MAX_READS:,}, or more methylated than total. Mend the row."
        try:
            refuse_rows(
                rows,
                self.name,
                (
                    ~pl.col("site").is_between(0, MAX_COORDINATE),
                    "the position is missing or out of range. Mend the row.",
                ),
                (pl.col("chrom") == "", "the sequence's name is missing. Mend the row."),
                *form.checks,
                *([(counts, cause)] if self.has_counts else []),
            )
        except DataError as error:
            error.line = error.line or None  # a bigWig has no lines
            raise
        return rows

    def _filters(self, rows: pl.DataFrame) -> dict[str, pl.Expr]:
        options = self._options

        def having(column: str, meaning: Callable[[str], str | None], wanted: str) -> pl.Expr:
            return pl.col(column).is_in([text for text in rows[column].unique() if meaning(text) == wanted])

        filters = {}
        if "modification" in rows.columns:
            filters["of other modifications"] = having("modification", modification_of, options.modification)
        elif options.modification != CallsOptions.modification:
            raise DataError("this file names no modifications. Leave out --modification to use every row.", self.name)
        if options.context != "all":
            if "context" in rows.columns:
                filters["in other contexts"] = having("context", context_class, options.context)
            elif "modification" in rows.columns and rows["modification"].str.contains(",", literal=True).any():
                filters["in other contexts"] = having("modification", _motif_class, options.context)
            elif options.context != CallsOptions.context:
                cause = f"this file names no contexts. If it holds {options.context} sites alone, use --context all."
                raise DataError(cause, self.name)
        return filters | {"without reads": pl.col("n") > 0}

    def _sites(self, rows: pl.DataFrame) -> Sites:
        keys, strands = self._index.keys(rows["chrom"], rows["site"].to_numpy()), rows["sign"].to_numpy()
        if self._options.merge_strands and not self._format.merged:
            if not strands.all():
                cause = "this file gives no strands, so they cannot be merged. Use a format that does, or do not merge."
                raise DataError(cause, self.name)
            keys = keys - np.minimum((strands < 0) * (len(self._options.context) - 1), position_of(keys))
        methylated = rows["c"].to_numpy().astype(np.int32 if self.has_counts else np.float32)
        if not self.has_counts and methylated.max(initial=0) > 1:
            self.level_scale = 100
        return Sites(keys, strands, self._contexts(rows), methylated, rows["n"].to_numpy().astype(np.int32))

    def _contexts(self, rows: pl.DataFrame) -> Ints:
        if self._options.context != "all":
            return np.full(rows.height, CONTEXT_NAMES.index(self._options.context), np.int8)
        if "context" not in rows.columns:
            return np.zeros(rows.height, np.int8)
        codes = {text: CONTEXT_NAMES.index(context_class(text) or "unknown") for text in rows["context"].unique()}
        return rows["context"].replace_strict(codes, return_dtype=pl.Int8).to_numpy()


def require_alike(files: Sequence[CallsFile | StoredSample], *, counts: bool = True) -> None:
    """Files can be combined only if their rows mean the same."""
    if counts and len({file.has_counts for file in files}) > 1:
        levels = examples(file.source for file in files if not file.has_counts)
        raise DataError(f"levels without counts ({levels}) cannot be pooled with counts. Give files of one kind.")
    if len({file.merged for file in files}) > 1:
        merged = examples(file.source for file in files if file.merged)
        raise DataError(f"the strands are merged in {merged}, but not in the other files. Use --merge-strands.")


def _motif_class(code: str) -> str | None:
    """modkit's ``m,CG,0`` names the motif and the modified base's offset in it."""
    _, motif, offset = [*code.split(","), "", ""][:3]
    return context_class(motif[int(offset) :][:3]) if offset.isdecimal() else None
