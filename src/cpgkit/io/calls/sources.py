"""One interface for whatever holds calls: rows in blocks, and the rules by which they are read."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np
import polars as pl

from cpgkit.core.errors import blaming
from cpgkit.core.parallel import ordered_map
from cpgkit.io.calls.bigwig import BigWig, Wanted, is_bigwig
from cpgkit.io.calls.detection import choose_format
from cpgkit.io.calls.formats import level_rules
from cpgkit.io.calls.rules import Rules
from cpgkit.io.calls.words import Track
from cpgkit.io.kinds import CALLS, require_kind
from cpgkit.io.text.reader import TableReader
from cpgkit.io.text.streams import Source, describe

Parsed = TypeVar("Parsed")


class Rows(Protocol):
    format: str
    rules: Rules
    #: What a source with an index knows of the rows that it leaves unread: each sequence (``chrom``) with a measure of
    #: its ``rows``, and the highest level.
    sequences: pl.DataFrame | None
    highest_level: float

    def mapped(
        self, work: Callable[[pl.DataFrame], Parsed], wanted: Wanted | None, threads: int | None
    ) -> Iterator[Parsed]:
        """What ``work`` makes of each block of the rules' columns. Rows that are not ``wanted`` may be missing."""


def open_rows(source: Source, given: str | None, level_unit: str | None, block_bytes: int) -> Rows:
    require_kind(source, CALLS)
    if given == "bigwig" or (given is None and is_bigwig(source)):
        return _BigWigRows(source)
    return _TextRows(TableReader(source, block_bytes=block_bytes), given, level_unit)


class _TextRows:
    sequences: pl.DataFrame | None = None
    highest_level = 0.0

    def __init__(self, table: TableReader, given: str | None, level_unit: str | None) -> None:
        self._table = table
        self.format, self.rules = choose_format(table, given, level_unit)

    def mapped(
        self, work: Callable[[pl.DataFrame], Parsed], wanted: Wanted | None, threads: int | None
    ) -> Iterator[Parsed]:
        return self._table.mapped(work, self.rules.columns, threads)


class _BigWigRows:
    format = "bigwig"

    def __init__(self, source: Source) -> None:
        self._track = BigWig(source)
        self._head = self._track.head()
        with blaming(describe(source)):
            self.rules = level_rules((self._head["end"] - self._head["start"]).to_numpy().astype(np.float64), Track())
        self.sequences: pl.DataFrame | None = self._track.sequences()
        self.highest_level = self._track.highest

    def mapped(
        self, work: Callable[[pl.DataFrame], Parsed], wanted: Wanted | None, threads: int | None
    ) -> Iterator[Parsed]:
        rest = ordered_map(lambda batch: work(self._track.rows(batch)), self._track.batches(wanted), threads)
        return chain([work(self._head)], rest)
