"""The two expected kinds of failure. Each message gives the cause, then the remedy."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice


class DataError(Exception):
    """An input cannot be used. The command exits with status 1."""

    def __init__(self, cause: str, source: object = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.source = source
        self.line = line

    def __str__(self) -> str:
        if self.source is None:
            return self.cause
        line = "" if self.line is None else f", line {self.line}"
        return f"{self.source}{line}: {self.cause}"


class UsageError(ValueError):
    """The options are wrong, whatever the data. The command exits with status 2."""


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Name the file or sample in errors from an analysis, which sees only arrays."""
    try:
        yield
    except DataError as error:
        if error.source is None:
            error.source = source
        raise


def require_range(option: str, value: float, low: float, high: float = float("inf")) -> None:
    if not low <= value <= high or value == float("inf"):
        allowed = f"at least {low:,}" if high == float("inf") else f"between {low:,} and {high:,}"
        raise UsageError(f"{option} must be {allowed}, not {value:,}.")


def require_choice(option: str, value: object, choices: Collection[object]) -> None:
    if value not in choices:
        raise UsageError(f"{option} must be one of {', '.join(map(str, choices))}, not {value!r}.")


def examples(items: Iterable[object], most: int = 3) -> str:
    """The first few items, quoted and shortened, for a message."""
    shown = [repr(text if len(text) <= 60 else text[:57] + "...") for text in map(str, islice(items, most + 1))]
    return ", ".join([*shown[:most], "..."] if len(shown) > most else shown)
