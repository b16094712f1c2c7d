"""RepeatMasker's ``.out`` table, which has two header lines, rows of two widths, and C for the minus strand."""

import re

from cpgkit.io.text.streams import Block

_FIRST_HEADER = re.compile(rb"^ *(SW|bit)\s.*(perc|div).*$", re.MULTILINE)
_SECOND_HEADER = re.compile(rb"^ *score +div.*$", re.MULTILINE)
_ROW = re.compile(
    rb"^ *\d+(?:[ \t]+\S+){3}[ \t]+(?P<chrom>\S+)[ \t]+(?P<start>\d+)[ \t]+(?P<end>\d+)[ \t]+\S+[ \t]+(?P<strand>[+C])"
    rb"[ \t]+(?P<name>\S+)[ \t]+(?P<family>(?P<order>[^/\s]+)\S*)[ \t].*$",
    re.MULTILINE,
)


def is_repeat_table(top: bytes) -> bool:
    return _FIRST_HEADER.match(top.lstrip()) is not None


def plain_table(block: Block) -> Block:
    """The same lines, tab-separated. As in Bioconductor, ``seqnames`` says that the starts are 1-based."""
    data = _FIRST_HEADER.sub(b"seqnames\tstart\tend\tname\trepClass\trepFamily\tstrand", block.data)
    data = _SECOND_HEADER.sub(b"", data)
    data = _ROW.sub(
        lambda row: b"\t".join(row.group("chrom", "start", "end", "name", "order", "family", "strand")), data
    )
    return block._replace(data=data.replace(b"\tC\n", b"\t-\n"))
