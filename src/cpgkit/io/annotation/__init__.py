"""Annotations in GFF3, GTF, BED12 or BED, told apart by their content."""

import re
from itertools import chain

from cpgkit.io.annotation.bed import BedAnnotation
from cpgkit.io.annotation.gff import read_rows
from cpgkit.io.annotation.hierarchy import GffAnnotation
from cpgkit.io.annotation.model import Annotation
from cpgkit.io.text.reader import TableReader
from cpgkit.io.text.streams import BLOCK_BYTES, Source, describe, line_blocks

__all__ = ["Annotation", "read_annotation"]

# Columns 4 and 5 are numbers in both families, at times. Only in GFF is column 3 a word.
_GFF = re.compile(
    rb"^(##gff-version|[^#\t\n]+\t[^\t\n]*\t[^\t\n]*[A-Za-z][^\t\n]*\t *\d+ *\t *\d+ *\t.*\t.*\t.*\t)", re.M
)


def read_annotation(source: Source, threads: int | None = 1, block_bytes: int = BLOCK_BYTES) -> Annotation:
    blocks = line_blocks(source, block_bytes)
    head = []
    for block in blocks:
        head.append(block)
        if re.search(rb"^[^#\n].*\t\d", block.data, re.M) or block.first_line > 1000:
            break
    if any(_GFF.search(block.data, 0, 1 << 20) for block in head):
        return GffAnnotation(describe(source), read_rows(chain(head, blocks), describe(source), threads))
    return BedAnnotation(TableReader(source, blocks=chain(head, blocks)))
