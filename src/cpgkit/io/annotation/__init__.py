"""Annotations, told apart by their content: GFF3, GTF, BED, UCSC's tables, RepeatMasker's, and tables with a header."""

import re
from itertools import chain

from cpgkit.core.errors import DataError
from cpgkit.io.annotation.bed import BedAnnotation
from cpgkit.io.annotation.columns import find_columns, holds_sites
from cpgkit.io.annotation.gff import rows_from_table, rows_from_text
from cpgkit.io.annotation.hierarchy import GffAnnotation
from cpgkit.io.annotation.model import Annotation
from cpgkit.io.annotation.repeatmasker import is_repeat_table, plain_table
from cpgkit.io.kinds import ANNOTATION, CALLS, require_kind
from cpgkit.io.text.reader import TableReader
from cpgkit.io.text.streams import BLOCK_BYTES, Source, describe, line_blocks

__all__ = ["Annotation", "read_annotation"]

# Columns 4 and 5 are numbers in BED too, at times. Only in GFF is column 3 a word, and column 7 a word or a sign.
_GFF = re.compile(
    rb'^(##gff-version|[^#"\t\n]+\t[^\t\n]*\t[^"\t\n]*[A-Za-z][^"\t\n]*\t *\d+ *\t *\d+ *\t[^\t\n]*\t'
    rb"([^\d\t\n]*|[-+]?1)\t[^\t\n]*\t)",
    re.MULTILINE,
)
_ROW = re.compile(rb"^[^#\n].*[\t ,;]\d", re.MULTILINE)
_SNIFFED_LINES = 1000
_SNIFFED_BYTES = 1 << 20


def read_annotation(
    source: Source, threads: int | None = 1, block_bytes: int = BLOCK_BYTES, *, class_column: str | None = None
) -> Annotation:
    """``class_column`` holds each feature's class: a table's column by name or number, or a GFF attribute."""
    require_kind(source, ANNOTATION, CALLS)  # some BED files look like calls, so that question is left for later
    try:
        return _read(source, threads, block_bytes, class_column)
    except DataError:
        require_kind(source, ANNOTATION)
        raise


def _read(source: Source, threads: int | None, block_bytes: int, class_column: str | None) -> Annotation:
    name, blocks = describe(source), line_blocks(source, block_bytes)
    head = []
    for block in blocks:
        head.append(block)
        if _ROW.search(block.data) and block.first_line + block.lines > _SNIFFED_LINES:
            break
    top = b"".join(block.data for block in head)[:_SNIFFED_BYTES]
    blocks = chain(head, blocks)
    if _GFF.search(top):
        return GffAnnotation(name, rows_from_text(blocks, name, class_column, threads))
    table = TableReader(source, blocks=map(plain_table, blocks) if is_repeat_table(top) else blocks)
    columns = find_columns(table, class_column)
    if columns.is_gff:
        return GffAnnotation(name, rows_from_table(table, columns, class_column, threads))
    if holds_sites(table, columns):
        require_kind(source, ANNOTATION)
    return BedAnnotation.read(table, columns, threads)
