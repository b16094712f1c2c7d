"""The stretches of a genome whose sequence is wanted, chosen from an annotation."""

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.errors import DataError
from cpgkit.io.annotation.bed import BedAnnotation
from cpgkit.io.annotation.model import PLACE, Annotation

_start, _end = pl.col("start"), pl.col("end")
_forward = pl.col("strand") == "+"


def select_features(annotation: Annotation, kind: str | None, all_isoforms: bool, promoter_length: int) -> pl.DataFrame:
    """A row for each piece: its ``feature`` number, ``name`` and place. Pieces of one feature are spliced.

    ``anchor`` is how long the sequence must be. It is the piece's end, except that a promoter may be cut short.
    """
    kind = (kind or ("cds" if annotation.cds.height else "transcript")).lower()
    if kind == "region" and isinstance(annotation, BedAnnotation):  # in a GFF, it is a type like any other
        kind = "transcript"
    if kind == "gene":
        pieces = annotation.genes.rename({"gene": "name"}).with_row_index("feature")
    elif kind in ("cds", "transcript", "intron", "promoter"):
        pieces = _of_transcripts(annotation, kind, all_isoforms, promoter_length)
    else:
        pieces = _of_type(annotation, kind, all_isoforms)
    if not pieces.height:
        raise DataError(f"the annotation describes no {kind}. Ask for another feature or type.", annotation.source)
    ledger.read(annotation.source, pieces["feature"].n_unique(), f"features ({kind})")
    return pieces.select("feature", "name", *PLACE, anchor="anchor" if kind == "promoter" else "end")


def _of_transcripts(annotation: Annotation, kind: str, all_isoforms: bool, promoter_length: int) -> pl.DataFrame:
    parts = annotation.cds if kind == "cds" else annotation.exons
    lengths = parts.group_by("transcript").agg(length=(_end - _start).sum())
    chosen = annotation.transcripts.drop("length").join(lengths, on="transcript", maintain_order="left")
    if not all_isoforms:
        longest = chosen.sort("length", descending=True, maintain_order=True).unique("locus", keep="first")
        ledger.left_out(annotation.source, chosen.height - longest.height, "isoforms that are not their gene's longest")
        chosen = longest.sort("transcript")
    if kind == "promoter":
        return chosen.rename({"transcript": "feature"}).with_columns(
            start=pl.when(_forward).then((_start - promoter_length).clip(0)).otherwise(_end),
            end=pl.when(_forward).then(_start).otherwise(_end + promoter_length),
            anchor=_end,
        )
    parts = parts.join(chosen.select("transcript", "name"), on="transcript", maintain_order="left")
    if kind != "intron":
        return parts.rename({"transcript": "feature"})
    introns = parts.with_columns(start=_end, end=_start.shift(-1)).filter(
        pl.col("transcript") == pl.col("transcript").shift(-1)
    )
    rank = pl.when(_forward).then(_start).otherwise(-_start).rank("ordinal").over("transcript")
    return introns.with_columns(name=pl.concat_str("name", rank, separator=".intron")).with_row_index("feature")


def _of_type(annotation: Annotation, kind: str, all_isoforms: bool) -> pl.DataFrame:
    rows = annotation.of_type(kind).unique(maintain_order=True).with_row_index("feature")
    rows = rows.with_columns(pl.col("feature").min().over("name", "chrom", "strand")).sort("feature", "start")
    if all_isoforms:
        return rows
    shapes = rows.group_by("feature", maintain_order=True).agg(pl.col("chrom", "strand").first(), "start", "end")
    distinct = shapes.unique(PLACE, keep="first")
    ledger.left_out(annotation.source, shapes.height - distinct.height, "exact copies of other features")
    return rows.join(distinct, on="feature", how="semi", maintain_order="left")
