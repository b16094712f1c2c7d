"""Which format a table of calls is in: the one whose invariants its first rows obey."""

from contextlib import suppress
from dataclasses import replace

from cpgkit.core import ledger
from cpgkit.core.errors import DataError, blaming, examples
from cpgkit.io.calls.formats import TEXT_FORMATS
from cpgkit.io.calls.head import Head
from cpgkit.io.calls.options import FORMATS
from cpgkit.io.calls.rules import Rules, columns
from cpgkit.io.calls.words import CONTEXT_CLASSES, LABELS, OWN_LABELS
from cpgkit.io.text.layout import NO_ROWS
from cpgkit.io.text.reader import TableReader
from cpgkit.io.text.streams import Source

_PEEK_BYTES = 32 << 10
_COUNTS = ("methylated", "unmethylated", "total")
#: Files that are taken for calls: a label or a shape that shows each, and what to say.
_LOOKALIKES_BY_LABEL = {
    "log_lik_ratio": "nanopolish's calls for single reads. Give the output of calculate_methylation_frequency.py",
    "read_id": "a table of single reads. Give counts for each site, such as those of 'modkit pileup'",
}
_LOOKALIKES_BY_SHAPE = {
    "any sign any whole base": "Bismark's calls for single reads. Give the coverage file of bismark2bedGraph",
    "any whole whole whole": "counts without a header. Name the columns: chrom, pos, methylated, total",
    "any whole sign whole whole": "counts without a header. Name the columns: chrom, pos, strand, methylated, total",
}


def choose_format(table: TableReader, given: str | None, level_unit: str | None = None) -> tuple[str, Rules]:
    """The name and rules of the format that was given, or else of the one that fits."""
    head = Head.of(table.layout, level_unit)
    with blaming(table.name):
        if not head.rows:
            raise DataError(NO_ROWS)
        # A table from ``read_calls`` stands in for a file, whatever that file's format was.
        if given and not (head.labels[: len(OWN_LABELS)] == OWN_LABELS and TEXT_FORMATS["table"].recognises(head)):
            return given, replace(_rules(given, head), may_be_merged=False)
        misfit = None
        for name, form in TEXT_FORMATS.items():
            # Most layouts start like a bedGraph, so it must not catch one whose counts are wrong.
            if form.recognises(head) and not (misfit and name == "bedgraph"):
                rules = _rules(name, head)
                if not (cause := _disagreeing_label(rules, head) or _broken_invariant(rules, head)):
                    return name, rules
                misfit = misfit or f"the columns look like {FORMATS[name]}, but {cause}"
        raise DataError(_lookalike(head) or misfit or _unknown(head), line=table.layout.first_line)


def holds_counts(source: Source) -> bool:
    """Whether a file starts like calls with counts. Nothing is noted, and nothing refused."""
    with suppress(DataError), ledger.recording(ledger.Ledger(logs=False)):
        return choose_format(TableReader(source, block_bytes=_PEEK_BYTES), None)[1].total is not None
    return False


def _rules(name: str, head: Head) -> Rules:
    rules = TEXT_FORMATS[name].rules(head)
    used = {place for place, _ in rules.columns.values()}
    if max(used) >= head.width:
        raise DataError(f"{head.width} columns are too few for {FORMATS[name]}. Check the file, and --format.")
    if "context" not in rules.columns:
        for place in sorted(set(range(head.width)) - used):
            if set(head.texts(place)) <= set(CONTEXT_CLASSES):
                return replace(rules, columns={**rules.columns, **columns(context=place)})
    return rules


def _broken_invariant(rules: Rules, head: Head) -> str | None:
    """One that most rows break. A few bad rows do not hide the format: they are refused later, each with its line."""
    checks = rules.checks
    wrong = rules.applied(head.frame(rules.columns)).select(
        check.fill_null(True).mean().alias(str(place)) for place, (check, _) in enumerate(checks)
    )
    return next((cause for share, (_, cause) in zip(wrong.row(0), checks, strict=True) if share > 0.5), None)


def _disagreeing_label(rules: Rules, head: Head) -> str | None:
    """A header that calls a column another kind of count than the format has there."""
    for role in (*_COUNTS, "level"):
        if role in rules.columns and head.labels:
            place = rules.columns[role][0]
            if any(head.labels[place] in LABELS[other] for other in _COUNTS if other != role):
                named = f"the header calls column {place + 1} {head.labels[place]!r}, where that format has {role!r}."
                return f"{named} Give methylation calls, in columns named chrom, pos, methylated and total."
    return None


def _lookalike(head: Head) -> str | None:
    seems = [what for label, what in _LOOKALIKES_BY_LABEL.items() if label in head.labels]
    if not head.labels and head.usual_span() <= 0 and head.width <= 5:
        seems += [what for shape, what in _LOOKALIKES_BY_SHAPE.items() if head.fits(shape)]
    return f"these seem to be {seems[0]}." if seems else None


def _unknown(head: Head) -> str:
    return (
        f"these are not per-cytosine calls in a known format: the first row is {examples(head.rows[0], 8)}. "
        "Give a methylation caller's own output, or a table with the columns chrom, pos, methylated and total."
    )
