"""What a plot returns: one figure, or a panel for each of many samples; and how either reaches a file."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO, Any, Generic, Protocol, TypeVar

import matplotlib
from matplotlib.figure import Figure, FigureBase

from cpgkit.core import ledger
from cpgkit.core.parallel import Progress, process_map, silently
from cpgkit.plots.lettering import drop_ligatures
from cpgkit.plots.style import MAX_STACKED_SAMPLES, PAGE_WIDTH, PNG_DPI, settings_for

Item = TypeVar("Item")

# Without a date, the same input gives the same bytes.
_UNDATED: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}

# Each part of a PDF embeds its fonts again, which takes as long as two pages.
_FEWEST_PAGES_IN_A_PART = 13
_MOST_PARTS = 16


class Drawing(Protocol):
    def as_figure(self) -> "PaperFigure": ...

    def write(self, stream: IO[bytes], figure_format: str) -> None: ...


class PaperFigure(Figure):
    """A figure that keeps its style. Matplotlib looks up the settings for ticks and fonts only when it draws."""

    settings: Mapping[Any, Any] = {}
    panels: "Panels[Any] | None" = None  # where this is the stack of those

    def draw(self, renderer: Any) -> None:
        with matplotlib.rc_context(dict(self.settings)):
            super().draw(renderer)

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        with matplotlib.rc_context(dict(self.settings)):
            drop_ligatures(self)
            super().savefig(*arguments, **keywords)

    def as_figure(self) -> "PaperFigure":
        return self

    def write(self, stream: IO[bytes], figure_format: str) -> None:
        with _buffer_for(stream) as buffer:
            self.savefig(buffer, format=figure_format, dpi=PNG_DPI, metadata=_UNDATED.get(figure_format))

    def save_figure(self, path: Any) -> None:
        """Write it in the format that the path's extension says. A PDF of samples has a page for each."""
        from cpgkit.io.text.outputs import Outputs, figure_format_of

        with Outputs([path]) as outputs:
            (self.panels or self).write(outputs[path], figure_format_of(path))

    def _repr_png_(self) -> bytes:
        """Notebooks show it without pyplot."""
        image = BytesIO()
        self.write(image, "png")
        return image.getvalue()


@contextmanager
def new_figure(
    height: float, names: Sequence[str] = (), settings: Mapping[str, Any] | None = None, **keywords: Any
) -> Iterator[PaperFigure]:
    """A page-wide figure, to be filled inside the block. ``names`` is the users' text, which may need further fonts."""
    style: dict[Any, Any] = settings_for(names) | dict(settings or {})
    with matplotlib.rc_context(style):
        figure = PaperFigure((PAGE_WIDTH, height), **keywords)
        figure.settings = style
        yield figure


@dataclass(frozen=True)
class Panels(Generic[Item]):
    """The pages of a PDF, or a stack in any other format. ``reuse`` goes with ``style.reusable_axes``."""

    items: Sequence[Item]
    draw: Callable[[FigureBase, Item], None]
    height: float
    names: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    reuse: bool = False
    progress: Progress = silently
    threads: int | None = None

    def as_figure(self) -> PaperFigure:
        items = self.items[:MAX_STACKED_SAMPLES]
        with new_figure(self.height * len(items), self.names, self.settings) as figure:
            for panel, item in zip(figure.subfigures(len(items), 1, squeeze=False).flat, items, strict=True):
                self.draw(panel, item)
        figure.panels = self
        return figure

    def write(self, stream: IO[bytes], figure_format: str) -> None:
        if figure_format == "pdf":
            self._write_pages(stream)
            return
        if len(self.items) > MAX_STACKED_SAMPLES:
            shown = f"the first {MAX_STACKED_SAMPLES} of {len(self.items)} samples"
            ledger.warn(None, f"the {figure_format.upper()} shows {shown}. A PDF has them all")
        self.as_figure().write(stream, figure_format)

    def _write_pages(self, stream: IO[bytes]) -> None:
        """Many pages are drawn as several PDFs, side by side, and joined. The parts do not depend on the threads."""
        size = max(_FEWEST_PAGES_IN_A_PART, math.ceil(len(self.items) / _MOST_PARTS))
        parts = [self.items[start : start + size] for start in range(0, len(self.items), size)]
        if len(parts) <= 1:
            stream.write(self._pdf(self.items))
            return
        from pypdf import PdfWriter

        joined = PdfWriter()
        for part in self.progress(process_map(self._pdf, parts, self.threads), len(parts)):
            joined.append(BytesIO(part), import_outline=False)
        with _buffer_for(stream) as buffer:
            joined.write(buffer)

    def _pdf(self, items: Sequence[Item]) -> bytes:
        from matplotlib.backends.backend_pdf import PdfPages

        buffer = BytesIO()
        with (
            new_figure(self.height, self.names, self.settings) as first,
            PdfPages(buffer, metadata=_UNDATED["pdf"]) as pages,
        ):
            for item in items:
                figure = first if self.reuse else PaperFigure((PAGE_WIDTH, self.height))
                self.draw(figure, item)
                pages.savefig(figure)
        return buffer.getvalue()


@contextmanager
def _buffer_for(stream: IO[bytes]) -> Iterator[BytesIO]:
    """Matplotlib would answer a full disk with errors of its own, so it writes to memory."""
    buffer = BytesIO()
    yield buffer
    stream.write(buffer.getbuffer())
