"""Users' text in figures. Matplotlib's own font lacks some scripts, such as Chinese."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from cpgkit.core.labels import distinct_labels, shortened

MAIN_FONT = "DejaVu Sans"


def font_families(names: Iterable[str]) -> list[str]:
    """The main font, then installed fonts for the letters that it lacks."""
    families = {_family_with(letter) for letter in set("".join(names))}
    return [MAIN_FONT, *sorted(family for family in families - {MAIN_FONT} if family)]


def legible(name: str, most: int = 60) -> str:
    """A name fit to draw: shortened in its middle, and with code points for letters that no font here has."""
    name = "".join(letter if _family_with(letter) else f"[U+{ord(letter):04X}]" for letter in name)
    return shortened(name, most)


def legible_names(names: Sequence[str], most: int = 60) -> list[str]:
    """The same for samples that are shown together, which keep the part of their names that differs."""
    return [legible(label, most) for label in distinct_labels(names, most)]


def drop_ligatures(figure: Figure) -> None:
    """For an "ff" or "fi", a PDF would embed its font a second time, which is a tenth of a small job."""
    for text in figure.findobj(Text):
        text.set_fontfeatures(["-liga"])


@cache
def _family_with(letter: str) -> str | None:
    if letter.isascii() or ord(letter) in _letters(MAIN_FONT):
        return MAIN_FONT
    return next((family for family in _installed_families() if ord(letter) in _letters(family)), None)


@cache
def _installed_families() -> list[str]:
    """Matplotlib's own list may be stale or, in Galaxy, hold only the fonts that it ships."""
    manager = font_manager.fontManager
    for path in sorted(set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}):
        with suppress(OSError, RuntimeError):  # a font that FreeType cannot read
            manager.addfont(path)
    upright = {font.name for font in manager.ttflist if font.style == "normal"}
    # Last Resort has a placeholder for every letter, and emoji fonts hold bitmaps.
    return sorted(family for family in upright if "Last Resort" not in family and "Emoji" not in family)


@cache
def _letters(family: str) -> frozenset[int]:
    path = font_manager.findfont(font_manager.FontProperties(family=[family]))
    return frozenset(font_manager.get_font(path).get_charmap())
