"""The options of every command that reads per-cytosine calls."""

from collections.abc import Callable, Iterable
from functools import partial

from cpgkit.cli.arguments import Parser
from cpgkit.io.calls.options import CONTEXTS, FORMATS, MODIFICATIONS, CallsOptions


def add_calls_options(parser: Parser) -> None:
    option = partial(parser.add_option, CallsOptions)
    option("--context", choices=CONTEXTS, type=_any_case(CONTEXTS), help="where the file names contexts")
    option("--modification", choices=MODIFICATIONS, type=_any_case(MODIFICATIONS), help="where the file names them")
    option("--merge-strands", help="add up the two cytosines of each CpG or CHG")
    option("--format", choices=FORMATS, type=str.lower, metavar="NAME", help=f"if not evident: {', '.join(FORMATS)}")


def _any_case(choices: Iterable[str]) -> Callable[[str], str]:
    spellings = {choice.lower(): choice for choice in choices}
    return lambda text: spellings.get(text.lower().replace("cpg", "cg"), text)
