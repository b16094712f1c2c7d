"""How far a sample's methylation is from a reference, at each cytosine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from cpgkit.api.calls import open_methylome
from cpgkit.api.inputs import Data, Samples, as_source, name_of, sources
from cpgkit.api.result import Blocks, Product, Result, TableFile, tool
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.calls.reader import require_alike
from cpgkit.io.text.streams import Source, source_list
from cpgkit.io.text.writer import from_pandas, to_pandas, write_blocks
from cpgkit.signal.options import DivergenceOptions
from cpgkit.signal.pairing import divergence_blocks

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.api.frame import ResultFrame


@dataclass(frozen=True)
class DivergenceResult(Result):
    command = "divergence"
    blocks: Blocks
    name: str | None
    context: str

    def products(self) -> dict[str, Product]:
        return {"sites": TableFile("divergence.tsv", lambda: self.blocks, partial(write_blocks, brief=True))}

    @property
    def answer(self) -> str:
        sites = "sites" if self.context == "all" else f"{self.context} sites"
        return f"{self.name or 'The sample'}: divergences from the reference at {self.blocks.rows:,} {sites}."


@tool
def divergence(
    reference: Samples,
    sample: Data,
    options: DivergenceOptions | None = None,
    *,
    name: str | None = None,
    reading: CallsOptions | None = None,
    threads: int | None = None,
) -> "ResultFrame":
    """A row for each site that passes the coverage filters, with its counts, levels and divergences.

    reference: per-cytosine calls; several are pooled.
    sample: one sample's calls.
    options: see ``DivergenceOptions``.
    name: the sample's, in place of its file's. A named table, and one of another context than CG, ends in the column
        ``context``, from which gof and dmp take their titles.
    reading: the context, and how the calls are read; see ``CallsOptions``.
    threads: the cores to use; by default those at hand, up to four.
    """
    from cpgkit.api.frame import ResultFrame

    reading = reading or CallsOptions()
    streamed = stream_divergences(reference, sample, options or DivergenceOptions(), name, reading, threads)
    rebuild = partial(_from_frame, name=streamed.name, context=reading.context)
    return ResultFrame.of(to_pandas(pl.concat(streamed.blocks)), rebuild, streamed.name)


@tool
def stream_divergences(
    reference: Samples,
    sample: Data,
    options: DivergenceOptions,
    name: str | None,
    reading: CallsOptions,
    threads: int | None,
) -> DivergenceResult:
    """The same table, made while it is saved, so that memory does not grow with the input."""
    files = [*source_list(sources(reference, "reference")), as_source(sample, name or "the sample")]
    blocks = _divergence_blocks(files, options, reading, threads)
    if name or reading.context != CallsOptions.context:  # otherwise the columns are Methyl-IT's, and no more
        blocks = (block.with_columns(context=pl.lit(reading.context)) for block in blocks)
    return DivergenceResult(Blocks(blocks), name or name_of(sample), reading.context)


def _from_frame(frame: "pd.DataFrame", name: str | None, context: str) -> DivergenceResult:
    return DivergenceResult(Blocks([from_pandas(frame)]), name, context)


def _divergence_blocks(
    files: Sequence[Source], options: DivergenceOptions, reading: CallsOptions, threads: int | None
) -> Iterator[pl.DataFrame]:
    with open_methylome(files, reading, threads, mixed=True) as methylome:
        require_alike(methylome.samples[:-1])
        yield from divergence_blocks(methylome, options, threads)
