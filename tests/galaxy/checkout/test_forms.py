"""The forms, as Galaxy loads them, held against the commands' own parsers and the wrappers' test jobs."""

import json
import re
import shlex
from pathlib import Path

import pytest

from cpgkit import __version__
from cpgkit.cli.main import COMMANDS
from harness.form import command_parser, form_fields
from harness.galaxy import SLOTS

pytestmark = pytest.mark.parametrize("command", COMMANDS)

# Flags that a wrapper sets itself, or through a choice that is not named after them.
NOT_FIELDS = re.compile(
    r"--(help|version|threads|header|output|notes|out-dir|.*-file|completed.*|repeats|all-sites|regions-name|no-codons)|-h"
)
# These fields and their part of the command are written once for all tools, so Boundary matrix's tests stand for all.
SHARED = re.compile(r"(measured\|)?(context|genome\|.*|reading\|(modification|merge_strands|level_unit|format.*))")
# A workflow's report can show only a PNG. The others are choices that stand for "no flag".
FORM_DEFAULTS = {"figure_format": "png", "kind": "automatic", "bootstrap": "no", "context": "CpG"}


@pytest.fixture
def fields(galaxy, command):
    return form_fields(galaxy, command)


@pytest.fixture
def own_fields(fields, command):
    return [field for field in fields if command in ("matrix", "cpgoe") or not SHARED.fullmatch(field.path)]


@pytest.fixture
def actions(command):
    return command_parser(command)._option_string_actions


@pytest.fixture
def jobs(tool_results, command):
    """For each of the wrapper's tests: what it entered in the form, and its job."""
    return [(result["data"]["inputs"], result["data"]["job"]) for result in tool_results[command]]


def items(value):
    """A form's value or a parsed one, as a set in which 0.5 equals "0.5"."""
    found = set()
    value = list(value.values()) if isinstance(value, dict) else value
    for item in value if isinstance(value, list | tuple) else [value]:
        for part in [] if item is None or item == "" else str(item).split(","):
            found.add(float(part) if re.fullmatch(r"\d+(\.\d+)?(e-\d+)?", part) else part)
    return found


def parse(command, job):
    """The arguments as the command saw them: those of its line, and the text in the job's file."""
    words = shlex.split(job["command_line"].replace('"${GALAXY_SLOTS:-1}"', str(SLOTS)))
    arguments = [*words[words.index("python") + 2 :], "&&"]
    arguments = arguments[: arguments.index("&&")]
    place = arguments.index("--galaxy")
    options = json.loads(Path(arguments[place + 1]).read_text())["options"]
    arguments = [*arguments[:place], *arguments[place + 2 :], *(f"{flag}={text}" for flag, text in options if text)]
    return vars(command_parser(command).parse_intermixed_args(arguments))


def test_version_is_the_packages(galaxy, command, jobs):
    assert re.fullmatch(rf"{__version__}\+galaxy\d+", galaxy.tools.show_tool(f"cpgkit_{command}")["version"])
    assert {job["command_version"] for _, job in jobs if job["state"] == "ok"} == {__version__}


def test_every_option_has_a_field(fields, actions):
    offered = {actions[field.flag] for field in fields if field.flag}
    lacking = {action.option_strings[-1] for action in actions.values() if action not in offered}
    assert not [flag for flag in lacking if not NOT_FIELDS.fullmatch(flag)]


def test_defaults_and_choices_are_the_commands(fields, actions):
    for field in fields:
        if not field.flag or field.kind == "data":
            continue
        action, value = actions[field.flag], field.definition["value"]
        if action.choices:
            assert items(field.choices) == items(list(action.choices)) - {"svg"}, field.path  # Galaxy shows no SVG
        if field.definition.get("multiple") and items(value) == items(field.choices):
            continue  # all of them, as with no flag
        if field.flag != "--window":  # which has no default, since it is what asks for windows
            allowed = items(action.default), items(FORM_DEFAULTS.get(field.definition["name"], action.default))
            assert items(value) in allowed, field.path


def test_every_setting_reaches_the_command(command, own_fields, actions, jobs):
    def reaches(field, entered, job):
        if field.path not in entered or items(entered[field.path]) == items(field.definition["value"]):
            return False
        action = actions[field.flag]
        parsed = parse(command, job)[action.dest]
        return parsed != action.default if action.nargs == 0 else items(entered[field.path]) <= items(parsed)

    settings = [field for field in own_fields if field.flag and field.kind != "data"]
    assert not [field.path for field in settings if not any(reaches(field, *run) for run in jobs)]


def test_every_dataset_reaches_the_command(command, own_fields, actions, jobs):
    def reaches(field, job):
        if field.path not in job["inputs"]:
            return False
        parsed = parse(command, job)
        return job["inputs"][field.path]["uuid"] in str(parsed[actions[field.flag].dest] if field.flag else parsed)

    datasets = [field for field in own_fields if field.kind == "data" and not field.path.startswith("naming")]
    assert not [field.path for field in datasets if not any(reaches(field, job) for _, job in jobs)]


def test_the_shared_fields_reach_the_command(fields, jobs):
    if any(field.flag == "--modification" for field in fields):
        assert any("--context" in job["command_line"] and "--modification" in job["command_line"] for _, job in jobs)


def test_galaxy_fills_in_no_field_of_several_datasets(fields):
    """The user's choice would be added to what it had filled in."""
    several = [field for field in fields if field.kind == "data" and field.definition["multiple"]]
    assert [field.path for field in several if not field.definition["optional"]] == []


def test_every_other_choice_is_tested(own_fields, jobs):
    """These pick a branch of the form, a genome or an output, and their tests' assertions show the effect."""
    for field in own_fields:
        if not field.flag and field.kind == "select" and not SHARED.fullmatch(field.path):
            tested = set().union(*(items(entered.get(field.path, field.definition["value"])) for entered, _ in jobs))
            assert tested == set(field.choices) != set(), field.path
        if field.path == "extra_outputs":
            for entered, job in jobs:
                assert items(entered.get(field.path)) <= job["outputs"].keys() | job["output_collections"].keys()


def test_jobs_use_the_cores_granted(jobs):
    assert jobs
    assert all('--threads "${GALAXY_SLOTS:-1}"' in job["command_line"] for _, job in jobs)


def test_outputs_are_filled_and_named_after_their_samples(galaxy, jobs):
    for entered, job in jobs:
        samples = [galaxy.datasets.show_dataset(dataset["id"])["name"] for dataset in job["inputs"].values()]
        samples += [text for path, text in entered.items() if path.endswith(("sample_name", "|build"))]
        for output in job["outputs"].values() if job["state"] == "ok" else []:
            dataset = galaxy.datasets.show_dataset(output["id"])
            assert dataset["file_size"], dataset["name"]
            assert any(sample in dataset["name"] for sample in samples), dataset["name"]
            assert not dataset.get("metadata_column_names") or dataset["extension"] == "tsv"  # one header
