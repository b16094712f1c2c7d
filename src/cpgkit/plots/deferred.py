"""A figure that is described without loading Matplotlib, so that a process that has loaded it meanwhile can draw it."""

from functools import partial
from importlib import import_module
from io import BytesIO
from typing import IO, TYPE_CHECKING

from cpgkit.core.standby import on_standby

if TYPE_CHECKING:
    from cpgkit.plots.drawing import Drawing, PaperFigure


class DeferredDrawing:
    """A function of a module in this package, and its arguments. They are pickled, and notes made there are lost."""

    def __init__(self, module: str, function: str, *arguments: object) -> None:
        self._module, self._function, self._arguments = module, function, arguments

    def here(self) -> "Drawing":
        drawing: Drawing = getattr(import_module(f"{__package__}.{self._module}"), self._function)(*self._arguments)
        return drawing

    def as_figure(self) -> "PaperFigure":
        return self.here().as_figure()

    def write(self, stream: IO[bytes], figure_format: str) -> None:
        stream.write(on_standby(partial(self._as_bytes, figure_format)))

    def _as_bytes(self, figure_format: str) -> bytes:
        buffer = BytesIO()
        self.here().write(buffer, figure_format)
        return buffer.getvalue()
