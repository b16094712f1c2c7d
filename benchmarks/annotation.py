"""Reading a mammal's annotation, against gffread, which must be on the PATH.

Ours is the whole of ``matrix`` at transcription starts, on so few calls that they take no time.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import CPGKIT, Case, Result, cached, side_by_side
from simulate.annotations import write_gencode_gtf, write_ncbi_gff3
from simulate.large import site_blocks, write_calls

LINES = 1_700_000
WRITERS = {"ncbi.gff3": write_ncbi_gff3, "gencode.gtf": write_gencode_gtf}


def targets(folder: Path) -> Iterator[Result]:
    cached(folder / "few.cov", lambda path: write_calls(path, site_blocks(20_000, 1, 1_000_000, 18)))
    for name, write in WRITERS.items():
        cached(folder / name, partial(write, lines=LINES))
        matrix = f"{CPGKIT} matrix --calls few.cov --annotation {name} --boundary tss --flank 20"
        ours, peer = side_by_side([matrix, f"gffread {name} --bed -o /dev/null"], folder, 11)
        yield Result(f"annotation, {LINES:,} lines, {name}", ours, "gffread", peer.seconds, "at least 2x, under 400 MB")


CASES: list[Case] = []  # the other tools' cases read annotations
