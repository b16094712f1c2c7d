"""The help, and the slowest refusals at a limit."""

import gzip
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import CPGKIT, Case, Result, measure

CASES: list[Case] = []


def targets(folder: Path) -> Iterator[Result]:
    yield Result("cpgkit --help", measure(f"{CPGKIT} --help", folder, 7), target="0.2 s")
    (folder / "endless.gz").write_bytes(gzip.compress(b"A" * 10**7, 1) * 500)
    (folder / "many.bed").write_text("".join(f"chr1\t{start}\t{start + 9}\n" for start in range(60_000)))
    refusals = {
        "a line of 5 GB": "kde endless.gz --out-dir refused",
        "a matrix past the limit": "matrix --calls endless.gz --annotation many.bed --boundary start --flank 20000",
    }
    for what, command in refusals.items():
        capped = f"ulimit -d 1000000; ulimit -t 10; {CPGKIT} {command} 2>&1 | grep -q 'the limit of'"
        yield Result(f"Refusing {what}", measure(capped, folder), target="under 2 s")
