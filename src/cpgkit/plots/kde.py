"""kde's figures, by name. Matplotlib is loaded only when one is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from typing import IO, TYPE_CHECKING

from cpgkit.core.parallel import Progress, silently
from cpgkit.oe.kde import Analysis
from cpgkit.oe.options import KdeOptions

if TYPE_CHECKING:
    from cpgkit.core.standby import Standby
    from cpgkit.plots.drawing import Drawing, PaperFigure


@dataclass(frozen=True)
class KdeDrawing:
    name: str
    analyses: Sequence[Analysis]
    options: KdeOptions
    progress: Progress = silently
    threads: int | None = None
    standby: "Standby | None" = None

    def as_figure(self) -> "PaperFigure":
        return self._drawing().as_figure()

    def write(self, stream: IO[bytes], figure_format: str) -> None:
        if self.standby is None:
            self._drawing().write(stream, figure_format)
        else:
            stream.write(self.standby.call(partial(replace(self, standby=None)._as_bytes, figure_format)))

    def _as_bytes(self, figure_format: str) -> bytes:
        buffer = BytesIO()
        self.write(buffer, figure_format)
        return buffer.getvalue()

    def _drawing(self) -> "Drawing":
        from cpgkit.plots import cleaning, density, overview

        if self.name == "density":
            return density.density_panels(self.analyses, self.options, self.progress, self.threads)
        if self.name == "cleaning":
            return cleaning.cleaning_panels(self.analyses, self.progress, self.threads)
        return overview.overview_figure(self.analyses, self.options)
