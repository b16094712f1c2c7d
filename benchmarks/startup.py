"""The help, and the slowest refusals at a limit."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import CPGKIT, Case, Result, measure
from simulate.matrices import save, simulate_matrix

CASES: list[Case] = []


def _write_huge_matrix(path: Path) -> None:
    header, _, rows = save(simulate_matrix(1, 5000, 200)[0], path).read_bytes().partition(b"\n")
    path.write_bytes(gzip.compress(header + b"\n") + gzip.compress(rows) * 1500)


def targets(folder: Path) -> Iterator[Result]:
    yield Result("cpgkit --help", measure(f"{CPGKIT} --help", folder, 7), target="0.2 s")
    (folder / "endless.gz").write_bytes(gzip.compress(b"A" * 10**7, 1) * 500)
    (folder / "many.bed").write_text("".join(f"chr1\t{start}\t{start + 9}\n" for start in range(60_000)))
    _write_huge_matrix(folder / "huge.gz")
    refusals = {
        "a line of 5 GB": "kde endless.gz --out-dir refused",
        "a matrix past the limit": "matrix --calls endless.gz --annotation many.bed --boundary start --flank 20000",
        "a gzipped matrix of 3 billion cells": "compare huge.gz --out-dir refused",
    }
    for what, command in refusals.items():
        capped = f"ulimit -d 1000000; ulimit -t 10; {CPGKIT} {command} 2>&1 | grep -q 'the limit of'"
        yield Result(f"Refusing {what}", measure(capped, folder), target="under 2 s")
