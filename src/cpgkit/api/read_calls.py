"""Calls in any format, as one table that every tool takes back."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, overload

import polars as pl

from cpgkit.api.calls import open_methylome
from cpgkit.api.inputs import Data, as_source, name_of, named_sources
from cpgkit.api.result import Product, Result, TableFile, tool
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.calls.table import calls_table
from cpgkit.io.text.writer import from_pandas, to_pandas, write_blocks

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.api.frame import ResultFrame


@dataclass(frozen=True)
class CallsResult(Result):
    command = "calls"
    sites: pl.DataFrame

    def products(self) -> dict[str, Product]:
        return {"calls": TableFile("calls.tsv", lambda: [self.sites], partial(write_blocks, exact=True))}

    @property
    def answer(self) -> str:
        return f"Calls at {self.sites.height:,} sites."


@overload
def read_calls(
    calls: Mapping[str, Data], reading: CallsOptions | None = None, *, threads: int | None = None
) -> "dict[str, ResultFrame]": ...
@overload
def read_calls(calls: Data, reading: CallsOptions | None = None, *, threads: int | None = None) -> "ResultFrame": ...
@tool
def read_calls(
    calls: "Data | Mapping[str, Data]", reading: CallsOptions | None = None, *, threads: int | None = None
) -> "ResultFrame | dict[str, ResultFrame]":
    """A row for each site with reads: chrom, pos (1-based), strand, context, methylated and total.

    A file of levels has the column ``fraction`` in place of the counts. The strand is "." where it is unknown or
    merged, and the context is missing where it is unknown. Merged strands add the column ``merged``, and any
    modification but 5mC the column ``modification``. Give the tools the same ``reading`` again with the frame.

    calls: one sample's calls in any format, or a mapping from names to several, which gives a mapping of frames.
    reading: the context, and how the calls are read; see ``CallsOptions``.
    threads: the cores to use; by default those at hand, up to four.
    """
    from cpgkit.api.frame import ResultFrame

    reading = reading or CallsOptions()
    several = isinstance(calls, Mapping)
    sources = named_sources(calls) if several else {name_of(calls) or "": as_source(calls, "the calls")}
    frames = {}
    with open_methylome(sources, reading, threads, mixed=True) as methylome:
        for sample in methylome.samples:
            table = calls_table(methylome, sample, reading.modification)
            frames[sample.name] = ResultFrame.of(to_pandas(table), _from_frame, sample.name or None)
    return frames if several else frames.popitem()[1]


def _from_frame(frame: "pd.DataFrame") -> CallsResult:
    return CallsResult(from_pandas(frame))
