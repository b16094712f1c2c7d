"""``divergence`` against a plain pandas script, and on a plant's CHH sites."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import BASELINES, CPGKIT, Case, Result, cached, measure
from simulate.large import site_blocks, write_calls


def _write(folder: Path, names: list[str], sites: int, sequences: int, level: float = 0.6, **written: object) -> None:
    for seed, name in enumerate(names, sites):
        blocks = site_blocks(sites, sequences, 20 * sites // sequences, seed, level)
        cached(folder / name, lambda path: write_calls(path, blocks, **written))  # noqa: B023


def targets(folder: Path) -> Iterator[Result]:
    _write(folder, ["a10m.cov", "b10m.cov"], 10_000_000, 5)
    ours = measure(f"{CPGKIT} divergence --reference a10m.cov --sample b10m.cov -o divergence.tsv", folder)
    script = f"{sys.executable} '{BASELINES / 'divergence_baseline.py'}' a10m.cov b10m.cov divergence.tsv"
    peer = measure(script, folder, 1)
    yield Result("divergence, 10 million sites a side", ours, "divergence_baseline.py", peer.seconds, "at least 2x")

    _write(folder, ["a100m.txt", "b100m.txt"], 100_000_000, 12, 0.1, context="CHH")
    command = f"{CPGKIT} divergence --reference a100m.txt --sample b100m.txt --context CHH -o divergence.tsv"
    yield Result("divergence, 100 million CHH sites a side", measure(command, folder, 1), target="under 4 GB")

    (folder / "references").mkdir(exist_ok=True)
    _write(folder, [f"references/{number}.cov" for number in range(501)], 100_000, 5)
    command = f"ulimit -n 64; {CPGKIT} divergence --reference references/[1-9]*.cov --sample references/0.cov"
    yield Result("divergence, 500 references of 100,000 sites", measure(command, folder, 1), target="under 64 files")


def _gzipped(folder: Path, scale: float) -> None:
    _write(folder, ["ref.cov.gz", "sample.cov.gz"], int(1_500_000 * scale), 1)


def _scaffolds(folder: Path, scale: float) -> None:
    names = ["r1.report", "r2.report", "r3.report", "s.report"]
    _write(folder, names, int(1_000_000 * scale), int(10_000 * scale), 0.1, context="CHH", shuffled=True)


CASES = [
    Case(
        "divergence, gzip",
        "1.5 million sites a side",
        _gzipped,
        "divergence --reference ref.cov.gz --sample sample.cov.gz -o divergence.tsv",
        "cpgkit.divergence('ref.cov.gz', 'sample.cov.gz')",
    ),
    Case(
        "divergence --pool median, unsorted CHH",
        "4 files of 1 million, 10,000 scaffolds",
        _scaffolds,
        "divergence --reference r1.report r2.report r3.report --sample s.report "
        "--pool median --context CHH -o divergence.tsv",
        "cpgkit.divergence(['r1.report', 'r2.report', 'r3.report'], 's.report', cpgkit.DivergenceOptions('median'), "
        "reading=cpgkit.CallsOptions(context='CHH'))",
    ),
]
