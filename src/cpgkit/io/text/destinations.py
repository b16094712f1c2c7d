"""What an output's path stands for: a file that can be replaced, a device, or one of the process's open streams."""

import os
import re
from pathlib import Path
from typing import Literal, TypeAlias

from cpgkit.core.errors import UsageError

Destination: TypeAlias = str | os.PathLike[str]
Compression: TypeAlias = Literal["gz", "bz2", "xz"]

STANDARD_OUTPUT = 1

_COMPRESSIONS: dict[str, Compression] = {".gz": "gz", ".bz2": "bz2", ".xz": "xz"}
_OTHER_COMPRESSIONS = (".zst", ".zip", ".bgz", ".7z", ".lz4")
_DESCRIPTOR = re.compile(r"/(?:dev|proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d+)")
_MOST_LINKS = 40  # as in Linux


def descriptor_of(path: str) -> int | None:
    """The open stream that ``-``, /dev/stdout, /dev/fd/3 or a link to one of them names.

    Such a path may lead on to a file, which the shell has opened, perhaps to append to. It must not be replaced.
    """
    if path == "-":
        return STANDARD_OUTPUT
    place = Path(path)
    for _ in range(_MOST_LINKS):
        place = Path(os.path.realpath(place.parent), place.name)
        if (found := _DESCRIPTOR.fullmatch(str(place))) and found["process"] in (None, str(os.getpid())):
            return int(found["number"])
        if not os.path.islink(place):  # noqa: PTH114 (Path's own test raises on a name that is too long)
            break
        place = place.parent / place.readlink()
    return None


def identity(path: str | int) -> object:
    """Equal for two spellings of one file, links to it, or a stream that leads to it."""
    try:
        status = os.stat(path)  # noqa: PTH116 (Path takes no descriptor)
    except OSError:
        return path if isinstance(path, int) else os.path.realpath(path)
    return status.st_dev, status.st_ino


def compression_of(path: Destination) -> Compression | None:
    """The compression that the name promises."""
    extension = Path(path).suffix.lower()
    if extension in _OTHER_COMPRESSIONS:
        raise UsageError(f"the output {path} cannot be compressed as {extension}. End its name in .gz, .bz2 or .xz.")
    return _COMPRESSIONS.get(extension)
