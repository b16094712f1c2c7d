"""The forms, as Galaxy loads them, held against the commands' own parsers and the wrappers' test jobs."""

import re
import shlex

import pytest

from cpgkit import __version__
from cpgkit.cli.main import COMMANDS
from harness.form import command_parser, form_fields
from harness.galaxy import SLOTS

pytestmark = pytest.mark.parametrize("command", COMMANDS)

# Flags that a wrapper sets itself, or through a choice that is not named after them.
NOT_FIELDS = re.compile(r"--(help|version|threads|name|header|output|out-dir|.*-file|completed.*|repeats)|-h")
# A workflow's report can show only a PNG. The others are choices that stand for "no flag".
FORM_DEFAULTS = {"figure_format": "png", "kind": "automatic", "bootstrap": "no", "context": "CpG"}


@pytest.fixture
def fields(galaxy, command):
    return form_fields(galaxy, command)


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
    for item in value if isinstance(value, list | tuple) else [value]:
        for part in [] if item is None or item == "" else str(item).split(","):
            found.add(float(part) if re.fullmatch(r"\d+(\.\d+)?(e-\d+)?", part) else part)
    return found


def parse(command, job):
    """The arguments as the command saw them, and where each link points."""
    words = shlex.split(job["command_line"].replace('"${GALAXY_SLOTS:-1}"', str(SLOTS)))
    links = {words[at + 3]: words[at + 2] for at, word in enumerate(words) if word == "ln"}
    arguments = [*words[words.index("python") + 2 :], "&&"]
    return vars(command_parser(command).parse_intermixed_args(arguments[: arguments.index("&&")])), links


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
            assert items(field.choices) == items(list(action.choices)), field.path
        if field.definition.get("multiple") and items(value) == items(field.choices):
            continue  # all of them, as with no flag
        if field.flag != "--window":  # which has no default, since it is what asks for windows
            allowed = items(action.default), items(FORM_DEFAULTS.get(field.definition["name"], action.default))
            assert items(value) in allowed, field.path


def test_every_setting_reaches_the_command(command, fields, actions, jobs):
    def reaches(field, entered, job):
        if field.path not in entered or items(entered[field.path]) == items(field.definition["value"]):
            return False
        action = actions[field.flag]
        parsed = parse(command, job)[0][action.dest]
        return parsed != action.default if action.nargs == 0 else items(entered[field.path]) <= items(parsed)

    settings = [field for field in fields if field.flag and field.kind != "data"]
    assert not [field.path for field in settings if not any(reaches(field, *run) for run in jobs)]


def test_every_dataset_reaches_the_command(command, fields, actions, jobs):
    def reaches(field, job):
        if field.path not in job["inputs"]:
            return False
        parsed, links = parse(command, job)
        given = items(parsed[actions[field.flag].dest]) if field.flag else set().union(*map(items, parsed.values()))
        return any(job["inputs"][field.path]["uuid"] in links.get(name, "") for name in given)

    datasets = [field for field in fields if field.kind == "data"]
    assert not [field.path for field in datasets if not any(reaches(field, job) for _, job in jobs)]


def test_every_other_choice_is_tested(fields, jobs):
    """These pick a branch of the form, a genome or an output, and their tests' assertions show the effect."""
    for field in fields:
        if not field.flag and field.kind != "data":
            tested = set().union(*(items(entered.get(field.path, field.definition["value"])) for entered, _ in jobs))
            assert tested == set(field.choices) != set(), field.path
        if field.path == "extra_outputs":
            for entered, job in jobs:
                assert items(entered.get(field.path)) <= job["outputs"].keys()


def test_jobs_use_the_cores_granted(jobs):
    assert jobs
    assert all('--threads "${GALAXY_SLOTS:-1}"' in job["command_line"] for _, job in jobs)


def test_column_names_are_those_written(galaxy, jobs):
    outputs = {name: output["id"] for _, job in jobs if job["state"] == "ok" for name, output in job["outputs"].items()}
    for name, dataset in outputs.items():
        if columns := galaxy.datasets.show_dataset(dataset).get("metadata_column_names"):
            assert galaxy.datasets.download_dataset(dataset).decode().split("\n")[0].split("\t") == columns, name
