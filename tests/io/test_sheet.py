import pytest

from cpgkit.core.errors import DataError
from cpgkit.io.sheet import read_sheet


@pytest.fixture
def sheet(tmp_path):
    def read(text, columns=("group",)):
        (tmp_path / "sheet.txt").write_bytes(text.encode())
        return read_sheet(tmp_path / "sheet.txt", columns)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "sample\tgroup\tfile\na\tx\ta.cov\nb\tnone\tb.cov\n",
        '\ufeff"File","Group"\r\n"a.cov","x"\r\n"b.cov","none"\r\n,\r\n',
        "group;age;reads\nx;1,5;a.cov\nnone;2,5;b.cov\n",
        "sample;group;file\r\na;x;a.cov\r\nb;none;b.cov\r\n",
        "My samples;;\nsample;group;file\na;x;a.cov\nb;none;b.cov\n",
        "id\tgroup\tpath\na\tx \ta.cov\nb\tnone\tb.cov",
    ],
)
def test_sheets_as_people_save_them(sheet, text, tmp_path):
    read = sheet(text)
    assert (read.names, *read.columns.values()) == (["a", "b"], ["x", "none"])
    assert read.paths() == [tmp_path / "a.cov", tmp_path / "b.cov"]


def test_semicolons_between_words_that_end_in_a_number(sheet):
    assert sheet("sample;group\na;day 1\nb;day 2\nc;day 2\n").columns["group"] == ["day 1", "day 2", "day 2"]


def test_a_decimal_comma_is_a_number(sheet):
    assert sheet("id;group;age\na;x;1,5\nb;y;2,25\n", ["group", "age"]).columns["age"] == ["1.5", "2.25"]


def test_rows_are_matched_by_sample_or_by_file(sheet):
    read = sheet("sample\tgroup\tfile\na\tx\trun7.cov\nb\ty\trun8.cov\n")
    assert read.matching(["b.cov.gz", "run7"]) == ["run7", "b.cov.gz"]
    with pytest.raises(DataError, match="line 3: the sample 'b' has no file of its own"):
        read.matching(["a", "c"])
    with pytest.raises(DataError, match="the sheet has no row for 'c'"):
        read.matching(["a", "b", "c"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sample\tgroup\na\tx\nb\tNA\n", "line 3: the column 'group' has no value"),
        ("sample\tgroup\na\tx\na\ty\n", "line 3: the sample 'a' has two rows"),
        ("sample\tgroup\na\theat\nb\tHeat\n", "line 3: 'group' has both 'heat' and 'Heat'"),
        ("sample\tgroup\na\theat\nb\theat.\n", "line 3: 'group' has both 'heat' and 'heat.'"),
        ("sample\tkind\na\tx\nb\ty\n", "there is no column 'group'"),
        ("sample\tgroup\na\tx\nb\ty\n", "the sheet names no files"),
    ],
)
def test_refusals(sheet, text, cause):
    with pytest.raises(DataError, match=cause):
        sheet(text).paths()
