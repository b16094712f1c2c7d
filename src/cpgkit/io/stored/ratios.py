"""Tables of ratios: cpgoe's output, a bare list of numbers, or any table with a column of them."""

from collections.abc import Iterable
from typing import IO

import numpy as np
import polars as pl

from cpgkit.core.motifs import parse_label
from cpgkit.core.ratio_sample import CODON_COLUMNS, FINGERPRINT_DIGITS, Sample, fingerprints_from_text
from cpgkit.io.kinds import FASTA, RATIOS, require_kind
from cpgkit.io.stored.ids import id_places, most_distinct
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import Source
from cpgkit.io.text.writer import Table, as_polars, write_table

_LENGTH_PLACE, _RATIO_PLACE = 1, 6  # in cpgoe --detailed


def read_samples(
    source: Source, name: str, column: str | None, *, with_sequences: bool, id_column: str | None = None
) -> list[Sample]:
    """One sample, or for cpgoe's table of several contexts, one for each."""
    require_kind(source, RATIOS, FASTA)
    table = TableReader(source)
    places = ratio_places(table, column, "--column")
    labels = {parse_label(text): place for place, text in enumerate(table.labels)}
    controls = {
        place: labels.get(label._replace(shuffled=True))
        for label, place in labels.items()
        if label and place in places and not label.shuffled
    }
    numbers = [*places, *filter(None, controls.values())]
    evidence = _evidence_columns(table)
    taken = [*numbers, *(place for place, _ in evidence.values())]
    ids = {f"id{place}": (place, str) for place in id_places(table, taken, id_column)} if with_sequences else {}
    rows = table.read({str(place): (place, float) for place in numbers} | evidence | ids)
    refuse_rows(rows, table.name, *(not_a_ratio(str(place)) for place in numbers), *_evidence_checks(rows))

    names = rows[most_distinct(rows, list(ids))].to_list() if ids else None
    lengths = rows["length"].to_numpy() if "length" in evidence else None
    codons = np.array([rows[name] for name in CODON_COLUMNS]) if CODON_COLUMNS[0] in evidence else None
    fingerprints = fingerprints_from_text(rows["fingerprint"].to_list()) if "fingerprint" in evidence else None
    samples = []
    for place in places:
        label = parse_label(table.labels[place])
        control = controls.get(place)
        samples.append(
            Sample(
                name=f"{name} {label.context}" if label and len(places) > 1 else name,
                values=rows[str(place)].to_numpy(),
                label=label,
                column=table.layout.header[place] if table.layout.header else None,
                shuffled=rows[str(control)].to_numpy() if control else None,
                sequences=names,
                lengths=lengths,
                codons=codons if not label or (label.context == "CpG" and not label.shuffled) else None,
                fingerprints=fingerprints,
            )
        )
    return samples


def ratio_places(table: TableReader, column: str | None, option: str) -> list[int]:
    """The column that the user named with ``option``, or else the evident ones."""
    if column is not None:
        return [table.place(column)]
    ours = [place for place, text in enumerate(table.labels) if (label := parse_label(text)) and not label.shuffled]
    if ours:
        return ours
    return [_RATIO_PLACE if _is_bare_detailed(table) else table.only_numeric_column(option)]


def not_a_ratio(name: str) -> tuple[pl.Expr, str]:
    wrong = (pl.col(name) < 0) | pl.col(name).is_infinite()
    return wrong.fill_null(False), "the value is negative or infinite, which a ratio cannot be. Check the column."


def write_ratios(blocks: Iterable[Table], stream: IO[bytes], *, header: bool) -> None:
    """As in CpGoe.pl, the header starts with #, and columns without one keep every digit."""
    for number, block in enumerate(map(as_polars, blocks)):
        if header and not number:
            stream.write(("#" + "\t".join(block.columns) + "\n").encode())
        write_table(block, stream, header=False, exact=not header and "name" in block.columns)


def _is_bare_detailed(table: TableReader) -> bool:
    layout = table.layout
    counts = ("".join(row[_LENGTH_PLACE:_RATIO_PLACE]) for row in layout.sample)
    return layout.header is None and layout.width == _RATIO_PLACE + 1 and all(map(str.isdecimal, counts))


def _evidence_columns(table: TableReader) -> dict[str, tuple[int, type]]:
    """Those of cpgoe's further columns that the table has. Any of the codon counts needs them all."""
    if _is_bare_detailed(table):
        return {"length": (_LENGTH_PLACE, float)}
    has_codons = any(table.find(name) is not None for name in CODON_COLUMNS)
    required = dict.fromkeys(CODON_COLUMNS if has_codons else [], float)
    optional: dict[str, type] = {"fingerprint": str} if has_codons else {}
    if table.find("length") in table.numeric_columns():
        optional["length"] = float
    return dict(table.named(required, optional, "a whole table of ratios", "Give it as 'cpgkit cpgoe' wrote it."))


def _evidence_checks(rows: pl.DataFrame) -> list[tuple[pl.Expr, str]]:
    checks = []
    remedy = "Give the table as 'cpgkit cpgoe' wrote it."
    if CODON_COLUMNS[0] in rows.columns:
        wrong = pl.any_horizontal(~pl.col(CODON_COLUMNS).is_between(0, 1e9).fill_null(True))
        checks.append((wrong, f"a count of codons is negative or infinite. {remedy}"))
    if "fingerprint" in rows.columns:
        whole = pl.col("fingerprint").str.contains(f"^[0-9a-fA-F]{{{FINGERPRINT_DIGITS}}}$")
        checks.append((~whole, f"the fingerprint is not {FINGERPRINT_DIGITS} hexadecimal digits. {remedy}"))
    return checks
