"""Whether two files speak of the same sequences, and under which spellings."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from cpgkit.core import ledger
from cpgkit.core.coordinates import plain_name
from cpgkit.core.errors import DataError, examples

_CHROMOSOME = re.compile(r"\d+[A-Z]?|[A-Z]\d?|[IVX]+|MT|PT|UN")


def partners(names: Iterable[str], other_names: Iterable[str]) -> dict[str, str]:
    """For each name that the other file has too, that file's spelling. An exact match comes first."""
    ours, theirs = dict.fromkeys(names), dict.fromkeys(other_names)
    found = {name: name for name in ours if name in theirs}
    if len(found) < min(len(ours), len(theirs)):
        free = {plain_name(name): name for name in reversed(theirs) if name not in found}
        for name in ours:
            if name not in found and (partner := free.pop(plain_name(name), None)):
                found[name] = partner
    return found


def require_shared(
    names: Iterable[str] | Mapping[str, int], source: str, other_names: Iterable[str] | Mapping[str, int], other: str
) -> dict[str, str]:
    """The ``partners`` of two files' names, which come once for each row, or as a mapping to their numbers of rows.

    One file may cover a part of the other, such as one chromosome. So the run stops if most rows of both lack a
    partner, or if most rows of either lack one and are named in a style that the other does not use.
    """
    ours, theirs = Counter(names), Counter(other_names)
    found = partners(ours, theirs)
    remedy = "Use files of one assembly, or rename the sequences in one of them."
    if not found:
        raise DataError(
            f"{source} and {other} share no sequence name: the first has {_largest(ours)}, and the second "
            f"{_largest(theirs)}. {remedy}"
        )
    ours_only, theirs_only = _without(ours, found), _without(theirs, found.values())
    sides = (source, ours, ours_only, other, theirs), (other, theirs, theirs_only, source, ours)
    both_lost = _is_most(ours_only, ours) and _is_most(theirs_only, theirs)
    for place, rows, only, elsewhere, there in sides:
        if both_lost or (_is_most(only, rows) and _is_most(_in_other_styles(only, there), rows)):
            raise DataError(
                f"the sequences' names do not match: {only.total() / rows.total():.0%} of {place} is on "
                f"{_largest(only)}, but {elsewhere} has {_largest(there)}. {remedy}"
            )
    note_spellings(found, source, other)
    for place, rows, only, elsewhere, _ in sides:
        if only:
            ledger.read(place, len(only), f"of {len(rows):,} sequences that are not in {elsewhere}: {_largest(only)}")
    return found


def note_spellings(found: Mapping[str, str], source: str, other: str) -> None:
    if respelled := [name for name, partner in found.items() if name != partner]:
        ledger.assumed(source, f"{examples(respelled)} stand(s) for {examples(map(found.get, respelled))} of {other}")


def _without(rows: Counter[str], names: Iterable[str]) -> Counter[str]:
    dropped = set(names)
    return Counter({name: count for name, count in rows.items() if name not in dropped})


def _is_most(part: Counter[str], whole: Counter[str]) -> bool:
    return 2 * part.total() > whole.total()


def _largest(rows: Counter[str]) -> str:
    return examples(name for name, _ in rows.most_common(4))


def _in_other_styles(rows: Counter[str], other_names: Iterable[str]) -> Counter[str]:
    styles = set(map(_style, other_names))
    return _without(rows, (name for name in rows if _style(name) in styles))


def _style(name: str) -> str:
    """The same for chr1, X and 2L, for all of scaffold_1 to scaffold_999, and for all of NCBI's accessions."""
    plain = plain_name(name)
    if _CHROMOSOME.fullmatch(plain) or name.upper().startswith("CHR"):
        return "chromosome"
    return "accession" if re.fullmatch(r"[A-Z_]+\d+\.\d+", plain) else re.sub(r"\d.*", "", plain)
