"""One reader of calls for every tool: any format in, blocks of sites out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from cpgkit.core import ledger
from cpgkit.core.arrays import Ints
from cpgkit.core.coordinates import SequenceIndex, key_of, position_of, sequence_of
from cpgkit.core.errors import DataError, blaming, examples
from cpgkit.core.intervals import Cover
from cpgkit.io.calls.bigwig import Wanted
from cpgkit.io.calls.options import FORMATS, OTHER_FILES, CallsOptions
from cpgkit.io.calls.placing import Placement
from cpgkit.io.calls.sources import open_rows
from cpgkit.io.calls.spacing import FirstSites, Spacing
from cpgkit.io.calls.units import LevelTally
from cpgkit.io.calls.words import modification_of
from cpgkit.io.sequence.cytosines import Cytosines
from cpgkit.io.text.reader import refuse_rows
from cpgkit.io.text.streams import BLOCK_BYTES, Source, describe
from cpgkit.methylome.sites import CONTEXT_NAMES, Sites
from cpgkit.methylome.store import FileFacts, StoredSample, Strands

_FORWARD, _REVERSE = ["+", "F", "f", "C", "c"], ["-", "R", "r", "G", "g"]
_MARGIN = 2  # bases, by which merging or the genome can move a site
_OTHER_CONTEXTS, _UNKNOWN_CONTEXT = "in other contexts", "of unknown context"


class _Sifted(NamedTuple):
    rows: pl.DataFrame  # those that are used
    names: pl.Series  # of their sequences
    skipped: Counter[str]  # by reason


class CallsFile:
    """Opening tells the format. ``facts`` and ``rows_by_name`` are known once ``blocks`` has been read."""

    facts: FileFacts

    def __init__(
        self,
        source: Source,
        options: CallsOptions,
        index: SequenceIndex,
        threads: int | None = 1,
        block_bytes: int = BLOCK_BYTES,
        *,
        genome: Cytosines | None = None,
        within: Cover | None = None,
    ) -> None:
        """Sites outside ``within`` may be left unread, where the format has an index."""
        self.name = describe(source)
        self._rows: Ints = np.zeros(0, np.int64)  # by sequence number
        self._names = index.coded(pl.Series("chrom", [], pl.String))  # as the file spells them
        self._options, self._index, self._threads, self._within = options, index, threads, within
        self._source = open_rows(source, options.formats.get(OTHER_FILES), options.level_unit, block_bytes)
        self._rules = rules = self._source.rules
        self._placement = Placement(genome, index, rules, self.name) if genome else None
        #: The context whose sites are kept, or None for all.
        self._context = None if options.context == "all" or options.modification == "6mA" else options.context
        if "modification" not in rules.columns and options.modification != CallsOptions.modification:
            raise DataError("this file names no modifications. Leave out --modification to use every row.", self.name)
        if self._context and "context" not in rules.columns and rules.context not in (None, self._context):
            raise DataError(
                f"this file holds {rules.context} sites, and no {self._context} site. "
                f"Give the file of {self._context} sites, or use --context {rules.context}.",
                self.name,
            )
        ledger.read(self.name, None, f"as {FORMATS[self._source.format]}")

    @property
    def has_counts(self) -> bool:
        return self._rules.total is not None

    def blocks(self) -> Iterator[Sites]:
        """The sites that have reads, in the file's order."""
        skipped: Counter[str] = Counter()
        first, levels, used = FirstSites(), LevelTally(self._source.highest_level), 0
        blocks = self._as_written(skipped)
        if self._placement:
            blocks = (self._in_context(sites, skipped) for sites in self._placement.placed(blocks, skipped))
        for sites in blocks:
            used += len(sites.keys)
            first.add(sites)
            if not self.has_counts:
                levels.add(sites.methylated)
            yield self._with_strands_merged(sites)
        with blaming(self.name):
            if not used:
                counts = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items() if count) or "none"
                raise DataError(f"no site is left (rows skipped: {counts}). Check --context and --modification.")
            self.facts = self._concluded(first.spacing(), levels)
        ledger.read(self.name, used, "sites")
        for reason, count in skipped.items():
            ledger.left_out(self.name, count, f"rows {reason}")

    def rows_by_name(self) -> dict[str, int]:
        return dict(zip(self._names.to_list(), self._rows[self._index.numbers(self._names)].tolist(), strict=True))

    def _as_written(self, skipped: Counter[str]) -> Iterator[Sites]:
        wanted, listed = None, self._source.sequences
        if listed is not None:
            numbers = self._numbers(listed["chrom"])
            self._rows[numbers], self._names = listed["rows"].to_numpy(), self._index.coded(listed["chrom"])
            wanted = self._wanted(numbers)
        for rows, names, counted in self._source.mapped(self._sifted, wanted, self._threads):
            self._names = pl.concat([self._names, names]).unique(maintain_order=True)
            skipped.update(counted)
            yield Sites(
                key_of(self._numbers(rows["chrom"]), rows["site"].to_numpy()),
                *(rows[name].to_numpy() for name in ("sign", "class", "c", "n")),
            )

    def _wanted(self, numbers: Ints) -> Wanted | None:
        """The regions, for a source that lists the sequences with these numbers."""
        if self._within is None:
            return None
        starts, ends = self._within.stretches()
        place_of = np.full(len(self._index), -1)
        place_of[numbers] = np.arange(len(numbers))
        # A flank can reach below its sequence's start, and so into the keys of the one before.
        sequences = sequence_of(ends - 1)
        origins = key_of(sequences, np.zeros_like(sequences))
        listed = place_of[sequences] >= 0
        return Wanted(
            place_of[sequences][listed], (starts - origins - _MARGIN)[listed], (ends - origins + _MARGIN)[listed]
        )

    def _numbers(self, names: pl.Series) -> Ints:
        numbers = self._index.numbers(names, np.flatnonzero(self._rows))
        added = np.bincount(numbers, minlength=len(self._index))
        self._rows = np.pad(self._rows, (0, len(added) - len(self._rows))) + added
        return numbers

    def _sifted(self, frame: pl.DataFrame) -> _Sifted:
        """The work on a block that any thread can do."""
        rules, rows = self._rules, self._rules.applied(frame)
        try:
            refuse_rows(rows, self.name, *rules.checks)
        except DataError as error:
            error.line = error.line or None  # a bigWig has no lines
            raise
        if rules.split:
            rows = rules.split(rows)
        rows = rows.with_columns(self._contexts(rows).alias("class"))
        skipped: Counter[str] = Counter()
        for reason, unwanted in self._unwanted(rows).items():
            before, rows = rows.height, rows.filter(~unwanted)
            skipped[reason] = before - rows.height
        sign = pl.lit(0, pl.Int8)
        if "strand" in rows.columns:
            sign = pl.col("strand").is_in(_FORWARD).cast(pl.Int8) - pl.col("strand").is_in(_REVERSE).cast(pl.Int8)
        used = rows.with_columns(self._index.coded(rows["chrom"]), sign=sign).select(
            "chrom",
            "site",
            "sign",
            "class",
            pl.col("c").cast(pl.Int32 if self.has_counts else pl.Float32),
            pl.col("n").cast(pl.Int32),
        )
        return _Sifted(used, used["chrom"].unique(maintain_order=True), skipped)

    def _contexts(self, rows: pl.DataFrame) -> pl.Expr:
        """As the file names them."""
        if "context" not in rows.columns:
            return pl.lit(CONTEXT_NAMES.index(self._rules.context or "unknown"), pl.Int8)
        codes = pl.lit(0, pl.Int8)
        for context, texts in _grouped(rows["context"], self._rules.context_of).items():
            if context:
                codes += pl.col("context").is_in(texts).cast(pl.Int8) * CONTEXT_NAMES.index(context)
        return codes

    def _unwanted(self, rows: pl.DataFrame) -> dict[str, pl.Expr]:
        unwanted = dict(self._rules.unwanted)
        if "modification" in rows.columns:
            codes = _grouped(rows["modification"], modification_of).get(self._options.modification, [])
            unwanted["of other modifications"] = ~pl.col("modification").is_in(codes)
        if self._context and "context" in rows.columns:
            code = pl.col("class")
            unwanted[_OTHER_CONTEXTS] = (code != 0) & (code != CONTEXT_NAMES.index(self._context))
            if not self._placement:
                unwanted[_UNKNOWN_CONTEXT] = code == 0
        return unwanted | {"without reads": pl.col("n") == 0}

    def _in_context(self, sites: Sites, skipped: Counter[str]) -> Sites:
        if not self._context:
            return sites
        kept = np.flatnonzero(sites.contexts == CONTEXT_NAMES.index(self._context))
        unknown = int(np.count_nonzero(sites.contexts == 0))
        skipped.update({_OTHER_CONTEXTS: len(sites.keys) - len(kept) - unknown, _UNKNOWN_CONTEXT: unknown})
        return sites if len(kept) == len(sites.keys) else sites.take(kept)

    @property
    def _comes_merged(self) -> bool:
        return self._placement.merged if self._placement else self._rules.merged

    def _with_strands_merged(self, sites: Sites) -> Sites:
        """A site on the reverse strand moves to its partner's place, where the store adds the two up."""
        if self._comes_merged or not self._options.merge_strands:
            return sites
        distance = len(self._options.context) - 1
        return sites._replace(keys=sites.keys - np.minimum((sites.strands < 0) * distance, position_of(sites.keys)))

    def _concluded(self, spacing: Spacing, levels: LevelTally) -> FileFacts:
        """What only the whole file shows."""
        if len(self._names) > np.count_nonzero(self._rows):
            twins = examples(self._names.filter(pl.Series(self._index.numbers(self._names)).is_duplicated()))
            raise DataError(f"the sequences {twins} would be taken for one in the other files. Rename one of them.")
        if self._rules.may_be_merged and not self._placement and not spacing.adjoins:
            readings = " and ".join(f"{FORMATS[name]} (--format {name})" for name in ("methyldackel", "bismark-merged"))
            raise DataError(f"the rows fit both {readings}. Give --genome, or say which it is.")
        context, strands = self._context_by(spacing), self._strands_by(spacing)
        scale, is_sure = 1, True
        if not self.has_counts:
            scale, is_sure = levels.scale(self._rules.level_unit or self._options.level_unit)
            unit = "fractions" if scale == 1 else "percentages"
            ledger.assumed(self.name, f"the levels are {unit}. Without counts, no coverage filter applies")
        return FileFacts(self._rows > 0, strands, context, scale, is_sure)

    def _context_by(self, spacing: Spacing) -> str | None:
        """The context of a file that neither names its sites' nor has a genome to give them."""
        rules = self._rules
        if self._placement or "context" in rules.columns or self._options.modification == "6mA":
            return None
        if rules.context and rules.merged:
            return None
        context = self._context or rules.context or CallsOptions.context
        if not (evidence := spacing.against(context)):
            if not rules.context:
                ledger.assumed(self.name, f"the file names no contexts, and its spacing fits {context}")
            return context
        if self._context or rules.context:
            raise DataError(
                f"the sites cannot all be {context}: {evidence}. Give --genome to split them by context. "
                "If the file holds one other context, name it with --context; to use every site, give --context all."
            )
        ledger.assumed(self.name, f"the sites' contexts are unknown without --genome, since {evidence}")
        return None

    def _strands_by(self, spacing: Spacing) -> Strands:
        if self._comes_merged:
            return Strands.MERGED
        if self._options.merge_strands:
            if not (self._placement or spacing.has_strands or spacing.seems_merged):
                raise DataError("this file gives no strands, so they cannot be merged. Give --genome, or do not merge.")
            return Strands.MERGED
        if self._options.context in ("CG", "all") and spacing.seems_merged:
            return Strands.SEEM_MERGED
        return Strands.APART if spacing.has_both_strands else Strands.SEEM_APART


def require_alike(samples: Sequence[StoredSample], *, counts: bool = True) -> None:
    """Files can be combined only if their rows mean the same."""
    if counts and len({sample.has_counts for sample in samples}) > 1:
        levels = examples(sample.source for sample in samples if not sample.has_counts)
        raise DataError(f"levels without counts ({levels}) cannot be pooled with counts. Give files of one kind.")
    source_of = {sample.facts.strands: sample.source for sample in reversed(samples)}
    for merged, apart in (
        (Strands.MERGED, Strands.APART),
        (Strands.MERGED, Strands.SEEM_APART),
        (Strands.SEEM_MERGED, Strands.APART),
    ):
        if merged in source_of and apart in source_of:
            raise DataError(
                f"the strands are merged in {source_of[merged]}, but not in {source_of[apart]}. "
                "Use --merge-strands, with --genome if the files give no strands."
            )


def _grouped(cells: pl.Series, meaning: Callable[[str], str | None]) -> dict[str | None, list[str]]:
    """The distinct cells, by their meaning."""
    groups: dict[str | None, list[str]] = {}
    for text in cells.unique():
        groups.setdefault(meaning(text), []).append(text)
    return groups
