"""What R, pandas and spreadsheets add to a table, and how a file may end."""

import pytest

from cpgkit import DataError
from cpgkit.io.text.reader import TableReader

ROWS = [("chr1", 100_000, "255,0,0", 0.5), ("chr1", 7, 'id "a b";', 0.25), ("2", 9, "x", 0.75)]
WANTED = {"a": (0, str), "b": (1, int), "c": (2, str), "d": (3, float)}
TABS = 'chr1\t100000\t255,0,0\t0.5{0}\nchr1\t7\tid "a b";\t0.25{0}\n2\t9\tx\t0.75{0}\n'
CSV = '{},"chr1",1e+05,"255,0,0",0.5\n{},"chr1",7,"id ""a b"";",0.25\n{},"2",9,"x",0.75\n'
SPACES = '"1" "chr1" 1e+05 "255,0,0" 0.5\n"2" "chr1" 7 "id \\"a b\\";" 0.25\n"3" "2" 9 "x" 0.75\n'
NAMES = ["a", "b", "c", "d"]
SAVED = {
    "write.csv": ('"","a","b","c","d"\n' + CSV.format('"1"', '"2"', '"3"'), NAMES),
    "write.csv of some rows": ('"","a","b","c","d"\n' + CSV.format('"8"', '"2"', '"31"'), NAMES),
    "write.csv without names": ('"","V1","V2","V3","V4"\n' + CSV.format('"1"', '"2"', '"3"'), None),
    "write.table": ('"a" "b" "c" "d"\n' + SPACES, NAMES),
    "write.table without names": ('"V1" "V2" "V3" "V4"\n' + SPACES, None),
    "write.table without a header": (SPACES, None),
    "to_csv": (",a,b,c,d\n" + CSV.format(0, 1, 2), NAMES),
    "to_csv without names": (",0,1,2,3\n" + CSV.format(0, 1, 2), None),
    "trailing tabs": (TABS.format("\t\t"), None),
    "trailing tabs everywhere": ("a\tb\tc\td\t\n" + TABS.format("\t"), NAMES),
    "trailing tabs below the header": ("a\tb\tc\td\n" + TABS.format("\t"), NAMES),
    "a long list of sequences": ("#chr1 248956422\n" * 900 + "#a\tb\tc\td\n" + TABS.format(""), NAMES),
}


def opened(tmp_path, text, name="x", **how):
    (tmp_path / name).write_text(text)
    return TableReader(tmp_path / name, **how)


def values(tmp_path, text):
    return opened(tmp_path, text).read({"value": (1, float)})["value"].to_list()


@pytest.mark.parametrize("kind", SAVED)
@pytest.mark.parametrize("block_bytes", [20, 99_999])
def test_each_gives_the_table_that_was_saved(tmp_path, kind, block_bytes):
    text, header = SAVED[kind]
    table = opened(tmp_path, text, block_bytes=block_bytes)
    assert (table.layout.header, table.layout.width) == (header, 4)
    assert table.read(WANTED).drop("line").rows() == ROWS


def test_a_column_is_counted_as_the_file_shows_it(tmp_path):
    table = opened(tmp_path, SAVED["write.csv without names"][0])
    assert table.place(5) == table.place("V4") == 3


def test_numeric_gene_ids_are_no_row_numbers(tmp_path):
    table = opened(tmp_path, '"","ratio","level"\n"7157",0.5,0.1\n"672",0.7,0.2\n')
    assert table.read({"id": (0, str)})["id"].to_list() == ["7157", "672"]


def test_a_table_without_numbers_may_have_a_title(tmp_path):
    table = opened(tmp_path, "My study\n\nid\tgroup\na\tx\nb\ty\n", is_header=lambda cells: "group" in cells)
    assert (table.layout.header, table.layout.sample) == (["id", "group"], [["a", "x"], ["b", "y"]])


def test_plain_text_may_be_named_gz(tmp_path):
    assert opened(tmp_path, TABS.format(""), "x.gz").read(WANTED).drop("line").rows() == ROWS


@pytest.mark.parametrize("rows", [3, 200, 1000])
def test_a_sequence_named_total_is_data_and_a_sum_is_not(tmp_path, rows):
    table = "".join(f"g{number}\t0.5\n" for number in range(rows))
    assert values(tmp_path, f"{table}Total\t0.8\n") == [0.5] * rows + [0.8]
    assert values(tmp_path, f"Total\t0.8\n{table}") == [0.8] + [0.5] * rows
    with pytest.raises(DataError, match=f"line {rows + 1}: this row looks like a total"):
        values(tmp_path, f"{table}Total\t{rows / 2}\n")


@pytest.mark.parametrize("last", ["g\t0.1", "g\t", "g\t0", 'g\t"0.12'])
def test_a_line_that_was_cut_off_stops_the_run(tmp_path, last):
    with pytest.raises(DataError, match="line 7: the file seems cut off"):
        values(tmp_path, "g\t0.125\n" * 6 + last)


def test_a_whole_line_without_a_line_end_is_read(tmp_path):
    assert values(tmp_path, "g\t0.125\n" * 6 + "g\t0.375")[-1] == 0.375
