"""How the names and files that a user gives become the sites to leave out."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from cpgkit.core import ledger
from cpgkit.core.arrays import Ints
from cpgkit.core.coordinates import key_of
from cpgkit.core.errors import DataError, examples
from cpgkit.core.intervals import Cover
from cpgkit.io.sequence.matching import partners
from cpgkit.methylome.exclusion import Exclusion
from cpgkit.methylome.store import Methylome


def exclusion_from(
    methylome: Methylome, sequences: Sequence[str], positions: Mapping[str, pl.DataFrame], context: str
) -> Exclusion:
    """``positions`` has each file's intervals. What matches nothing is refused, or a slip would leave a spike-in in."""
    known = methylome.sequences()
    numbers = {name: number for number, name in enumerate(methylome.index.names)}

    def numbered(names: Sequence[str]) -> dict[str, int]:
        return {name: numbers[partner] for name, partner in partners(names, known).items()}

    excluded = numbered(sequences)
    if unknown := [name for name in sequences if name not in excluded]:
        raise DataError(
            f"no sample has the sequence {examples(unknown)}. Give --exclude-sequences names as the calls have them, "
            f"such as {examples(reversed(known))}."
        )
    starts: list[Ints] = [np.empty(0, np.int64)]
    ends = starts.copy()
    for source, rows in positions.items():
        names = rows["chrom"].unique(maintain_order=True).to_list()
        if not (found := numbered(names)) and names:
            cause = f"the positions are on {examples(names)}, but the calls on {examples(known)}."
            raise DataError(f"{cause} Use files of one assembly, or rename the sequences in one of them.", source)
        usable = rows.filter(pl.col("chrom").is_in(list(found)))
        ledger.read(source, usable.height, "positions or intervals to leave out")
        ledger.left_out(source, rows.height - usable.height, "positions or intervals on sequences without calls")
        sequence = usable["chrom"].replace_strict(found, return_dtype=pl.Int64).to_numpy().astype(np.int64)
        starts.append(key_of(sequence, usable["start"].to_numpy()))
        ends.append(key_of(sequence, usable["end"].to_numpy()))
    site_width = 1
    if methylome.samples[0].merged:
        site_width = 3 if context == "CHG" else 2
    return Exclusion(
        np.array(list(excluded.values()), int), Cover(np.concatenate(starts), np.concatenate(ends)), site_width
    )
