"""What a run read, assumed and left out.

Any layer may make a note. It goes to the ledger of the run in progress, which ends up on the run's result, and to the
logger ``cpgkit``. The log, the table of notes and Galaxy's text are all renderings of the same notes.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cpgkit.core.labels import capitalised

log = logging.getLogger("cpgkit")


class Note(NamedTuple):
    kind: Literal["read", "assumed", "left out", "warning"]
    source: str | None  # the file or sample
    number: int | None  # how many of what ``text`` names
    text: str

    def __str__(self) -> str:
        words = self.text if self.number is None else f"{self.number:,} {self.text}"
        if self.kind in ("read", "left out"):
            words = f"{self.kind} {words}"
        return f"{self.source}: {words}." if self.source else f"{capitalised(words)}."


@dataclass
class Ledger:
    notes: list[Note] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)  # the paths that were opened, which no output may replace
    logs: bool = True
    reword: Callable[[Note], Note] | None = None  # for Galaxy, which has other words for files and options
    wrote_stdout: bool = False  # whether a result went there, so that nothing else may

    @property
    def warnings(self) -> list[Note]:
        return [note for note in self.notes if note.kind == "warning"]

    def extend(self, notes: Iterable[Note], inputs: Iterable[str] = ()) -> None:
        self.inputs += inputs
        for note in map(self.reword, notes) if self.reword else notes:
            self.notes.append(note)
            if self.logs:
                log.log(logging.WARNING if note.kind == "warning" else logging.INFO, "%s", note)


_current: ContextVar[Ledger | None] = ContextVar("ledger", default=None)


def current() -> Ledger:
    """The ledger of the run in progress, or else a new one."""
    return _current.get() or Ledger()


@contextmanager
def recording(ledger: Ledger) -> Iterator[Ledger]:
    token = _current.set(ledger)
    try:
        yield ledger
    finally:
        _current.reset(token)


def opened(path: str) -> None:
    current().extend([], [path])


def read(source: str | None, number: int | None, what: str) -> None:
    """As in "a.cov: read 1,200 sites"."""
    current().extend([Note("read", source, None if number is None else int(number), what)])


def left_out(source: str | None, number: int, what: str) -> None:
    """As in "a.cov: left out 12 rows without reads". Nothing is noted of none."""
    if number:
        current().extend([Note("left out", source, int(number), what)])


def assumed(source: str | None, statement: str) -> None:
    """A choice that the run made by itself, or a value that it estimated and went on with."""
    current().extend([Note("assumed", source, None, statement)])


def warn(source: str | None, statement: str) -> None:
    """For a result that is right, but weaker than it looks. A wrong one is an error instead."""
    current().extend([Note("warning", source, None, statement)])
