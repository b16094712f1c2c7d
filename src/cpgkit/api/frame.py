"""The result of a tool that makes one table: a pandas frame that also has the shape of every other result.

The command never loads this module, or pandas. It saves the plain result, whose table streams to its file.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from cpgkit.api.result import Result
from cpgkit.core.ledger import Ledger, current
from cpgkit.io.text.outputs import Destination

if TYPE_CHECKING:
    from cpgkit.plots.drawing import PaperFigure


class ResultFrame(pd.DataFrame):
    """A frame with ``save``, ``notes``, ``answer``, ``tables`` and ``figures``. Frames derived from it are plain."""

    _metadata = ["_rebuild", "_ledger"]  # noqa: RUF012
    _rebuild: Callable[[pd.DataFrame], Result]
    _ledger: Ledger

    @classmethod
    def of(cls, frame: pd.DataFrame, rebuild: Callable[[pd.DataFrame], Result], name: str | None) -> "ResultFrame":
        """``rebuild`` makes the plain result from the frame as it then is, so that changes in place are saved."""
        made: Any = cls(frame)
        made.attrs = frame.attrs | {"name": name}
        made._rebuild, made._ledger = rebuild, current()
        return made

    @property
    def answer(self) -> str:
        return self._result().answer

    @property
    def notes(self) -> pd.DataFrame:
        """What the run read, assumed and left out, and its warnings."""
        return self._result().notes

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return dict.fromkeys(list(self._result().products())[:1], self)

    @property
    def figures(self) -> Mapping[str, "PaperFigure"]:
        return {}

    def save(self, folder: Destination | None = ".", *, paths: Mapping[str, Destination | None] | None = None) -> None:
        """Write the table as the command does, and the notes."""
        self._result().save(folder, paths=paths)

    def _result(self) -> Result:
        return replace(self._rebuild(self), ledger=self._ledger)
