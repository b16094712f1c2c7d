"""The options that put the samples of levels and profile into groups."""

import argparse

from cpgkit.cli.arguments import Parser
from cpgkit.io.text.names import read_names


def add_groups(parser: Parser, purpose: str) -> None:
    parser.add_argument(
        "--group", nargs="+", action="extend", metavar="LABEL", help=f"a label for each file of calls, {purpose}"
    )
    parser.add_argument("--groups-file", metavar="JSON", help="the same labels, as a JSON list")


def groups_from(arguments: argparse.Namespace) -> list[str] | None:
    return read_names(arguments.groups_file) if arguments.groups_file else arguments.group
