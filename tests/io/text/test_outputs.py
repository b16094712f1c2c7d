"""Where results go, and what becomes of the files that are already there."""

import bz2
import gzip
import lzma
import os
import resource
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from cpgkit import DataError, UsageError
from cpgkit.api.result import OtherFile, Result
from cpgkit.io.text.outputs import Outputs, require_writable

OLD_DMP = {
    "potential_dmps.tsv": "sample\tgroup\twprob\n",
    "summary.tsv": "sample\tgroup\tpotential_dmps\n",
    "cutpoint.tsv": "divergence\tcutpoint\tyouden\n",
}


def result(tool, text, *names):
    @dataclass(frozen=True)
    class Made(Result):
        command = tool
        answer = ""

        def products(self):
            return {name: OtherFile(name, lambda stream: stream.write(text.encode())) for name in names}

    return Made()


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name[0] != "." and "notes" not in path.name)
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)


def warnings(made):
    return " ".join(note.text for note in made.ledger.warnings)


def test_a_rerun_replaces_its_own_files_and_no_others(tmp_path):
    result("dmp", "first", "summary.tsv", "cutpoint.tsv", "tracks/a.bed").save(tmp_path)
    result("gof", "gof", "gof.tsv").save(tmp_path)
    fill(tmp_path, {"genes.tsv": "mine"})
    (second := result("dmp", "second", "summary.tsv")).save(tmp_path)
    assert contents(tmp_path) == {"summary.tsv": "second", "gof.tsv": "gof", "genes.tsv": "mine"}
    assert not (tmp_path / "tracks").exists()
    assert not warnings(second)


def test_another_tools_file_is_not_replaced(tmp_path):
    result("compare", "compare", "summary.tsv").save(tmp_path)
    with pytest.raises(UsageError, match=r"summary\.tsv is a result of 'cpgkit compare'"):
        result("dmp", "dmp", "dmps.tsv", "summary.tsv").save(tmp_path)
    assert contents(tmp_path) == {"summary.tsv": "compare"}
    (tmp_path / "summary.tsv").unlink()
    result("dmp", "dmp", "summary.tsv").save(tmp_path)
    with pytest.raises(UsageError, match="a result of 'cpgkit dmp'"):
        result("compare", "again", "summary.tsv").save(tmp_path)


@pytest.mark.parametrize("has_run", [False, True])
def test_a_users_file_is_not_replaced(tmp_path, has_run):
    if has_run:
        result("dmp", "first", "dmps.tsv").save(tmp_path)
    fill(tmp_path, {"genes.tsv": "mine"})
    with pytest.raises(UsageError, match=r"genes\.tsv is no result of 'cpgkit dmp'"):
        result("dmp", "second", "genes.tsv").save(tmp_path)
    assert contents(tmp_path)["genes.tsv"] == "mine"


def test_an_edited_result_is_kept_and_named(tmp_path):
    result("dmp", "first", "summary.tsv", "genes.tsv").save(tmp_path)
    fill(tmp_path, {"summary.tsv": "fir5t", "genes.tsv": "with my remarks"})
    (second := result("dmp", "second", "summary.tsv")).save(tmp_path)
    expected = {"summary.tsv": "second", "earlier-dmp-1/summary.tsv": "fir5t", "genes.tsv": "with my remarks"}
    assert contents(tmp_path) == expected
    assert "'summary.tsv'" in warnings(second)
    assert "no result of this one: 'genes.tsv'" in warnings(second)


def test_a_second_name_or_format_leaves_the_first(tmp_path):
    result("kde", "first", "KDE.pdf", "peaks.csv").save(tmp_path)
    result("kde", "second", "KDE.png", "peaks.csv").save(tmp_path, paths={"peaks.csv": tmp_path / "b.csv"})
    (third := result("kde", "third", "KDE.png", "peaks.csv")).save(tmp_path, paths={"peaks.csv": tmp_path / "c.csv"})
    expected = {"KDE.pdf": "first", "peaks.csv": "first", "b.csv": "second", "c.csv": "third", "KDE.png": "third"}
    assert contents(tmp_path) == expected
    assert "'KDE.pdf', 'b.csv', 'peaks.csv'" in warnings(third)


def test_a_folder_without_a_record(tmp_path):
    fill(tmp_path, OLD_DMP | {"genes.tsv": "mine"})
    with pytest.raises(UsageError, match="a result of 'cpgkit dmp'"):
        result("compare", "compare", "summary.tsv").save(tmp_path)
    for _ in range(2):
        result("dmp", "new", "potential_dmps.tsv", "summary.tsv").save(tmp_path)
    moved = {f"earlier-dmp-1/{name}": text for name, text in OLD_DMP.items()}
    assert contents(tmp_path) == {"potential_dmps.tsv": "new", "summary.tsv": "new", "genes.tsv": "mine", **moved}


def test_a_failed_run_deletes_nothing(tmp_path):
    result("dmp", "first", "summary.tsv", "genes.tsv").save(tmp_path)
    with pytest.raises(UnicodeEncodeError):
        result("dmp", "\ud800", "summary.tsv").save(tmp_path)
    assert contents(tmp_path) == {"summary.tsv": "first", "genes.tsv": "first"}


def test_an_interruption_among_the_renamings_still_leaves_one_whole_run(tmp_path, monkeypatch):
    result("dmp", "first", "a", "b").save(tmp_path)

    def interrupt_at_b(target, _):
        if target.name == "b":
            monkeypatch.undo()
            raise KeyboardInterrupt

    monkeypatch.setattr(shutil, "copymode", interrupt_at_b)
    with pytest.raises(KeyboardInterrupt):
        result("dmp", "second", "a", "b").save(tmp_path)
    assert contents(tmp_path) == {"a": "second", "b": "second"}


def test_a_clash_stops_the_command_before_it_reads(run, tmp_path):
    fill(tmp_path, OLD_DMP)
    assert "a result of 'cpgkit dmp'" in run("compare", "absent.tsv", "--out-dir", tmp_path, status=2).err


def test_many_outputs_need_few_open_files(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(list(Path("/dev/fd").iterdir())) + 40, limits[1]))
    try:
        result("levels", "x", *(f"tracks/{number}" for number in range(100))).save(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert len(contents(tmp_path)) == 100


@pytest.mark.parametrize(("name", "library"), [("x.gz", gzip), ("x.GZ", gzip), ("x.bz2", bz2), ("x.xz", lzma)])
def test_an_output_is_compressed_as_its_name_says(tmp_path, name, library):
    with Outputs([tmp_path / name]) as outputs:
        outputs[tmp_path / name].write(b"text")
    assert library.decompress((tmp_path / name).read_bytes()) == b"text"


def test_a_compression_that_is_not_offered_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"cannot be compressed as \.zip"):
        require_writable([tmp_path / "x.zip"])


@pytest.mark.parametrize("path", ["loop", "loop/x", "x" * 300])
def test_a_path_that_leads_nowhere_is_refused(tmp_path, path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(DataError, match="cannot be written"):
        require_writable([tmp_path / path])


@pytest.mark.parametrize("spelling", ["/dev/fd/{}", "/proc/self/fd/{}", "link"])
def test_an_open_file_is_appended_to_and_not_replaced(tmp_path, spelling):
    (tmp_path / "log").write_text("before\n")
    with (tmp_path / "log").open("ab") as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        with Outputs([path := tmp_path / spelling.format(log.fileno())]) as outputs:
            outputs[path].write(b"result\n")
        os.write(log.fileno(), b"after\n")
    assert (tmp_path / "log").read_text() == "before\nresult\nafter\n"
