"""Reading a mammal's annotation, against gffread, which must be on the PATH."""

import shlex
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Case, Result, cached, measure
from simulate.annotations import write_gencode_gtf, write_ncbi_gff3

LINES = 1_700_000
WRITERS = {"ncbi.gff3": write_ncbi_gff3, "gencode.gtf": write_gencode_gtf}
#: Every table that a tool may ask for, with Polars on two cores, as the command sets it.
READ = (
    "import sys; from cpgkit.io.annotation import read_annotation; found = read_annotation(sys.argv[1], 2); "
    "found.transcripts, found.genes, found.exons, found.cds, found.cds_ends"
)


def targets(folder: Path) -> Iterator[Result]:
    for name, write in WRITERS.items():
        cached(folder / name, partial(write, lines=LINES))
        ours = measure(f"POLARS_MAX_THREADS=2 {sys.executable} -c {shlex.quote(READ)} {name}", folder)
        peer = measure(f"gffread {name} --bed -o /dev/null", folder)
        yield Result(f"annotation, {LINES:,} lines, {name}", ours, "gffread", peer.seconds, "at least 2x, under 400 MB")


CASES: list[Case] = []  # the other tools' cases read annotations
