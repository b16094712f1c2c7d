"""What follows from the wrappers' requirements. Run as ``python -m harness.pins pip|conda|hash|fonts``."""

import copy
import hashlib
import sys
from pathlib import Path
from xml.etree import ElementTree

from harness.paths import SCRIPTS, TOOLS

# Conda's names that differ on PyPI. None marks what pip cannot install.
_PYPI_NAMES = {"matplotlib-base": "matplotlib", "python-isal": "isal", "python": None, "font-ttf-noto-cjk": None}


def conda_pins() -> dict[str, str]:
    requirements = ElementTree.parse(TOOLS / "macros.xml").iter("requirement")
    return {str(requirement.text): requirement.attrib["version"] for requirement in requirements}


def pip_pins() -> dict[str, str]:
    return {pypi: version for name, version in conda_pins().items() if (pypi := _PYPI_NAMES.get(name, name))}


def pip_requirements() -> str:
    return "".join(f"{name}=={version}\n" for name, version in pip_pins().items())


def conda_environment() -> str:
    packages = "".join(f"  - {name}={version}\n" for name, version in conda_pins().items())
    return (
        "# Written by `make lock` from tools/macros.xml.\n"
        f"name: cpgkit\nchannels:\n  - conda-forge\n  - bioconda\ndependencies:\n{packages}"
    )


def conda_hash() -> str:
    """The name that Galaxy's conda resolver gives the merged environment."""
    names = "".join(f"__{name}@{version}" for name, version in conda_pins().items())
    return f"mulled-v1-{hashlib.sha256(names.encode()).hexdigest()}\n"


def write_font_list(folder: Path) -> Path:
    """Matplotlib's cache of fonts, with only those that it ships. Their paths are relative, so it holds anywhere."""
    from matplotlib import font_manager, get_data_path

    manager = copy.copy(font_manager.fontManager)
    own = [font for font in manager.ttflist if Path(font.fname).is_relative_to(get_data_path())]
    manager.ttflist, manager.afmlist = sorted(own, key=lambda font: (font.fname, font.name)), []
    for earlier in folder.glob("fontlist-*.json"):
        earlier.unlink()
    path = folder / f"fontlist-v{manager.__version__}.json"
    font_manager.json_dump(manager, path)
    return path


if __name__ == "__main__":
    if sys.argv[1] == "fonts":
        write_font_list(SCRIPTS)
    else:
        sys.stdout.write({"pip": pip_requirements, "conda": conda_environment, "hash": conda_hash}[sys.argv[1]]())
