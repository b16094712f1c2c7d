"""What Galaxy's history is given to show, with the real wrappers but without a server."""

import json
import re
from pathlib import Path

import pytest

from cpgkit.cli.galaxy import GalaxyJob
from cpgkit.cli.main import COMMANDS
from cpgkit.cli.wrapper import form_fields, tools_in
from harness.form import command_parser
from harness.paths import TOOLS, WRAPPERS

BISMARK = "{}_R1_val_1_bismark_bt2_pe.deduplicated.bismark.cov.gz"


@pytest.fixture
def job(tmp_path, monkeypatch):
    """Writes a wrapper's JSON file, in a job's own folder."""
    monkeypatch.chdir(tmp_path)

    def write(wrapper, names, options=()):
        content = {"wrapper": str(TOOLS / wrapper), "names": {str(path): name for path, name in names.items()}}
        Path("job.json").write_text(json.dumps(content | {"options": options}))
        return "job.json"

    return write


def test_a_failure_names_the_dataset_and_the_tool_to_run_first(run, job, test_data):
    calls = test_data / "control1.cov"
    finished = run("gof", calls, "--galaxy", job("gofReport.xml", {calls: "leaf 1"}), status=1)
    assert finished.out == ""
    assert finished.err.startswith("leaf 1: this is a file of methylation calls")
    assert "Run Methylation divergence on it first" in finished.err


def test_a_failure_names_the_field(run, job, test_data):
    table = test_data / "control1.tsv"
    described = job("gofReport.xml", {table: "leaf"}, [["--column", "TV"], ["--npoints", ""]])
    message = run("gof", table, "--galaxy", described, status=1).err
    assert 'turn on "Fit the absolute values"' in message
    assert "--" not in message


def test_a_warning_follows_the_opening_of_the_answer(run, job, test_data):
    files = {test_data / "mosaic.tsv": "bee", test_data / "negative.tsv": "wasp"}
    described = job("KDEanalysis.xml", files, [["--name", name] for name in files.values()])
    finished = run("kde", *files, "--galaxy", described)
    assert finished.err == ""
    assert finished.out.startswith("(1 warning) bee: mosaic")
    assert re.search("Warning: .*wasp.*negative", finished.out[:255])
    whole = Path("answer.txt").read_text()
    assert whole.startswith("bee: mosaic")
    assert "Warning: " in whole
    assert max(map(len, whole.splitlines())) <= 80
    assert str(test_data) not in Path("kde_notes.tsv").read_text()


def test_a_flag_after_another_tools_name_is_that_tools(job):
    reworded = GalaxyJob(job("calibrate.xml", {})).reworded("Give 'cpgkit kde' --cutoff 0.68, or --context CHG.")
    assert reworded == 'Give KDEanalysis "Cut-off for the genes\' classes" 0.68, or "Context: CHG".'


def test_long_names_keep_what_differs(job):
    names = {f"/data/dataset_{number}.dat": BISMARK.format(f"leaf{number}") for number in (1, 2)}
    galaxy = GalaxyJob(job("diff.xml", names, [["--name", name] for name in names.values()]))
    _, link = galaxy.command_line(list(names))[:2]
    for text in (link, BISMARK.format("leaf2")):
        assert re.fullmatch(r"leaf2.{0,27}: bad", galaxy.reworded(f"{text}: bad"))


@pytest.mark.parametrize("name", ["../../x", "-rf", "a/b\0", "蜂" * 300, "a=b", ""])
def test_a_datasets_link_stays_in_the_jobs_folder(job, test_data, name):
    dataset = test_data / "mosaic.tsv"
    link, with_format = GalaxyJob(job("diff.xml", {dataset: name})).command_line([str(dataset), f"{dataset}=allc"])
    assert Path(link).parent == Path("datasets", "0")
    assert Path(link).resolve() == dataset.resolve()
    assert with_format == f"{link}=allc"


def test_every_command_has_its_tools_name():
    assert tools_in(TOOLS).keys() == COMMANDS.keys()


@pytest.mark.parametrize("wrapper", WRAPPERS, ids=lambda path: path.stem)
def test_every_field_has_a_label_and_a_flag_of_its_command(wrapper):
    [command] = re.findall(r'<tool id="cpgkit_(\w+)"', wrapper.read_text())
    fields = form_fields(wrapper)
    assert fields.keys() <= command_parser(command)._option_string_actions.keys()
    assert all(re.fullmatch(r"[^@]+", field.label) for field in fields.values())
