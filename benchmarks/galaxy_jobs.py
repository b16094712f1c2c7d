"""Time a case as a Galaxy job, by filling in the tool's form as its command line says."""

import copy
import shlex
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.timing import Case, Timing
from harness.form import Field, command_parser, form_fields
from harness.galaxy import LOCAL_JOBS, running_galaxy
from harness.history import History, Item
from harness.paths import TEST_DATA, fresh_folder

# For each tool, its positional argument and the field that takes it.
_POSITIONAL = {
    "kde": ("inputs", "ratios"),
    "calibrate": ("table", "ratios"),
    "compare": ("matrix", "matrix"),
    "gof": ("files", "samples"),
    "dmp": ("samples", "design|samples"),
}
# Flags that are a choice in the form.
_CHOICES = {
    "--repeats": ("source|measure", "repeats"),
    "--bootstrap": ("resampling|bootstrap", "yes"),
    "--all-sites": ("extra_outputs", "all_sites"),
    "--completed": ("extra_outputs", "completed"),
    "--completed-deeptools": ("extra_outputs", "deeptools"),
}
_SET_BY_WRAPPER = {"--output", "--out-dir", "--header", "--threads", "--name"}


@contextmanager
def galaxy_timer() -> Iterator[Callable[[Case, Path], Timing]]:
    """Start a Galaxy, and yield ``time_job(case, folder)``, which times from submitting the job to its end."""
    home = fresh_folder("benchmark")
    peak = home / "peak_kilobytes"
    jobs = copy.deepcopy(LOCAL_JOBS)
    measured_python = f'python() {{ /usr/bin/time -f %M -o {shlex.quote(str(peak))} python "$@"; }}; export -f python'
    jobs["execution"]["environments"]["local"]["env"] = [{"execute": measured_python}]
    with running_galaxy(home, settings={"job_config": jobs}) as account:
        history = History(account, "benchmark")

        @cache
        def linked(paths: tuple[Path, ...], datatype: str) -> list[Item]:
            # Named as the command would name them, so that a table of models still fits its samples.
            stems = [path.name.split(".")[0] for path in paths]
            names = stems if len(set(stems)) == len(stems) else [f"{stem} {n}" for n, stem in enumerate(stems)]
            return history.link_all(list(zip(names, paths, strict=True)), datatype)

        def time_command(command_line: str, folder: Path) -> Timing:
            command, *words = shlex.split(command_line)
            expanded = [sorted(map(str, folder.glob(word))) if "*" in word else [word] for word in words]
            fields = form_fields(history.galaxy, command)
            inputs = _form_values(command, [word for group in expanded for word in group], fields)
            for name, field in {field.path: field for field in fields if field.kind == "data"}.items():
                if name in inputs:
                    paths = tuple(folder / file for file in _as_list(inputs[name]))
                    inputs[name] = {"values": linked(paths, _datatype(field, paths[0]))}
            peak.unlink(missing_ok=True)
            start = time.perf_counter()
            history.run(f"cpgkit_{command}", inputs)
            return Timing(time.perf_counter() - start, int(peak.read_text()) / 1000)

        time_command("kde mosaic.tsv", TEST_DATA)  # the first job loads much of Galaxy
        yield lambda case, folder: time_command(case.command, folder)


def _form_values(command: str, words: list[str], fields: list[Field]) -> dict[str, Any]:
    parser = command_parser(command)
    parsed = vars(parser.parse_intermixed_args(words))
    options = [action for action in parser._actions if action.option_strings and action.dest in parsed]
    given = {
        action.option_strings[-1]: parsed[action.dest] for action in options if parsed[action.dest] != action.default
    }

    values: dict[str, Any] = {"figure_format": parsed["figure_format"]} if "figure_format" in parsed else {}
    for flag, (path, choice) in _CHOICES.items():
        if given.pop(flag, None):
            values[path] = [*values.get(path, []), choice] if path == "extra_outputs" else choice
    # A flag with one field fixes the form's branch; the others then take the field that this branch shows.
    for flag in sorted(given.keys() - _SET_BY_WRAPPER, key=lambda flag: sum(field.flag == flag for field in fields)):
        value = given[flag]
        if flag in ("--context", "--model") and isinstance(value, list):
            value = ",".join(value).split(",")
        shown = [field for field in fields if field.flag == flag and _fits(field, value, values)]
        if not shown:
            raise ValueError(f"The form of {command} has no field for {flag} {value}.")
        is_text = shown[0].kind == "text" or (shown[0].kind == "select" and not shown[0].definition["multiple"])
        values |= shown[0].shown_when | {shown[0].path: ",".join(map(str, _as_list(value))) if is_text else value}
        if flag == "--context" and shown[0].kind == "text":
            values["context"] = None
    if command in _POSITIONAL and (files := parsed[_POSITIONAL[command][0]]):
        values[_POSITIONAL[command][1]] = files
    if command == "dmp":
        values.setdefault("design|kind", "samples")
    if command == "calibrate" and not given.keys() & {"--calls", "--levels"}:
        values["measured|kind"] = "same"
    return values


def _fits(field: Field, value: object, values: dict[str, Any]) -> bool:
    shown = all(values.get(path, choice) == choice for path, choice in field.shown_when.items())
    return shown and (not field.choices or set(map(str, _as_list(value))) <= set(field.choices))


def _datatype(field: Field, path: Path) -> str:
    """One that the field takes as it is, so that Galaxy converts nothing. The tools go by the content."""
    accepted = field.definition["extensions"]
    if path.suffix == ".bw":
        return "bigwig"
    if "txt" in accepted and path.suffix != ".gz":
        return "txt"  # the quickest to add
    return next(datatype for datatype in accepted if datatype.endswith(".gz") == (path.suffix == ".gz"))


def _as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]
