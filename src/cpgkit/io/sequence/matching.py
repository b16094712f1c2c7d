"""Whether two files speak of the same sequences."""

from collections.abc import Iterable

from cpgkit.core import ledger
from cpgkit.core.errors import DataError, examples


def require_shared(names: Iterable[str], source: str, other_names: Iterable[str], other_source: str) -> None:
    """Stop if no name is in both files, and report those that are in one only."""
    ours, theirs = dict.fromkeys(names), dict.fromkeys(other_names)
    if ours.keys().isdisjoint(theirs):
        raise DataError(
            f"{source} and {other_source} share no sequence name: the first has {examples(ours)}, and the second "
            f"{examples(theirs)}. Use files of one assembly, or rename the sequences in one of them."
        )
    for here, place, there, elsewhere in ((ours, source, theirs, other_source), (theirs, other_source, ours, source)):
        if only := [name for name in here if name not in there]:
            ledger.read(place, len(only), f"of {len(here):,} sequences that are not in {elsewhere}: {examples(only)}")
