"""The options of every command that reads per-cytosine calls."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from cpgkit.cli.arguments import Parser
from cpgkit.io.calls.options import CONTEXTS, FORMATS, LEVEL_UNITS, MODIFICATIONS, OTHER_FILES, CallsOptions


def add_calls_options(parser: Parser) -> None:
    option = partial(parser.add_option, CallsOptions)
    option("--genome", metavar="FASTA", help="gives contexts and strands, and checks the positions and the assembly")
    option("--context", choices=CONTEXTS, type=_any_case(CONTEXTS), help="which cytosines are used")
    option("--modification", choices=MODIFICATIONS, type=_any_case(MODIFICATIONS), help="where the file names them")
    option("--merge-strands", help="add up the two cytosines of each CpG or CHG")
    option(
        "--format",
        action=_AddFormat,
        metavar="[FILE=]NAME",
        help=f"for all files or for one, if not evident: {', '.join(FORMATS)}",
    )
    option("--level-unit", choices=LEVEL_UNITS, help="of levels without counts, if not evident")


class _AddFormat(argparse.Action):
    """Gathers each ``NAME`` and ``FILE=NAME`` into one mapping."""

    def __call__(self, parser: argparse.ArgumentParser, given: argparse.Namespace, text: Any, _: Any = None) -> None:
        file, _, name = text.rpartition("=")
        formats = given.format = given.format or {}
        if formats.setdefault(file or OTHER_FILES, name.lower()) != name.lower():
            parser.error("two formats are given for the same files. Give each file its own, as --format FILE=NAME")


def _any_case(choices: Iterable[str]) -> Callable[[str], str]:
    spellings = {choice.lower(): choice for choice in choices}
    return lambda text: spellings.get(text.lower().replace("cpg", "cg"), text)
