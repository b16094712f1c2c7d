"""``matrix`` on a whole-genome bigWig against computeMatrix, and the cost of ``--genome``.

pyBigWig and bigtools cut a track into sections of different sizes and kinds, which changes both tools' times.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import CPGKIT, Case, Result, cached, measure, side_by_side
from simulate.large import site_blocks, spread_genes, write_bed6, write_calls, write_fasta, write_levels

SEQUENCES, LENGTH = 25, 120_000_000
_sites = partial(site_blocks, 56_000_000, SEQUENCES, LENGTH, 6)


def _write_with_bigtools(path: Path) -> None:
    import pybigtools

    level = pl.col("c") / (pl.col("c") + pl.col("t"))
    blocks = (block.select("chrom", start=pl.col("pos") - 1, end="pos", level=level) for block in _sites())
    lengths = {f"seq{number}": LENGTH + 1 for number in range(1, SEQUENCES + 1)}
    pybigtools.open(str(path), "w").write(lengths, (row for block in blocks for row in block.iter_rows()))


def _write_regions(path: Path, count: int, sequences: int, length: int) -> None:
    write_bed6(path, spread_genes(count, sequences, length, 5, exons=1))


def targets(folder: Path) -> Iterator[Result]:
    command = f"{CPGKIT} matrix --annotation 56m.bed --boundary start --flank 200 -o matrix.tsv --calls"
    cached(folder / "56m.cov", lambda path: write_calls(path, _sites()))
    cached(folder / "56m.bed", lambda path: _write_regions(path, 20_000, SEQUENCES, LENGTH))
    cached(folder / "56m.bw", lambda path: write_levels(path, _sites(), SEQUENCES, LENGTH))
    cached(folder / "56m.bigtools.bw", _write_with_bigtools)
    for writer, track in (("pyBigWig", "56m.bw"), ("bigtools", "56m.bigtools.bw")):
        deeptools = f"computeMatrix reference-point -S {track} -R 56m.bed -a 200 -b 200 -bs 1 -p 2 -o matrix.gz"
        job = f"matrix, 56 million sites as {writer}'s bigWig"
        ours, peer = side_by_side([f"{command} {track}", deeptools], folder, 15)
        yield Result(job, ours, "computeMatrix", peer.seconds, "at least 2x")
    yield Result("matrix, those sites as text", measure(f"{command} 56m.cov", folder), target="under 1 GB")


def _cytosines(genome: Path, each: int) -> Iterator[pl.DataFrame]:
    """The first cytosines of each sequence, whatever their contexts."""
    import pysam

    random = np.random.default_rng(62)
    with pysam.FastxFile(str(genome)) as records:
        for record in records:
            bases = np.frombuffer(record.sequence[: 4 * each].encode(), np.uint8)
            positions = np.flatnonzero((bases == ord("C")) | (bases == ord("G")))[:each] + 1
            reads = {count: 1 + random.poisson(5, len(positions)) for count in "ct"}
            yield pl.DataFrame({"chrom": record.name, "pos": positions, **reads})


def _prepare_genome(folder: Path, scale: float) -> None:
    length, each = int(30_000_000 * scale), int(200_000 * scale)
    genome = cached(folder / "assembly.fa", lambda path: write_fasta(path, np.full(10, length), 62))
    cached(folder / "contexts.cov", lambda path: write_calls(path, _cytosines(genome, each)))
    cached(folder / "contexts.bed", lambda path: _write_regions(path, int(2000 * scale), 10, 2 * each))


CASES = [
    Case(
        "matrix --genome",
        "2 million sites of all contexts, 300 Mb",
        _prepare_genome,
        "matrix --calls contexts.cov --genome assembly.fa --annotation contexts.bed --boundary start -o matrix.tsv",
        "cpgkit.matrix('contexts.cov', 'contexts.bed', cpgkit.MatrixOptions('start'), "
        "reading=cpgkit.CallsOptions(genome='assembly.fa'))",
    )
]
