"""The strand and context of any place in a genome.

The genome is read once, into a temporary file with two bits for each base. Memory then holds only the stretch that is
being looked up, so it does not grow with the genome.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Bools, Bytes, Ints
from cpgkit.core.coordinates import SequenceIndex, plain_name, position_of, sequence_of
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.io.kinds import FASTA, require_kind
from cpgkit.io.sequence.genome import scan_genome
from cpgkit.io.text.streams import Source, describe
from cpgkit.methylome.sites import CONTEXT_NAMES, run_starts
from cpgkit.methylome.spool import Spool, Stored

_REACH = 2  # the bases on either side that decide a context
_SPACER = b"N" * _REACH
_BATCH_BASES = 1 << 20
_WINDOW_BITS = 24  # 16 million bases are read at a time


class Bases(NamedTuple):
    strands: Ints  # 1 at a C, -1 at a G, and otherwise 0
    contexts: Ints
    known: Bools  # False at an N, and on a sequence that the genome lacks


class Cytosines:
    """Closing frees the temporary file."""

    def __init__(self, source: Source, index: SequenceIndex, threads: int | None) -> None:
        require_kind(source, FASTA)
        self.name = describe(source)
        self.lengths: dict[str, int] = {}
        self._index, self._spool = index, Spool()
        self._offsets: dict[str, int] = {}
        try:
            batches = _in_whole_bytes(self._spaced(source, threads))
            size = sum(self._spool.put([bits])[0].length for bits in ordered_map(_packed, batches, threads))
            if not self.lengths:
                raise DataError("the genome has no bases. Check which file was given.", self.name)
        except BaseException:
            self.close()
            raise
        self._bits = Stored(0, np.dtype(np.uint8), size)
        self._by_plain_name = {plain_name(name): name for name in reversed(self.lengths)}
        # By the index's numbers. A sequence that the genome lacks has the length -1.
        self._offset_of, self._length_of = np.empty(0, np.int64), np.empty(0, np.int64)
        ledger.read(self.name, sum(self.lengths.values()), f"bases in {len(self.lengths):,} sequence(s)")

    def close(self) -> None:
        self._spool.close()

    def has(self, sequences: Ints) -> Bools:
        self._follow_index()
        return self._length_of[sequences] >= 0

    def at(self, keys: Ints) -> Bases:
        """A place past its sequence's end is known to be no cytosine."""
        self._follow_index()
        sequences, positions = sequence_of(keys), position_of(keys)
        lengths = self._length_of[sequences]
        inside = positions < lengths
        codes = np.zeros(len(keys), np.uint16)
        codes[inside] = self._codes((self._offset_of[sequences] + positions)[inside] - _REACH)
        return Bases(_MEANINGS.strands[codes], _MEANINGS.contexts[codes], _MEANINGS.known[codes] & (lengths >= 0))

    def _spaced(self, source: Source, threads: int | None) -> Iterator[bytes]:
        """The sequences end to end, with Ns around each."""
        offset = 0
        for stretch in scan_genome(source, threads):
            if not stretch.start:
                yield _SPACER
                offset += len(_SPACER)
                self._offsets[stretch.name] = offset
            yield stretch.bases(stretch.start, stretch.end)
            offset += stretch.end - stretch.start
            self.lengths[stretch.name] = stretch.end

    def _follow_index(self) -> None:
        if len(self._length_of) < len(self._index):
            ours = [
                name if name in self.lengths else self._by_plain_name.get(plain_name(name), "")
                for name in self._index.names[len(self._length_of) :]
            ]
            self._offset_of = np.append(self._offset_of, [self._offsets.get(name, 0) for name in ours])
            self._length_of = np.append(self._length_of, [self.lengths.get(name, -1) for name in ours])

    def _codes(self, starts: Ints) -> Ints:
        """For the five bases from each start, their five bits for C and then their five bits for G."""
        windows = starts >> _WINDOW_BITS
        if (np.diff(windows) < 0).any():
            order, codes = np.argsort(windows.astype(np.uint16), stable=True), np.empty(len(starts), np.uint16)
            codes[order] = self._codes(starts[order])
            return codes
        codes = np.empty(len(starts), np.uint16)
        for first, last in pairwise([*run_starts(windows).tolist(), len(starts)]):
            places, shifts = starts[first:last] >> 3, (starts[first:last] & 7).astype(np.uint16)
            low, high = int(places.min()), int(places.max()) + 2
            pairs = self._spool.get(self._bits, 2 * low, 2 * high).view("<u2")  # the C bits, then the G bits
            here, following = pairs[places - low], pairs[places - low + 1]
            is_c, is_g = (here & 0xFF) | (following << 8), (here >> 8) | (following & 0xFF00)
            codes[first:last] = ((is_c >> shifts) & 31) | (((is_g >> shifts) & 31) << 5)
        return codes


def _in_whole_bytes(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Batches of a multiple of eight bases. Ns follow the last base."""
    batch: list[bytes] = []
    size = 0
    for piece in pieces:
        batch.append(piece)
        size += len(piece)
        if size >= _BATCH_BASES:
            text, whole = b"".join(batch), size - size % 8
            yield text[:whole]
            batch, size = [text[whole:]], size - whole
    yield b"".join([*batch, b"N" * (16 - size % 8)])


def _packed(text: bytes) -> Bytes:
    """For each eight bases, a byte that marks the Cs and one that marks the Gs. An N is marked in both."""
    letters = np.frombuffer(text, np.uint8) | 0x20  # in lower case
    is_c, is_g, is_n = (np.packbits(letters == ord(letter), bitorder="little") for letter in "cgn")
    return np.stack((is_c | is_n, is_g | is_n), axis=1).ravel()


def _meanings() -> Bases:
    """What each code says of its middle base."""
    meanings = Bases(np.zeros(1024, np.int8), np.zeros(1024, np.int8), np.ones(1024, bool))
    for bases in product("ACGN", repeat=5):
        is_c, is_g = (sum(1 << place for place, base in enumerate(bases) if base in marked) for marked in ("CN", "GN"))
        code = is_c | is_g << 5
        meanings.known[code] = bases[2] != "N"
        if bases[2] in "CG":
            strand, partner, following = (1, "G", bases[3:]) if bases[2] == "C" else (-1, "C", bases[1::-1])
            if following[0] == partner:
                context = "CG"
            else:
                context = "unknown" if "N" in following else "CHG" if following[1] == partner else "CHH"
            meanings.strands[code], meanings.contexts[code] = strand, CONTEXT_NAMES.index(context)
    return meanings


_MEANINGS = _meanings()
