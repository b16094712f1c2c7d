"""diff beside DSS, on a whole mammalian genome, and on many samples."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import BASELINES, CPGKIT, Case, Result, cached, measure
from simulate.replicates import KINDS, Replicates, choose_runs, planted, simulate, write_genes

USUAL = 500_000
WHOLE_GENOME = 28_000_000
SEED = 61


def study(sites: int, samples: int) -> Replicates:
    """Two equal groups, with a planted region for every 2,000 sites."""
    random, data = np.random.default_rng(SEED), simulate(KINDS["WGBS"], sites, samples, SEED)
    return planted(data, choose_runs(data, sites // 2000, random), slice(samples // 2, None), random)


def write_study(folder: Path, sites: int, samples: int) -> None:
    """A genome beyond the usual size is copies of that one, under other sequence names."""
    folder.mkdir(exist_ok=True)
    data = study(min(sites, USUAL), samples)
    write_genes(data, folder / "genes.gff3")
    for row in range(samples):
        path = data.write(row, folder / f"{'control' if row < samples // 2 else 'treated'}{row}.cov")
        first = pl.read_csv(path, separator="\t", has_header=False)
        with path.open("ab") as stream:
            for copy in range(1, sites // USUAL):
                first.with_columns(pl.first() + f"_{copy}").write_csv(stream, separator="\t", include_header=False)


def study_in(folder: Path, sites: int, samples: int = 6) -> Path:
    return cached(folder / f"diff-{sites}-{samples}", partial(write_study, sites=sites, samples=samples))


def targets(folder: Path) -> Iterator[Result]:
    command = f"{CPGKIT} diff --control control*.cov --treatment treated*.cov --threads 2 --out-dir out"
    usual = study_in(folder, USUAL)
    dss = measure(f"Rscript {BASELINES}/dss_baseline.R dss 3 control*.cov treated*.cov", usual, 1)
    yield Result("diff, 500,000 sites in 6 samples", measure(command, usual), "DSS", dss.seconds, "30 times")
    whole = measure(command, study_in(folder, WHOLE_GENOME), 1)
    yield Result("diff, 28 million sites in 6 samples", whole, target="6 minutes and 4 GB")
    for samples in (24, 100):
        timing = measure(command, study_in(folder, USUAL, samples), 1)
        yield Result(f"diff, 500,000 sites in {samples} samples", timing, target="in step with the samples")


def prepare(folder: Path, scale: float) -> None:
    cached(folder / "diff", partial(write_study, sites=int(USUAL * scale), samples=6))


CONTROLS, TREATED = [f"diff/control{row}.cov" for row in range(3)], [f"diff/treated{row}.cov" for row in range(3, 6)]
COMMAND = f"diff --out-dir diff-out --control {' '.join(CONTROLS)} --treatment {' '.join(TREATED)}"
CASES = [
    Case("diff", "6 samples of 500,000 sites", prepare, COMMAND, f"cpgkit.diff({CONTROLS}, {TREATED})"),
    Case(
        "diff --all-sites",
        "the same",
        prepare,
        f"{COMMAND} --all-sites",
        f"cpgkit.diff({CONTROLS}, {TREATED}, cpgkit.DiffOptions(all_sites=True)).tables['all_sites']",
    ),
]
