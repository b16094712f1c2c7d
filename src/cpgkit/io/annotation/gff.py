"""The lines of a GFF3 or GTF file, with the few attributes that tie them together."""

from collections.abc import Iterable, Iterator

import polars as pl

from cpgkit.core.coordinates import MAX_COORDINATE
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.io.text.reader import refuse_rows
from cpgkit.io.text.streams import Block

_TITLE_LINES = 10  # above the first feature, these may hold free text
_COLUMNS = ("chrom", "source", "type", "start", "end", "score", "strand", "phase", "attributes")


def read_rows(blocks: Iterable[Block], source: str, threads: int | None) -> pl.DataFrame:
    """``type`` (lower case), the place, ``phase``, ``id``, ``parent``, ``gene``, ``partial`` and ``line``."""
    rows = pl.concat(ordered_map(lambda block: _parse(block, source), _before_sequences(blocks), threads))
    if not rows.height:
        raise DataError("the annotation has no features. Check the step that made it.", source)
    return rows


def _before_sequences(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if b">" in block.data and (end := (b"\n" + block.data).find(b"\n>")) >= 0:
            yield block._replace(data=block.data[:end])
            return
        yield block


def _parse(block: Block, source: str) -> pl.DataFrame:
    cells = pl.read_csv(
        "\t".join(_COLUMNS).encode() + b"\n" + block.data,
        separator="\t",
        infer_schema=False,
        quote_char=None,
        truncate_ragged_lines=True,
        encoding="utf8-lossy",
    ).with_row_index("line", block.first_line)
    first = pl.col("chrom").fill_null("").str.strip_chars()
    bare = pl.col("type").is_null()
    title = bare & (pl.col("line") <= _TITLE_LINES) & (~bare & ~first.str.starts_with("#")).cum_sum().eq(0)
    remark = first.str.starts_with("#") | title | (bare & first.str.contains("^((track|browser) |$)"))
    number = pl.col("start", "end").str.strip_chars().cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
    cells = cells.filter(~remark).with_columns(first, number)
    refuse_rows(
        cells,
        source,
        (
            pl.col("phase").is_null(),
            "the line lacks some of GFF's nine columns. Mend it or, if the file was cut off, fetch it again.",
        ),
        (
            ~((pl.col("start") >= 1) & (pl.col("start") <= pl.col("end")) & (pl.col("end") <= MAX_COORDINATE)),
            f"start and end must be whole numbers, with 1 <= start <= end <= {MAX_COORDINATE:,}. Mend the line.",
        ),
    )
    kind = pl.col("type").str.strip_chars().str.to_lowercase()
    cells = cells.with_columns(kind, **_attributes(block.data))
    # GTF has no ids or parents as such, and some gene finders write a bare id.
    is_gene, is_transcript = pl.col("type") == "gene", pl.col("type").is_in(["transcript", "mrna"])
    return cells.select(
        "line",
        "type",
        "chrom",
        "end",
        "gene",
        "partial",
        start=pl.col("start") - 1,
        strand=pl.when(pl.col("strand").str.starts_with("-")).then(pl.lit("-")).otherwise(pl.lit("+")),
        phase=pl.col("phase").cast(pl.Int8, strict=False),
        id=pl.coalesce("id", pl.when(is_gene).then("gene").when(is_transcript).then("transcript_id"), "bare"),
        parent=pl.coalesce("parent", pl.when(~is_gene & ~is_transcript).then("transcript_id")),
    )


def _attributes(data: bytes) -> dict[str, pl.Expr]:
    text, whole = pl.col("attributes"), pl.Series([data])

    def holds(*hints: bytes) -> bool:  # a pattern costs much more than this look
        return any(whole.bin.contains(hint).item() for hint in hints)

    def found(pattern: str, *hints: bytes) -> pl.Expr:
        return text.str.extract(pattern).str.strip_chars() if holds(*hints) else pl.lit(None, pl.String)

    partial = r"(?:start|end)_range=|cds_(?:start|end)_NF|partial=true"
    marked = holds(b"_range=", b"_NF", b"partial=true")
    return {
        "id": found(r'(?:^|[;" ])(?:ID|Id|id)=([^;"]+)', b"D=", b"d="),
        "parent": found(r'(?:^|[;" ])(?:[Pp]arent|PARENT)=([^;"]+)', b"arent=", b"PARENT="),
        "transcript_id": found(r'(?:^|[;" ])transcript_?[iI]d +"*([^;"]+)', b"transcript_id ", b"transcriptId "),
        "gene": found(r'(?:^|[;" ])gene(?:_id|ID)[ =]+"*([^;"]+)', b"gene_id", b"geneID"),
        "bare": text.str.extract(r"^([^=; .][^=; ]*);?$"),
        "partial": text.str.extract_all(partial).list.join(" ") if marked else pl.lit(""),
    }
