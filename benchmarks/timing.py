"""Time whole processes, and describe a comparison with a peer."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

CPGKIT = str(Path(sys.executable).with_name("cpgkit"))
BASELINES = Path(__file__).with_name("baselines")
#: Importing Polars sets this for the process, and what it starts would take that for the user's own choice.
_ALLOCATOR_SETTING = "_RJEM_MALLOC_CONF"


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Result:
    """One row of the table of targets."""

    job: str
    ours: Timing
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""


@dataclass(frozen=True)
class Case:
    """One row of the table of sizes. ``prepare(folder, scale)`` writes the inputs, for a scale of 0.01, 1 or 10."""

    job: str
    usual_size: str
    prepare: Callable[[Path, float], None]
    command: str  # the arguments of cpgkit, run in that folder
    api: str  # the same job as a Python statement, after ``import cpgkit``


def measure(command: str, folder: Path, repeats: int = 3) -> Timing:
    """The median wall time of a shell command, and the peak memory of its largest process."""
    return side_by_side([command], folder, repeats)[0]


def side_by_side(commands: Sequence[str], folder: Path, repeats: int) -> list[Timing]:
    """The same of several commands. They take turns, so that a machine whose speed drifts favours none."""
    rounds = [[_run_once(command, folder) for command in commands] for _ in range(repeats)]
    return [
        Timing(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))
        for runs in zip(*rounds, strict=True)
    ]


def _run_once(command: str, folder: Path) -> Timing:
    with tempfile.NamedTemporaryFile("r") as report:
        # GNU time, since a child of this large process would start with its memory counted.
        timed = ["env", "-u", _ALLOCATOR_SETTING, "/usr/bin/time", "-f", "%M", "-o", report.name, "sh", "-c", command]
        start = time.perf_counter()
        finished = subprocess.run(timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - start
        if finished.returncode:
            raise RuntimeError(f"{command} failed:\n{finished.stderr}")
        return Timing(seconds, int(report.read()) / 1000)


def cached(path: Path, write: Callable[[Path], object]) -> Path:
    """Large inputs are made once."""
    if not path.exists():
        draft = path.with_name(f"draft.{path.name}")
        write(draft)
        draft.rename(path)
    return path


def reference_data() -> Path:
    """The public files, which are not part of the project."""
    if "CPGKIT_REFERENCE" not in os.environ:
        sys.exit("Set CPGKIT_REFERENCE to the folder of public data: see docs/speed.rst.")
    return Path(os.environ["CPGKIT_REFERENCE"], "data").resolve()
