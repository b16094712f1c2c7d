"""``matrix`` against deepTools 4's computeMatrix, which must be on the PATH; and ``calibrate``, which has no peer."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import CPGKIT, Case, Result, cached, measure
from simulate.genomes import gff3_text
from simulate.large import site_blocks, spread_genes, write_bed6, write_calls, write_levels
from simulate.sequences import write_text


def targets(folder: Path) -> Iterator[Result]:
    sequences, length = 5, 20_000_000
    sites = partial(site_blocks, 2_000_000, sequences, length, 5)
    cached(folder / "2m.cov", lambda path: write_calls(path, sites()))
    cached(folder / "2m.bw", lambda path: write_levels(path, sites(), sequences, length))
    cached(folder / "2m.bed", lambda path: write_bed6(path, spread_genes(20_000, sequences, length, 5, exons=1)))
    ours = f"{CPGKIT} matrix --annotation 2m.bed --boundary start --flank 200 -o matrix.tsv --calls"
    peer = measure("computeMatrix reference-point -S 2m.bw -R 2m.bed -a 200 -b 200 -bs 1 -p 2 -o matrix.gz", folder)
    jobs = {"2m.cov": "matrix, 2 million sites, 20,000 boundaries", "2m.bw": "matrix, those sites as a bigWig"}
    for calls, job in jobs.items():
        yield Result(job, measure(f"{ours} {calls}", folder), "computeMatrix", peer.seconds, "at least 2x")


def _methylome(name: str, calls: str, sequences: int, bases: float, **written: object):
    def prepare(folder: Path, scale: float) -> None:
        count = max(int(sequences * scale), 1) if sequences > 1 else 1
        length = int(bases * scale / count)
        sites = site_blocks(int(2_000_000 * scale), count, length, 61)
        if calls.endswith(".bw"):
            cached(folder / calls, lambda path: write_levels(path, sites, count, length))
        else:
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
        "matrix --separate",
        "2 samples of 2 million sites",
        _ANIMAL,
        "matrix --calls animal.cov.gz animal.cov.gz --name a --name b "
        "--annotation animal.gff3 --separate --out-dir out",
        "cpgkit.matrix(dict.fromkeys('ab', 'animal.cov.gz'), 'animal.gff3', separate=True).tables",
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
        "matrix, bigWig",
        "2 million sites, 10,000 scaffolds",
        _methylome("plant", "plant.bw", 10_000, 40e6),
        "matrix --calls plant.bw --annotation plant.gff3 --boundary tss -o matrix.tsv",
        "cpgkit.matrix('plant.bw', 'plant.gff3', cpgkit.MatrixOptions('tss'))",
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
