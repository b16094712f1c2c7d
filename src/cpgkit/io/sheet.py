"""Sample sheets: a row for each sample, with its group, its covariates and perhaps its file."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cpgkit.core.errors import DataError, UsageError, examples
from cpgkit.io.kinds import SHEET, require_kind
from cpgkit.io.text.layout import is_number
from cpgkit.io.text.names import distinct_names, has_data_extension, sample_names
from cpgkit.io.text.reader import TableReader
from cpgkit.io.text.streams import Source, regular_file

_NAME_COLUMNS = ("sample", "sample_name", "sample_id", "name", "id")
_FILE_COLUMNS = ("file", "path", "calls", "filename", "file_name")
_NO_VALUE = ("", "NA", "N/A", "#N/A", "NaN", "nan")  # "none" may well be a group


@dataclass(frozen=True)
class Sheet:
    source: str
    names: list[str]
    lines: list[int]
    files: list[str] | None  # as written
    folder: Path
    columns: dict[str, list[str]]  # those that were asked for

    def paths(self) -> list[Path]:
        """A relative path starts from the sheet's folder, unless the file is found only from the working folder."""
        if self.files is None:
            raise DataError("the sheet names no files. Add a column 'file', or give them with --calls.", self.source)
        return [
            Path(file) if Path(file).exists() and not (self.folder / file).exists() else self.folder / file
            for file in self.files
        ]

    def matching(self, given: Sequence[str]) -> list[str]:
        """For each row, the given name that is its sample's or its file's, with or without the extensions."""
        matched = []
        for row, (name, line) in enumerate(zip(self.names, self.lines, strict=True)):
            stems = [_stem(name), *([_stem(self.files[row])] if self.files else [])]
            found = [name] if name in given else [other for other in given if _stem(other) in stems]
            if len(found) != 1 or found[0] in matched:
                cause = "has no file of its own" if len(found) < 2 else "fits several files"
                remedy = f"Name it as one of the files of --calls: {examples(given, 8)}."
                raise DataError(f"the sample {name!r} {cause}. {remedy}", self.source, line)
            matched.append(found[0])
        if spare := [name for name in given if name not in matched]:
            raise DataError(f"the sheet has no row for {examples(spare)}. Add one, or leave out the file.", self.source)
        return matched


def read_sheet(source: Source, columns: Sequence[str]) -> Sheet:
    require_kind(source, SHEET)
    wanted = {column.lower() for column in columns if not column.isdecimal()}
    table = TableReader(source, is_header=lambda cells: not wanted.isdisjoint(cell.lower() for cell in cells))
    places = [table.place(column) for column in columns]
    if len(set(places)) < len(places):
        raise UsageError("a column is given twice. Give each to --test or to --adjust, once.")
    rows = table.read({str(place): (place, str) for place in range(table.layout.width)})
    lines = rows["line"].to_list()

    def cells(place: int) -> list[str]:
        values = rows[str(place)].to_list()
        for value, line in zip(values, lines, strict=True):
            if value in _NO_VALUE:
                cause = f"the column {table.labels[place]!r} has no value here. Fill it in, or delete the row."
                raise DataError(cause, table.name, line)
        return [value.replace(",", ".") for value in values] if all(map(is_number, values)) else values

    file_place = _first_of(table, _FILE_COLUMNS)
    if file_place is None:
        file_place = next((int(name) for name in rows.columns[:-1] if all(map(has_data_extension, rows[name]))), None)
    name_place = _first_of(table, _NAME_COLUMNS) or 0
    if name_place in places and file_place is not None:
        name_place = file_place
    names = [_stem(name) if name_place == file_place else name for name in cells(name_place)]
    for row, (name, line) in enumerate(zip(names, lines, strict=True)):
        if name in names[:row]:
            raise DataError(f"the sample {name!r} has two rows. Give each its own name.", table.name, line)
    chosen = {table.labels[place]: cells(place) for place in places}
    for label, values in chosen.items():
        _refuse_two_spellings(label, values, lines, table.name)
    files = None if file_place is None else cells(file_place)
    return Sheet(table.name, distinct_names(names), lines, files, (regular_file(source) or Path()).parent, chosen)


def _first_of(table: TableReader, names: Sequence[str]) -> int | None:
    return next((place for name in names if (place := table.find(name)) is not None), None)


def _stem(name: str) -> str:
    return sample_names([name])[0]


def _refuse_two_spellings(label: str, values: Sequence[str], lines: Sequence[int], source: str) -> None:
    """A slip of the keys would make a group of one. Short values, such as the genotypes Aa and aa, are meant."""
    first_spelling: dict[str, str] = {}
    for value, line in zip(values, lines, strict=True):
        plain = unicodedata.normalize("NFKC", value).casefold().rstrip(".")
        if len(value) > 2 and (first := first_spelling.setdefault(plain, value)) != value:
            raise DataError(f"{label!r} has both {first!r} and {value!r}. Spell them alike, or apart.", source, line)
