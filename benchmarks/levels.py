"""``levels`` against a plain pandas script, and its memory on whole plant methylomes."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl
from xopen import xopen

from benchmarks.timing import BASELINES, CPGKIT, Case, Result, cached, measure
from simulate.genomes import gff3_text
from simulate.large import site_blocks, spread_genes
from simulate.sequences import write_text

_SEQUENCES, _BASES_PER_SITE, _SITES_PER_GENE = 5, 3, 1600  # as in Arabidopsis


def _write_report(path: Path, sites: int, seed: int) -> None:
    """A cytosine report in which a seventh of the sites are CG, and as many CHG."""
    kind = pl.col("pos") % 7
    context = kind.replace_strict({0: "CG", 1: "CHG"}, default="CHH").alias("context")
    bases = kind.replace_strict({0: "CGA", 1: "CAG"}, default="CTT").alias("bases")
    strand = (pl.col("pos") % 2).replace_strict({0: "+", 1: "-"}).alias("strand")
    with xopen(path, "wb", compresslevel=1, threads=0) as stream:
        for block in site_blocks(sites, _SEQUENCES, sites * _BASES_PER_SITE // _SEQUENCES, seed):
            rows = block.select("chrom", "pos", strand, "c", "t", context, bases)
            stream.write(rows.write_csv(separator="\t", include_header=False).encode())


def plant_inputs(folder: Path, name: str, samples: int, sites: int) -> list[str]:
    """Writes NAME.gff3, and the reports, whose names are returned."""
    genes = partial(spread_genes, sites // _SITES_PER_GENE, _SEQUENCES, sites * _BASES_PER_SITE // _SEQUENCES, 16, 4)
    cached(folder / f"{name}.gff3", lambda path: write_text(path, gff3_text(genes())))
    reports = [f"{name}{number}.txt.gz" for number in range(1, samples + 1)]
    for seed, report in enumerate(reports):
        cached(folder / report, partial(_write_report, sites=sites, seed=seed))
    return reports


def whole_methylomes(folder: Path) -> str:
    """The arguments for six samples of 50 million cytosines. To spare the disk, they are one file under six names."""
    (report,) = plant_inputs(folder, "whole", 1, 50_000_000)
    return "--annotation whole.gff3" + "".join(f" --calls {report} --name sample{number}" for number in range(6))


def targets(folder: Path) -> Iterator[Result]:
    reports = " ".join(plant_inputs(folder, "report", 4, 5_000_000))
    ours = measure(f"{CPGKIT} levels --calls {reports} --annotation report.gff3 --out-dir levels", folder)
    peer = measure(f"{sys.executable} {BASELINES / 'levels_baseline.py'} report.gff3 {reports}", folder, 1)
    yield Result("levels, 4 samples of 5 million cytosines", ours, "pandas script", peer.seconds, "at least 5x")
    whole = measure(f"{CPGKIT} levels {whole_methylomes(folder)} --out-dir whole-levels", folder, 1)
    yield Result("levels, 6 samples of 50 million cytosines", whole, target="under 2 GB")


def prepare_four(folder: Path, scale: float) -> None:
    plant_inputs(folder, "cx", 4, int(1_000_000 * scale))


def _prepare_many(folder: Path, scale: float) -> None:
    plant_inputs(folder, "many", 48, max(int(100_000 * scale), 10_000))


FOUR = [f"cx{number}.txt.gz" for number in range(1, 5)]
_MANY = [f"many{number}.txt.gz" for number in range(1, 49)]

CASES = [
    Case(
        "levels, three contexts, genes",
        "4 samples of 1 million cytosines",
        prepare_four,
        f"levels --calls {' '.join(FOUR)} --annotation cx.gff3 --out-dir levels",
        f"cpgkit.levels({FOUR}, 'cx.gff3').samples",
    ),
    Case(
        "levels, many samples",
        "48 samples of 100,000 cytosines",
        _prepare_many,
        f"levels --calls {' '.join(_MANY)} --out-dir many-levels",
        f"cpgkit.levels({_MANY}).samples",
    ),
]
