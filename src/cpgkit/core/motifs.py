"""The motifs that can be counted, and how a table's header names their ratios."""

import re
from typing import NamedTuple

from cpgkit.core.errors import UsageError

BASES_OF = {
    **{base: base for base in "ACGT"},
    **{"R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC"},
    **{"B": "CGT", "D": "AGT", "H": "ACT", "V": "ACG", "N": "ACGT"},
}
MAX_MOTIF_LENGTH = 12
#: The formulas that give 1 on random DNA, which the cut-offs assume.
UNIT_FORMULAS = (1, 2)
#: How anyone may name a column of observed/expected ratios.
NAMES_A_RATIO = re.compile(r"(?<![a-z])(cp?g)?o[/_.]?e(?![a-z])|obs[a-z]*[/_. ]?exp", re.IGNORECASE)
#: Gaps and white space, which a motif passes over.
IGNORED = b"-. \t\n"


class Motif(NamedTuple):
    letters: str

    @property
    def name(self) -> str:
        return "p".join(self.letters) if len(self.letters) == 2 else self.letters

    @property
    def is_plain_pair(self) -> bool:
        return len(self.letters) == 2 and set(self.letters) <= set("ACGT")


def parse_motif(text: str) -> Motif:
    letters = text.upper().replace("P", "").replace("U", "T")
    if not 2 <= len(letters) <= MAX_MOTIF_LENGTH or not set(letters) <= BASES_OF.keys():
        raise UsageError(
            f"{text!r} is not a context. Give 2 to {MAX_MOTIF_LENGTH} bases or IUPAC codes, such as CpG, CpA or CHG."
        )
    return Motif(letters)


class RatioLabel(NamedTuple):
    """A column's name, such as ``CpG_oe`` or ``CpA_oe_formula3_shuffled``."""

    context: str
    formula: int = 1
    shuffled: bool = False

    @property
    def obstacle(self) -> str | None:
        """Why such ratios say nothing of methylation, if they do not."""
        if self.formula not in UNIT_FORMULAS:
            return f"ratios from formula {self.formula} are on another scale than the cut-off; use formula 1 or 2"
        if "C" not in self.context[:-1]:
            return f"{self.context} holds no cytosine before another base, so its ratio says nothing of methylation"
        return None

    def __str__(self) -> str:
        formula = "" if self.formula == 1 else f"_formula{self.formula}"
        return f"{self.context}_oe{formula}{'_shuffled' if self.shuffled else ''}"


def parse_label(name: str) -> RatioLabel | None:
    code = f"[{''.join(BASES_OF)}]"
    # Pairs need their p, so that other people's columns, such as CG_OE beside GC_OE, are not taken for ours.
    found = re.fullmatch(rf"({code}p{code}|{code}{{3,12}})_oe(?:_formula([1-4]))?(_shuffled)?", name, re.IGNORECASE)
    return RatioLabel(parse_motif(found[1]).name, int(found[2] or 1), bool(found[3])) if found else None
