"""What the commands' parsers share. Defaults come from the options classes, so each is written once."""

import argparse
import dataclasses
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NoReturn, TypeVar

from cpgkit import __version__
from cpgkit.core.errors import UsageError
from cpgkit.core.parallel import default_threads
from cpgkit.io.text.names import read_names, sample_names

Options = TypeVar("Options")
Item = TypeVar("Item")

MAX_THREADS = 256


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(
            add_help=False, allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **settings
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See '{self.prog} --help'.")

    def add_option(self, options: type, *flags: str, help: str, **settings: Any) -> None:
        """Add the field of ``options`` that the last flag, or ``dest``, names. A default of None needs ``type``."""
        field = settings.setdefault("dest", flags[-1].removeprefix("--").replace("-", "_"))
        default = getattr(options, field)
        if isinstance(default, bool):
            settings["action"] = "store_false" if default else "store_true"
        elif isinstance(default, tuple):
            help += f" (default: {' '.join(map(str, default))})"
        elif default is not None:
            settings.setdefault("type", type(default))
            help += " (default: %(default)s)"
        if "action" not in settings and "choices" not in settings:
            settings.setdefault("metavar", {int: "N", float: "X"}.get(settings.get("type", str), "NAME"))
        self.add_argument(*flags, default=default, help=help, **settings)

    def add_names(self, help: str = "a sample's name, once for each file (default: the file's)") -> None:
        self.add_argument("--name", action="append", help=help)
        self.add_argument("--names-file", metavar="JSON", help="the same names, as a JSON list")

    def add_files(self, flag: str, *, help: str, required: bool = False) -> None:
        """Files after one flag, or after a flag each."""
        self.add_argument(flag, nargs="+", action="extend", default=[], required=required, metavar="FILE", help=help)

    def add_output(self) -> None:
        self.add_argument("-o", "--output", default="-", metavar="FILE", help="(default: standard output)")
        self.add_argument("--notes", metavar="FILE", help="also write what was read, assumed and left out, as a table")

    def add_out_dir(self) -> None:
        self.add_argument("--out-dir", default=".", metavar="DIR", help="where the results go (default: here)")

    def add_figure_format(self) -> None:
        self.add_argument(
            "--figure-format", choices=("pdf", "png", "svg"), default="pdf", help="(default: %(default)s)"
        )

    def add_standard_options(self) -> None:
        self.add_argument(
            "--threads", type=_threads, default=default_threads(), metavar="N", help="cores (default: %(default)s)"
        )
        self.add_argument("--version", action="version", version=__version__)
        self.add_argument("--help", action="help", help="show this help")
        with suppress(argparse.ArgumentError):  # in cpgoe, -h asks for a header line
            self.add_argument("-h", action="help", help=argparse.SUPPRESS)


def options_from(arguments: argparse.Namespace, options: type[Options]) -> Options:
    values = {field.name: getattr(arguments, field.name) for field in dataclasses.fields(options)}  # type: ignore[arg-type]
    return options(**{name: tuple(value) if isinstance(value, list) else value for name, value in values.items()})


def given_names(arguments: argparse.Namespace) -> list[str] | None:
    """The names that the user gave, for a parser with ``add_names``."""
    return read_names(arguments.names_file) if arguments.names_file else arguments.name


def names_from(arguments: argparse.Namespace, paths: Sequence[str]) -> list[str]:
    """Those, or else the files' names."""
    return sample_names(paths, given_names(arguments))


def progress(items: Iterable[Item], total: int) -> Iterable[Item]:
    """Show a bar over several samples, on a terminal only."""
    if total < 2 or not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit="sample", leave=False)


def _threads(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= MAX_THREADS:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {MAX_THREADS}")
    return int(text)
