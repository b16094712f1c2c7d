"""Results that have a figure."""

from abc import ABC, abstractmethod
from typing import IO

from cpgkit.io.text.outputs import Destination, Outputs, figure_format_of


class Drawable(ABC):
    @abstractmethod
    def draw(self, stream: IO[bytes], figure_format: str) -> None:
        """Write the figure as ``pdf`` or ``png``. Only this loads Matplotlib."""

    def save_figure(self, path: Destination) -> None:
        """As PNG if the path ends in .png, and otherwise as PDF."""
        with Outputs([path]) as outputs:
            self.draw(outputs[path], figure_format_of(path))
