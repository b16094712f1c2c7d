"""An annotation as a frame, to look at or to filter before a tool takes it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from cpgkit.api.inputs import Data, as_source, name_of
from cpgkit.api.result import Product, Result, TableFile, tool
from cpgkit.io import annotation as annotations
from cpgkit.io.text.writer import from_pandas, to_pandas

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.api.frame import ResultFrame


@dataclass(frozen=True)
class AnnotationResult(Result):
    command = "annotation"
    rows: pl.DataFrame

    def products(self) -> dict[str, Product]:
        return {"annotation": TableFile("annotation.tsv", lambda: [self.rows])}

    @property
    def answer(self) -> str:
        return f"The annotation has {self.rows.height:,} rows on {self.rows['chrom'].n_unique():,} sequence(s)."


@tool
def read_annotation(annotation: Data, *, class_column: str | None = None, threads: int | None = None) -> "ResultFrame":
    """A row for each feature. Every tool takes the frame, or any choice of its rows, as its annotation.

    All frames have ``chrom``, ``start``, ``end`` (0-based, as in BED), ``strand`` and ``gene``. From a GFF
    or GTF come ``type`` (in lower case), ``id``, ``parent`` and ``phase``, with a row for each parent of a line; the
    marks ``partial``, ``partial_5`` and ``partial_3`` of an incomplete CDS; and ``circular``. A BED file or another
    table keeps its columns, and has ``name``.

    annotation: GFF3, GTF, BED, a table from UCSC or RepeatMasker, or a table with the columns chrom, start and end.
    class_column: a GFF attribute such as gene_biotype, or a table's column, to add as ``class``.
    threads: the cores to use; by default those at hand, up to four.
    """
    from cpgkit.api.frame import ResultFrame

    found = annotations.read_annotation(as_source(annotation, "the annotation"), threads, class_column=class_column)
    return ResultFrame.of(to_pandas(found.as_table()), _from_frame, name_of(annotation))


def _from_frame(frame: "pd.DataFrame") -> AnnotationResult:
    return AnnotationResult(from_pandas(frame))
