"""``matrix`` against deepTools 4's computeMatrix, which must be on the PATH; and ``calibrate``, which has no peer."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pybigtools

from benchmarks.timing import CPGKIT, Case, Result, cached, measure
from simulate.genomes import gff3_text
from simulate.large import site_blocks, spread_genes, write_calls
from simulate.sequences import write_text


def _boundaries(path: Path, sequences: int, length: int) -> None:
    genes = spread_genes(20_000, sequences, length, 5, exons=1)
    write_text(path, "".join(f"{g.chrom}\t{g.start}\t{g.end}\t{g.name}\t0\t{g.strand}\n" for g in genes))


def _bigwig(path: Path) -> None:
    sites = pl.concat(site_blocks(2_000_000, 5, 20_000_000, 5))
    rows = sites.select("chrom", start=pl.col("pos") - 1, end="pos", level=pl.col("c") / (pl.col("c") + pl.col("t")))
    pybigtools.open(str(path), "w").write({f"seq{number}": 20_000_001 for number in range(1, 6)}, rows.iter_rows())


def targets(folder: Path) -> Iterator[Result]:
    cached(folder / "2m.cov", lambda path: write_calls(path, site_blocks(2_000_000, 5, 20_000_000, 5)))
    cached(folder / "2m.bw", _bigwig)
    cached(folder / "2m.bed", lambda path: _boundaries(path, 5, 20_000_000))
    command = f"{CPGKIT} matrix --calls {{0}}.cov --annotation {{0}}.bed --boundary start --flank 200 -o matrix.tsv"
    ours = measure(command.format("2m"), folder)
    peer = measure("computeMatrix reference-point -S 2m.bw -R 2m.bed -a 200 -b 200 -bs 1 -p 2 -o matrix.gz", folder)
    yield Result("matrix, 2 million sites, 20,000 boundaries", ours, "computeMatrix", peer.seconds, "at least 2x")

    cached(folder / "56m.cov", lambda path: write_calls(path, site_blocks(56_000_000, 25, 120_000_000, 6)))
    cached(folder / "56m.bed", lambda path: _boundaries(path, 25, 120_000_000))
    yield Result("matrix, 56 million sites", measure(command.format("56m"), folder, 1), target="under 1 GB")


def _methylome(name: str, calls: str, sequences: int, bases: float, **written: object):
    def prepare(folder: Path, scale: float) -> None:
        count = max(int(sequences * scale), 1) if sequences > 1 else 1
        length = int(bases * scale / count)
        sites = site_blocks(int(2_000_000 * scale), count, length, 61)
        cached(folder / calls, lambda path: write_calls(path, sites, **written))
        genes = spread_genes(int(7000 * scale), count, length, 61, exons=4)
        cached(folder / f"{name}.gff3", lambda path: write_text(path, gff3_text(genes)))
        ratios = np.random.default_rng(61).uniform(0.2, 1.4, len(genes))
        rows = (f"{gene.name}\t{ratio}\n" for gene, ratio in zip(genes, ratios, strict=True))
        cached(folder / f"{name}.ratios", lambda path: write_text(path, "".join(rows)))

    return prepare


_ANIMAL = _methylome("animal", "animal.cov.gz", 1, 300e6)

CASES = [
    Case(
        "matrix, gzip, one chromosome",
        "2 million sites, 120,000 GFF3 lines",
        _ANIMAL,
        "matrix --calls animal.cov.gz --annotation animal.gff3 -o matrix.tsv",
        "cpgkit.matrix('animal.cov.gz', 'animal.gff3')",
    ),
    Case(
        "matrix, unsorted CHH, bins",
        "2 million sites, 10,000 scaffolds",
        _methylome("plant", "plant.report", 10_000, 40e6, context="CHH", shuffled=True),
        "matrix --calls plant.report --annotation plant.gff3 --context CHH "
        "--boundary tss --flank 2000 --bin-size 20 -o matrix.tsv",
        "cpgkit.matrix('plant.report', 'plant.gff3', cpgkit.MatrixOptions('tss', 2000, 20), "
        "reading=cpgkit.CallsOptions(context='CHH'))",
    ),
    Case(
        "calibrate --calls",
        "7,000 genes, 2 million sites",
        _ANIMAL,
        "calibrate animal.ratios --calls animal.cov.gz --annotation animal.gff3 --threshold 0.6 --out-dir out",
        "cpgkit.calibrate('animal.ratios', cpgkit.CalibrateOptions(threshold=0.6), calls='animal.cov.gz', "
        "annotation='animal.gff3').summary",
    ),
]
