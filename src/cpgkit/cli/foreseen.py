"""The files that a command is going to write, so that one in their way stops it before the work and not after."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from cpgkit.io.text.folder import ResultFolder
from cpgkit.io.text.outputs import require_writable

#: Each file, with an option that it depends on. Those whose path or existence is settled later are checked on saving.
FILES: dict[str, dict[str, str | None]] = {
    "kde": {"classes.tsv": "classes", "mixtures.tsv": "mode_counts", "mode_counts.tsv": "mode_counts"},
    "calibrate": {"calibration.tsv": None, "genes.tsv": None},
    "matrix": {},
    "compare": {"summary.tsv": None, "profile.tsv": None, "conclusion.txt": None, "regions.tsv": "matrix"},
    "gof": {"gof.tsv": None, "models.tsv": None},
    "dmp": {"dmps.tsv": None, "dmps.bed": None, "summary.tsv": None, "genes.tsv": "annotation"},
    "diff": {
        "sites.tsv": None,
        "regions.tsv": None,
        "regions.bed": None,
        "samples.tsv": None,
        "genes.tsv": "annotation",
    },
    "levels": {"samples.tsv": None, "windows.tsv": None, "features.tsv": "annotation", "gene_levels.tsv": "annotation"},
    "profile": {"profile.tsv": None},
}


def require_free_folder(command: str, arguments: Namespace) -> None:
    if "out_dir" not in arguments:
        return
    names = [name for name, option in FILES[command].items() if option is None or getattr(arguments, option)]
    require_writable([Path(arguments.out_dir, name) for name in names], _words(arguments))
    ResultFolder(arguments.out_dir, command).require_free(names)


def _words(arguments: Namespace) -> Iterator[str]:
    """Among them are all the inputs."""
    for value in vars(arguments).values():
        yield from (word for word in (value if isinstance(value, list) else [value]) if isinstance(word, str))
