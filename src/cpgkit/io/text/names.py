"""Sample names: given, or taken from file names."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cpgkit.core.errors import DataError, UsageError

# Only known extensions go, since dots also occur in names such as "A.mellifera".
_EXTENSIONS = re.compile(
    r"(?<=.)(\.(gz|bgz|bz2|xz|zst|txt|tsv|csv|tab|tabular|dat|cpg|cpgoe|oe|fa|fna|fasta|cov|bed|bedgraph|bedmethyl"
    r"|cgmap|allc|bw|bigwig))+$",
    re.IGNORECASE,
)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def sample_names(paths: Sequence[str | os.PathLike[str]], given: Sequence[str] | None = None) -> list[str]:
    """One distinct name for each file. Tabs and line breaks become spaces, so that a name is always one cell."""
    if given and len(given) != len(paths):
        raise UsageError(f"there are {len(given)} sample name(s) for {len(paths)} file(s). Give one for each file.")
    raw = given or ["stdin" if path == "-" else _EXTENSIONS.sub("", Path(path).name) for path in paths]
    return distinct_names(raw)


def has_data_extension(text: str) -> bool:
    return _EXTENSIONS.search(text) is not None


def distinct_names(raw: Sequence[str]) -> list[str]:
    names = [_CONTROLS.sub(" ", name).strip() for name in raw]
    if not all(names):
        raise UsageError("a sample's name is empty. Give each sample a name.")
    for name, count in Counter(names).items():
        if count > 1:
            raise UsageError(f"{count} samples are named {name!r}. Rename the files, or give each its own --name.")
    return names


def read_names(path: str) -> list[str]:
    """A JSON list of names: how Galaxy hands over identifiers without a shell seeing them."""
    try:
        names = json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise DataError(f"cannot be read as a JSON list of names ({error}). Check the file.", path) from None
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise DataError('this is not a JSON list of names. Write it as ["first", "second"].', path)
    return names
