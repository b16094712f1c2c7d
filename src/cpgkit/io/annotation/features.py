"""The stretches of a genome whose sequence is wanted, chosen from an annotation."""

import re
from collections.abc import Mapping

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.errors import DataError, examples
from cpgkit.io.annotation.model import PLACE, Annotation

OF_TRANSCRIPTS = ("cds", "transcript", "intron", "promoter")

_REPEAT_WORDS = ("transposon", "transposons", "repeat", "repeats")
_REPEAT_TYPE = re.compile(
    r"(transposable|mobile(_genetic)?|.*(line|sine))_element|.*transposon|helitron|mite|(dispersed_)?repeat(_region)?"
    r"|similarity"  # RepeatMasker's
)
_SEQUENCE_TYPES = ("region", "chromosome", "contig", "scaffold", "supercontig")

_start, _end = pl.col("start"), pl.col("end")
_forward = pl.col("strand") == "+"


def select_features(annotation: Annotation, kind: str | None, all_isoforms: bool, promoter_length: int) -> pl.DataFrame:
    """A row for each piece: its ``feature`` number, ``name`` and place. Pieces of one feature are spliced.

    They are joined by their ``order``, which is that of their starts unless they cross a circular sequence's origin.
    ``anchor`` is how long the sequence must be. It is the piece's end, except that a promoter may be cut short.
    """
    kind = resolve_kind(annotation, kind or _usual_kind(annotation))
    if kind == "gene":
        pieces = annotation.genes.rename({"gene": "name"}).with_row_index("feature")
    elif kind in OF_TRANSCRIPTS:
        pieces = of_transcripts(annotation, kind, all_isoforms, promoter_length)
    else:
        pieces = _of_type(annotation, kind, all_isoforms)
    require_some(annotation, pieces, kind)
    ledger.read(annotation.source, pieces["feature"].n_unique(), f"features ({kind})")
    pieces = pieces.select("feature", "name", *PLACE, anchor="anchor" if kind == "promoter" else "end")
    return _wrapped(pieces, annotation.circular)


def resolve_kind(annotation: Annotation, kind: str | None) -> str:
    """What a user's word stands for in this annotation. None is the only type of one without genes."""
    kind = kind and kind.lower()
    if not annotation.types:  # a BED file's rows are whatever its user takes them for
        return "transcript" if kind in (None, "region", *_REPEAT_WORDS) else str(kind)
    if kind in _REPEAT_WORDS:
        return ",".join(filter(_REPEAT_TYPE.fullmatch, annotation.types)) or str(kind)
    if kind:
        return kind
    types = [name for name in annotation.types if name not in _SEQUENCE_TYPES] or annotation.types
    repeats = list(filter(_REPEAT_TYPE.fullmatch, types))
    if len(types) > 1 and not repeats:
        cause = f"the annotation describes no genes. Choose one of its types with --feature: {examples(types, 20)}."
        raise DataError(cause, annotation.source)
    return ",".join(repeats or types)


def require_some(annotation: Annotation, found: pl.DataFrame, kind: str) -> None:
    if not found.height:
        types = f" Its types are {examples(annotation.types, 20)}." if annotation.types else ""
        raise DataError(f"the annotation describes no {kind}. Ask for another --feature.{types}", annotation.source)


def _usual_kind(annotation: Annotation) -> str | None:
    if annotation.cds.height:
        return "cds"
    if annotation.owners.height:
        return "transcript"
    return "gene" if annotation.has_gene_models else None


def _wrapped(pieces: pl.DataFrame, lengths: Mapping[str, int]) -> pl.DataFrame:
    """GFF3 lets a feature of a circular sequence end past its length. What lies there is at the sequence's start."""
    pieces = pieces.with_columns(order=_start)
    if lengths:
        length = pl.col("chrom").replace_strict(lengths, default=None, return_dtype=pl.Int64)
        before = pieces.filter((_start < length).fill_null(True)).with_columns(
            end=pl.min_horizontal(_end, length), anchor=pl.min_horizontal("anchor", length)
        )
        after = pieces.filter(_end > length).with_columns(
            start=(_start - length).clip(0), end=_end - length, anchor=_end - length, order=_start.clip(length)
        )
        pieces = pl.concat([before, after]).sort("feature", "order")
    return pieces.with_columns(pl.col("order").rank("ordinal").over("feature"))


def of_transcripts(annotation: Annotation, kind: str, all_isoforms: bool, promoter_length: int) -> pl.DataFrame:
    """The pieces of one of ``OF_TRANSCRIPTS``, with their ``feature``, ``name``, ``gene`` and ``class``."""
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
    parts = parts.join(chosen.select("transcript", "name", "gene", "class"), on="transcript", maintain_order="left")
    if kind != "intron":
        return parts.rename({"transcript": "feature"})
    introns = parts.with_columns(start=_end, end=_start.shift(-1)).filter(
        pl.col("transcript") == pl.col("transcript").shift(-1)
    )
    return introns.with_columns(name=numbered("intron", "transcript")).with_row_index("feature")


def numbered(part: str, within: str) -> pl.Expr:
    """Names such as t1.intron2, counted from the 5' end."""
    rank = pl.when(_forward).then(_start).otherwise(-_start).rank("ordinal").over(within)
    return pl.concat_str("name", rank, separator=f".{part}")


def _of_type(annotation: Annotation, kind: str, all_isoforms: bool) -> pl.DataFrame:
    rows = annotation.of_type(kind).with_row_index("feature")
    rows = rows.with_columns(pl.col("feature").min().over("name", "chrom", "strand")).sort("feature", "start")
    if all_isoforms:
        return rows
    shapes = rows.group_by("feature", maintain_order=True).agg(pl.col("chrom", "strand").first(), "start", "end")
    distinct = shapes.unique(PLACE, keep="first")
    ledger.left_out(annotation.source, shapes.height - distinct.height, "exact copies of other features")
    return rows.join(distinct, on="feature", how="semi", maintain_order="left")
