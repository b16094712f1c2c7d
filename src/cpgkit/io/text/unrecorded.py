"""Results in a folder that has no record of them: version 0.1.0 kept none, and a copy may lack the hidden files."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path


def _figures(*names: str) -> dict[str, bytes]:
    return {f"{name}.{kind}": mark for name in names for kind, mark in (("pdf", b"%PDF"), ("png", b"\x89PNG"))}


#: Version 0.1.0's files, each with a piece of its first line.
_FILES = {
    "kde": {
        "methylation.tsv": b"\tpaper_call",
        "modes.tsv": b"\tposition\tmass",
        "classes.tsv": b"\tin_density",
        "mixtures.tsv": b"\tcomponents\tvariances",
        "mode_counts.tsv": b"\tSilverman",
        "modes_basic_stats.csv": b"\tNumber of modes",
        "modes_bootstrap.csv": b"\tNumber of modes (NM)",
        "outliers_cutoff.csv": b"\tprop.zero",
        "summary.csv": b"\tModes too close",
        "valleys.csv": b"\tValley\tPosition",
        **_figures("KDE", "outliers_hist", "overview"),
    },
    "calibrate": {"calibration.tsv": b"\tbest_cutoff", "genes.tsv": b"name\tratio\tlevel", **_figures("calibration")},
    "compare": {
        "profile.tsv": b"\tnaive\tpermuted",
        "summary.tsv": b"\tupstream\tdownstream\t",
        "sides.tsv": b"\tM\tR\tC\t",
        "cross_validation.tsv": b"\tvariance_explained",
        "regions.tsv": b"\tn_upstream",
        "conclusion.txt": b" ",
        **_figures("compare"),
    },
    "gof": {"gof.tsv": b"\tbestModel", "models.tsv": b"\tR.Cross.val", **_figures("gof")},
    "dmp": {
        "potential_dmps.tsv": b"\twprob",
        "dmps.tsv": b"\twprob",
        "summary.tsv": b"\tpotential_dmps",
        "cutpoint.tsv": b"\tyouden",
        "genes.tsv": b"\thyper\thypo",
        "dmps.bed": b":hyp",
        **_figures("roc"),
    },
}
_HEADER_BYTES = 4096


def unrecorded_files(folder: Path, recorded: Collection[str]) -> dict[str, list[str]]:
    """The files of each tool that has run here, but is not among the ``recorded``."""
    return {
        tool: [name for name, mark in files.items() if mark in _first_line(folder / name)]
        for tool, files in _FILES.items()
        if tool not in recorded and has_run_in(folder, tool)
    }


def has_run_in(folder: Path, tool: str) -> bool:
    tables = ((name, mark) for name, mark in _FILES.get(tool, {}).items() if name.endswith(".tsv"))
    return (folder / f"{tool}_notes.tsv").is_file() or any(mark in _first_line(folder / name) for name, mark in tables)


def _first_line(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.readline(_HEADER_BYTES)
    return b""
