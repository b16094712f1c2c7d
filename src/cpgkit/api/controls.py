"""Which sequences ``levels`` takes as its unmethylated control."""

import re
from collections.abc import Sequence

import numpy as np

from cpgkit.core import ledger
from cpgkit.core.arrays import Ints
from cpgkit.core.coordinates import plain_name
from cpgkit.core.errors import DataError, examples
from cpgkit.io.sequence.matching import partners
from cpgkit.methylome.store import Methylome
from cpgkit.survey.options import NO_CONTROL

_USUAL_CONTROLS = re.compile(r"lambda|chloroplast|plastid|^(chr)?(C|Pt)$|^(J02459|NC_001416)", re.IGNORECASE)


def control_numbers(methylome: Methylome, wanted: Sequence[str]) -> Ints:
    """Those that are wanted, or else those named like one, whose many reads would lower every level."""
    sequences = methylome.sequences()
    if [name.lower() for name in wanted] == [NO_CONTROL]:
        chosen = []
    elif wanted:
        found = partners(wanted, sequences)
        if lacking := [name for name in wanted if name not in found]:
            raise DataError(
                f"no sample has the control sequence {examples(lacking)}. Give --control-sequence as the calls spell "
                f"it, such as {examples(_named_like_controls(sequences) or sequences)}."
            )
        chosen = list(found.values())
    elif chosen := _named_like_controls(sequences):
        statement = f"{examples(chosen)} is taken as an unmethylated control, and as no part of the genome"
        ledger.assumed(None, f"{statement}. To count it in, give --control-sequence {NO_CONTROL}")
    names = methylome.index.names
    return np.array([names.index(name) for name in chosen], np.int64)


def _named_like_controls(sequences: Sequence[str]) -> list[str]:
    likely = list(filter(_USUAL_CONTROLS.search, sequences))
    if "B" in map(plain_name, sequences):  # the chromosomes have letters, as in some yeasts, so C is one of them
        likely = [name for name in likely if not name.upper().endswith("C")]
    return likely if len(likely) < len(sequences) else []
