"""Which lines of a block a plain parser can take as they are."""

import numpy as np

from cpgkit.core import bits
from cpgkit.core.arrays import Bools, Ints
from cpgkit.io.text.layout import COMMENT_MARKS, WHITESPACE


def regular_lines(data: bytes, separator: str, width: int) -> tuple[Bools, Ints]:
    """Whether each line has ``width`` cells and is neither empty nor a comment; and its length, with the line feed."""
    codes = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    lengths = np.diff(ends, prepend=-1)
    separators = bits.pack(codes == ord(separator))
    if separator == WHITESPACE:
        separators |= bits.pack(codes == ord("\t"))
    regular = (np.diff(bits.count_before(separators, ends), prepend=0) == width - 1) & (lengths > width)
    if b"#" in data:
        starts = ends + 1 - lengths
        first, second = codes[starts], codes[np.minimum(starts + 1, ends)]
        for mark in COMMENT_MARKS:
            regular &= (first != ord(mark[0])) | (second != ord(mark[1]))
    return regular, lengths
