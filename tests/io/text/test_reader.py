"""Tables as people save them."""

import gzip
import math
import random
from io import BytesIO

import polars as pl
import pytest

from cpgkit import DataError
from cpgkit.io.stored.ratios import read_samples
from cpgkit.io.text.reader import TableReader
from cpgkit.io.text.regular import regular_lines
from cpgkit.io.text.writer import to_pandas, write_table

NAMES = ["g1", "#2", "5'UTR", "g#4", "NA", "g6", "g7", "g8"]
VALUES = [0.5, 1.25, 1.0, 0.125, 0.75, 1.5e-5, 2.0, 0.3]


def rows(template, mark=".", names=NAMES):
    cells = (f"{value:g}".replace(".", mark) for value in VALUES)
    return "".join(
        template.format(name, cell, number) + "\n"
        for number, (name, cell) in enumerate(zip(names, cells, strict=True), 1)
    )


CLEAN = rows("{}\t{}")
SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeffgene\tratio\r\n" + CLEAN.replace("\n", "\r\n"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "csv": "gene,ratio\n" + rows("{},{}"),
    "semicolons": "gene;ratio\n" + rows("{};{}", ","),
    "tabs with decimal commas": rows("{}\t{}", ","),
    "spaces with decimal commas": rows("{} {}", ","),
    "quoted": '"gene","ratio"\n' + rows('"{}","{}"'),
    "quoted decimal commas": "gene,ratio\n" + rows('{},"{}"', ","),
    "title": "Table S1. Ratios, 2018\n\ngene\tratio\n" + CLEAN,
    "padded title": "Table S1 ratios;\n;\ngene;ratio\n" + rows("{};{}", ","),
    "csv title": "Table S1, ratios of 8 genes\ngene,ratio\n" + rows("{},{}"),
    "title without header": "Ratios of 2018\n" + CLEAN,
    "comments": "# made by hand\n" + CLEAN.replace("g6", "# a remark\ng6"),
    "a comment that ends in a number": rows("{} {}").replace("g6", "# 2018\ng6"),
    "empty rows": "\n" + rows("{}\t{}\n\t\n"),
    "R row names": '"ratio"\n' + rows('"{}" {}'),
    "R row names with tabs": "ratio\n" + CLEAN,
    "R row numbers": '"","gene","ratio"\n' + rows('"{2}","{0}",{1}'),
    "R row numbers without a header cell": "gene\tratio\n" + rows("{2}\t{0}\t{1}"),
    "space tab space": rows("{} \t {}"),
    "no-break spaces": rows("{}\xa0\t{}"),
    "tabs after commas": "gene,ratio\n" + rows("{},{}").replace("g6", "g6\t"),
    "aligned": rows("{:<9}{}"),
    "trailing separators": "gene,ratio,\n" + rows("{},{},"),
    "joined files": "#name\tCpG_oe\n" + CLEAN.replace("g6", "#name\tCpG_oe\ng6"),
    "Excel's hint": "sep=;\ngene;ratio\n" + rows("{};{}"),
    "one-word title": "Ratios,\ngene,ratio\n" + rows("{},{}"),
    "bars": "gene|ratio\n" + rows("{}|{}"),
}


def read(tmp_path, text):
    path = tmp_path / "table"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    (sample,) = read_samples(path, "x", None, with_sequences=True)
    return sample


@pytest.mark.parametrize("kind", SAVED)
def test_each_way_of_saving_gives_the_clean_result(tmp_path, kind):
    sample = read(tmp_path, SAVED[kind])
    assert (list(sample.values), sample.sequences) == (VALUES, NAMES)


@pytest.mark.parametrize("top", ["", "ratio\n", "CpG o/e\n", "Ratios of the bee\n\nratio\n"])
@pytest.mark.parametrize("mark", ".,")
def test_a_bare_list(tmp_path, top, mark):
    assert list(read(tmp_path, top + rows("{1}", mark)).values) == VALUES


@pytest.mark.parametrize("missing", ["NA", "NaN", "", "#N/A", "n/a"])
@pytest.mark.parametrize("separator", "\t,;")
def test_missing_cells_count_even_in_the_first_row(tmp_path, missing, separator):
    values = read(tmp_path, f"g0\t{missing}\n{CLEAN}g9\t{missing}\n".replace("\t", separator)).values
    assert list(map(str, values)) == ["nan", *map(str, VALUES), "nan"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "Total\t5.925\n\n", "line 9: this row looks like a total"),
        (CLEAN + "g9", "line 9: this row has 1 column"),
        (CLEAN + "g9\t1\t2\n", "line 9: this row has 3 column"),
        (CLEAN.replace("g6\t", "g6").replace("g7", "g7\t"), "line 6: this row has 1 column"),
        ("gene\tratio\ng0\tlow\n" + CLEAN, "line 2: 'low' in column ratio"),
        (rows("{};{}", ",") + "g9;1.234\n", "line 9: '1.234'"),
        (CLEAN + "g9\t1,234\n", "line 9: '1,234'"),
        (CLEAN.encode() + b"caf\xe9\t1\n", "line 9: the text is not UTF-8"),
        (gzip.compress(CLEAN.encode() * 99)[:-12], "is truncated or damaged"),
        (b"PK\x03\x04\x14\x00", "such as a workbook"),
        ("#name\tCpG_oe\n", "no rows"),
        ("\x0c\n\x1d\n", "no rows"),
    ],
)
def test_ambiguous_or_broken_tables_are_refused(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("seed", range(40))
def test_any_block_size_and_line_end_gives_the_rows_that_were_written(seed, tmp_path):
    chance = random.Random(seed)
    separator = chance.choice("\t,; ")
    mark = chance.choice(".,") if separator in "\t;" else "."
    expected, lines = [], ["name", "count", "level"]
    lines = [separator.join(lines)]
    for number in range(chance.choice([3, 40, 500])):
        lines += chance.choices([[], [""], ["# remark"]], [50, 1, 1])[0]
        row = (f"n{number}", chance.randrange(2**33), None if number > 2 and chance.random() < 0.1 else chance.random())
        name = f'"{row[0]}"' if chance.random() < 0.02 else row[0]
        lines.append(separator.join([name, str(row[1]), "NA" if row[2] is None else repr(row[2]).replace(".", mark)]))
        expected.append((*row, len(lines)))
    (tmp_path / "x").write_bytes(chance.choice(["\n", "\r\n", "\r"]).join(lines).encode())
    table = TableReader(tmp_path / "x", block_bytes=chance.choice([1, 50, 700, 99_999]))
    assert table.read({"a": (0, str), "b": (1, int), "c": (2, float)}, threads=1 + seed % 2).rows() == expected


@pytest.mark.parametrize("seed", range(30))
def test_a_line_is_regular_when_it_has_the_width_and_is_no_comment(seed):
    chance = random.Random(seed)
    width = chance.choice([2, 7, 150])
    lines = [
        [chance.choice(["", "x", "x" * 70, "#x", "##", "# "]) for _ in range(width)]
        for _ in range(chance.choice([1, 5, 20]))
    ]
    if seed % 2:  # the total of separators stays right
        chance.choice(lines).append(chance.choice(lines).pop())
    data = "".join("\t".join(line) + "\n" for line in lines).encode()
    expected = [len(line) == width and any(line) and line[0] not in ("##", "# ") for line in lines]
    assert regular_lines(data, "\t", width)[0].tolist() == expected


def test_infinite_numbers_are_spelt_as_in_r_and_text_is_left_alone():
    write_table({"a": ["x", "y", "z"], "b": ["inf"] * 3, "c": [math.inf, -1.5, math.nan]}, stream := BytesIO())
    assert stream.getvalue() == b"a\tb\tc\nx\tinf\tInf\ny\tinf\t-1.5\nz\tinf\tNA\n"


def test_a_frame_can_be_edited_and_leaves_its_table_alone():
    table = pl.DataFrame({"name": ["a", "a", None, "b"], "value": [1.0, 2.0, 3.0, 4.0]})
    frame = to_pandas(table)
    frame.loc[0] = ["c", 9.0]
    assert frame.fillna("").to_dict("list") == {"name": ["c", "a", "", "b"], "value": [9, 2, 3, 4]}
    assert table.row(0) == ("a", 1)


def test_written_text_is_read_back_unchanged(tmp_path):
    names = ["=1+1", "-x", "@a", "+", '"a" b', "it's", "# one", "蜜蜂"]
    with (tmp_path / "x").open("wb") as stream:
        write_table({"name": names, "value": VALUES}, stream)
    assert TableReader(tmp_path / "x").read({"name": (0, str)})["name"].to_list() == names
