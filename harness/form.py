"""A tool's form as a flat list of fields, and the command line's parser for the same tool."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from bioblend.galaxy import GalaxyInstance

from cpgkit.cli.arguments import Parser


@dataclass(frozen=True)
class Field:
    path: str  # as the API and the tests name it, such as advanced|seed
    shown_when: dict[str, str]  # the choices that reveal it
    definition: dict[str, Any]

    @property
    def flag(self) -> str | None:
        return self.definition["argument"]

    @property
    def kind(self) -> str:
        return self.definition["type"]

    @property
    def choices(self) -> list[str]:
        return [value for _, value, _ in self.definition["options"]] if self.kind == "select" else []


def form_fields(galaxy: GalaxyInstance, command: str) -> list[Field]:
    return list(_flatten(galaxy.tools.show_tool(f"cpgkit_{command}", io_details=True)["inputs"], "", {}))


def command_parser(command: str) -> Parser:
    parser = Parser(prog=command)
    import_module(f"cpgkit.cli.{command}").configure(parser)
    parser.add_standard_options()
    return parser


def _flatten(inputs: list[dict[str, Any]], prefix: str, shown_when: dict[str, str]) -> Iterator[Field]:
    for entry in inputs:
        path = prefix + entry["name"]
        if entry["type"] == "section":
            yield from _flatten(entry["inputs"], f"{path}|", shown_when)
        elif entry["type"] == "repeat":
            yield from _flatten(entry["inputs"], f"{path}_0|", shown_when)
        elif entry["type"] == "conditional":
            selector = Field(f"{path}|{entry['test_param']['name']}", shown_when, entry["test_param"])
            yield selector
            for case in entry["cases"]:
                yield from _flatten(case["inputs"], f"{path}|", shown_when | {selector.path: case["value"]})
        else:
            yield Field(path, shown_when, entry)
