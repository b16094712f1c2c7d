"""The look that all figures share, and how they reach a file."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import IO, Any, TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from cpgkit.core.parallel import Progress, silently
from cpgkit.plots.lettering import font_families

log = logging.getLogger(__name__)
# Its notes about font caches and substitutes would bury the tools' own messages.
logging.getLogger("matplotlib").setLevel(logging.ERROR)

Item = TypeVar("Item")

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, RED, ORANGE, GREEN, PURPLE, SKY = "#0072B2", "#D55E00", "#E69F00", "#009E73", "#CC79A7", "#56B4E9"
GREY, LIGHT_GREY = "#666666", "#D4D4D4"

PAGE_WIDTH = 7.2  # inches: two journal columns
PNG_DPI = 200
MAX_PNG_SAMPLES = 12

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a sample's name is text
    "text.usetex": False,
    "pdf.fonttype": 42,  # journals ask for TrueType
}


@contextmanager
def figure_style(names: Sequence[str] = ()) -> Iterator[None]:
    """Draw and save inside this. ``names`` is the users' text that will be shown, which may need further fonts."""
    with matplotlib.rc_context({**_STYLE, "font.family": font_families(names)}):
        yield


def save_figure(figure: Figure, stream: IO[bytes], figure_format: str) -> None:
    undated = {"CreationDate": None} if figure_format == "pdf" else None  # the same input gives the same bytes
    with _buffer_for(stream) as buffer:
        figure.savefig(buffer, format=figure_format, dpi=PNG_DPI, metadata=undated)


def reusable_axes(figure: FigureBase, boxes: Sequence[tuple[float, float, float, float]]) -> list[Axes]:
    """Empty axes in these boxes. Making axes is half of a page's cost, so the last page's are wiped and used again."""
    for text in list(figure.texts):
        text.remove()
    panels = [child for child in figure.get_children() if isinstance(child, Axes)]
    for axes in panels:
        for artist in (*axes.lines, *axes.patches, *axes.texts):
            artist.remove()
    if not panels:
        for box in boxes:
            panels.append(axes := figure.add_axes(box, autoscale_on=False))
            axes.locator_params(nbins=round(4 + 6 * box[2]), steps=[1, 2, 5, 10])
            axes.xaxis.set_label_coords(0.5, -0.085 / box[3] * (1.15 if len(boxes) > 1 else 1))
    return panels


def save_panels(
    items: Sequence[Item],
    draw: Callable[[FigureBase, Item], None],
    height: float,
    stream: IO[bytes],
    figure_format: str,
    *,
    reuse: bool = False,
    progress: Progress = silently,
) -> None:
    """A panel for each sample: the pages of a PDF, or a stack in a PNG. ``reuse`` goes with ``reusable_axes``."""
    if figure_format == "pdf":
        from matplotlib.backends.backend_pdf import PdfPages

        with _buffer_for(stream) as buffer, PdfPages(buffer, metadata={"CreationDate": None}) as pages:
            figure = Figure((PAGE_WIDTH, height))
            for item in progress(items, len(items)):
                figure = figure if reuse else Figure((PAGE_WIDTH, height))
                draw(figure, item)
                pages.savefig(figure)
        return
    if len(items) > MAX_PNG_SAMPLES:
        log.warning("The PNG shows the first %d of %d samples. A PDF has them all.", MAX_PNG_SAMPLES, len(items))
    items = items[:MAX_PNG_SAMPLES]
    figure = Figure((PAGE_WIDTH, height * len(items)))
    for panel, item in zip(figure.subfigures(len(items), 1, squeeze=False).flat, items, strict=True):
        draw(panel, item)
    save_figure(figure, stream, figure_format)


@contextmanager
def _buffer_for(stream: IO[bytes]) -> Iterator[BytesIO]:
    """Matplotlib would answer a full disk with errors of its own, so it writes to memory."""
    buffer = BytesIO()
    yield buffer
    stream.write(buffer.getbuffer())
