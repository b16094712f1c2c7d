"""Time the tools against their peers (targets), or by size and interface (sizes)."""

import argparse
import compileall
import shlex
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

import cpgkit
from benchmarks.timing import CPGKIT, Case, Result, Timing, measure

TOOLS = (
    "startup",
    "cpgoe",
    "kde",
    "mixtures",
    "matrix",
    "compare",
    "divergence",
    "gof",
    "dmp",
    "diff",
    "levels",
    "profile",
    "annotation",
    "bigwig",
)
SCALES = {"tiny": 0.01, "usual": 1, "ten times": 10}


def print_row(*cells: object) -> None:
    print("   " + ",".join(f'"{cell}"' if "," in str(cell) else str(cell) for cell in cells), flush=True)


def print_targets(results: Iterable[Result]) -> None:
    print_row("Job", "Seconds", "Peak MB", "Peer", "Its seconds", "Speed ratio", "Target")
    for result in results:
        ours, theirs = result.ours.seconds, result.peer_seconds
        compared = (f"{theirs:.2f}", f"{theirs / ours:.3g}") if theirs else ("", "")
        print_row(result.job, f"{ours:.2f}", f"{result.ours.megabytes:.0f}", result.peer, *compared, result.target)


def print_sizes(cases: list[Case], folder: Path, *, galaxy: bool) -> None:
    places = {folder / f"scale-{scale}": scale for scale in SCALES.values()}

    def print_timings(case: Case, interface: str, timings: list[Timing]) -> None:
        print_row(case.job, case.usual_size, interface, *(f"{t.seconds:.1f} ({t.megabytes:.0f})" for t in timings))

    print_row("Job", "Usual size", "Through", *(f"{size}: seconds (MB)" for size in SCALES))
    for case in cases:
        for place, scale in places.items():
            place.mkdir(exist_ok=True)
            case.prepare(place, scale)
        script = shlex.quote(f"import cpgkit; {case.api}")
        for interface, way in (("command", f"{CPGKIT} {case.command}"), ("API", f"{sys.executable} -c {script}")):
            print_timings(case, interface, [measure(way, place, 1) for place in places])
    if galaxy:  # only now, since even an idle server would slow the others
        with import_module("benchmarks.galaxy_jobs").galaxy_timer() as time_job:
            for case in cases:
                print_timings(case, "Galaxy", [time_job(case, place) for place in places])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=("targets", "sizes"), default="targets")
    parser.add_argument("--only", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--galaxy", action="store_true", help="also time each size as a Galaxy job")
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"), help="where the inputs are kept")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(Path(cpgkit.__file__).parent, quiet=1)  # as installing does
    modules = [import_module(f"benchmarks.{tool}") for tool in arguments.only]

    def results() -> Iterator[Result]:
        for module in modules:
            yield from module.targets(folder)

    if arguments.table == "targets":
        print_targets(results())
    else:
        print_sizes([case for module in modules for case in module.CASES], folder, galaxy=arguments.galaxy)


main()
