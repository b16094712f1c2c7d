"""Tables of ratios: cpgoe's output, a bare list of numbers, or any table with a column of them."""

from collections.abc import Iterable
from typing import IO

import polars as pl

from cpgkit.core.motifs import parse_label
from cpgkit.core.ratio_sample import Sample
from cpgkit.io.text.reader import TableReader, Wanted, refuse_rows
from cpgkit.io.text.streams import Source
from cpgkit.io.text.writer import Table, as_polars, write_table


def read_samples(source: Source, name: str, column: str | None, *, with_sequences: bool) -> list[Sample]:
    """One sample, or for cpgoe's table of several contexts, one for each."""
    table = TableReader(source)
    places = ratio_places(table, column, "--column")
    labels = {parse_label(text): place for place, text in enumerate(table.labels)}
    controls = {
        place: labels.get(label._replace(shuffled=True))
        for label, place in labels.items()
        if label and place in places and not label.shuffled
    }
    numbers = [*places, *filter(None, controls.values())]
    wanted: Wanted = {str(place): (place, float) for place in numbers}
    if with_sequences and (names_place := id_place(table, numbers)) is not None:
        wanted = {**wanted, "name": (names_place, str)}
    rows = table.read(wanted)
    refuse_rows(rows, table.name, *(not_a_ratio(str(place)) for place in numbers))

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
                sequences=rows["name"].to_list() if "name" in wanted else None,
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
    layout = table.layout
    if layout.header is None and layout.width == 7 and all("".join(row[1:6]).isdecimal() for row in layout.sample):
        return [6]  # cpgoe --detailed
    return [table.only_numeric_column(option)]


def id_place(table: TableReader, taken: list[int]) -> int | None:
    """The column that names the rows: the first with text, or else the first not otherwise used."""
    free = [place for place in range(table.layout.width) if place not in taken]
    numeric = table.numeric_columns()
    return next((place for place in free if place not in numeric), free[0] if free else None)


def not_a_ratio(name: str) -> tuple[pl.Expr, str]:
    wrong = (pl.col(name) < 0) | pl.col(name).is_infinite()
    return wrong.fill_null(False), "the value is negative or infinite, which a ratio cannot be. Check the column."


def write_ratios(blocks: Iterable[Table], stream: IO[bytes], *, header: bool) -> None:
    """The header starts with #, as in CpGoe.pl."""
    for number, block in enumerate(map(as_polars, blocks)):
        if header and not number:
            stream.write(("#" + "\t".join(block.columns) + "\n").encode())
        write_table(block, stream, header=False)
