"""The wrappers' requirements, in the forms that pip and conda read. Run as ``python -m harness.pins pip|conda``."""

import sys
from xml.etree import ElementTree

from harness.paths import TOOLS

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


if __name__ == "__main__":
    sys.stdout.write({"pip": pip_requirements, "conda": conda_environment}[sys.argv[1]]())
