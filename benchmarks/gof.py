"""gof against a plain Levenberg-Marquardt fit in R, and at growing sizes."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks.timing import BASELINES, CPGKIT, Case, Result, cached, measure
from simulate.experiment import divergence_table, draw_noise, plan

LARGE = 10_000_000
USUAL = 1_000_000
SITES_PER_ROW = 1.3  # the coverage filters drop about one simulated site in five


def write_divergences(path: Path, rows: int, seed: int, individual: int = 1, treated: bool = False) -> None:
    experiment = plan(int(rows * SITES_PER_ROW), seed, depth=24)
    table = divergence_table(experiment.reads(0), experiment.reads(individual, treated))
    assert table.height >= rows or rows < 100_000
    table.head(rows).write_csv(path, separator="\t")


def write_untied(path: Path, rows: int, seed: int) -> None:
    """The costliest input: no value repeats, and all six models are admissible or nearly so."""
    pl.DataFrame({"hdiv": draw_noise("GGamma4P", rows, 3, seed)}).write_csv(path)


def targets(folder: Path) -> Iterator[Result]:
    if reference := os.environ.get("CPGKIT_REFERENCE"):
        first, second = (Path(reference).resolve() / f"data/imr90/IMR90_r{number}.chr22.cov.gz" for number in (1, 2))
        command = [CPGKIT, "divergence", "--reference", first, "--sample", second, "-o"]
        name = "IMR90"
        table = cached(folder / "imr90.tsv", lambda path: subprocess.run([*command, path], check=True))
    else:
        name = "simulated"
        table = cached(folder / "gof_usual.tsv", lambda path: write_divergences(path, 374_000, 30))
    rows = table.read_bytes().count(b"\n") - 1
    peer = measure(f"Rscript '{BASELINES / 'gof_baseline.R'}' {table.name}", folder, repeats=1).seconds
    ours = measure(f"{CPGKIT} gof {table.name} --out-dir out", folder)
    yield Result(f"gof, {rows:,} {name} divergences", ours, "gof_baseline.R", peer, "12x")

    large = {
        "rows of a divergence table": cached(folder / "gof_large.tsv", lambda path: write_divergences(path, LARGE, 31)),
        "values without ties": cached(folder / "gof_untied.tsv", lambda path: write_untied(path, LARGE, 32)),
    }
    for kind, path in large.items():
        ours = measure(f"{CPGKIT} gof {path.name} --out-dir out", folder)
        scaled = peer * LARGE / rows
        yield Result(f"gof, 10 million {kind}", ours, "gof_baseline.R, scaled per value", scaled, "50x, under 1.5 GB")

    many = folder / "gof_100"
    many.mkdir(exist_ok=True)
    _many(many, 10)
    ours = measure(f"{CPGKIT} gof --out-dir out individual*.tsv", many, repeats=1)
    yield Result("gof, 100 samples of 50,000 rows", ours, target="under 22.5 s")


def _table(folder: Path, scale: float) -> None:
    cached(folder / "sites.tsv", lambda path: write_divergences(path, int(USUAL * scale), 41, treated=True))


def _untied(folder: Path, scale: float) -> None:
    cached(folder / "untied.tsv", lambda path: write_untied(path, int(USUAL * scale), 42))


def _many(folder: Path, scale: float) -> None:
    for number in range(max(1, int(10 * scale))):
        write = partial(write_divergences, rows=50_000, seed=43, individual=number + 1, treated=number % 2 == 1)
        cached(folder / f"individual{number}.tsv", write)


CASES = [
    Case("gof", "1 million rows", _table, "gof --out-dir out sites.tsv", "cpgkit.gof('sites.tsv')"),
    Case("gof, no ties", "1 million values", _untied, "gof --out-dir out untied.tsv", "cpgkit.gof('untied.tsv')"),
    Case(
        "gof --method likelihood",
        "1 million rows",
        _table,
        "gof --out-dir out sites.tsv --method likelihood",
        "cpgkit.gof('sites.tsv', cpgkit.GofOptions(method='likelihood'))",
    ),
    Case(
        "gof, many samples",
        "10 samples of 50,000 rows",
        _many,
        "gof --out-dir out individual*.tsv",
        "import glob; cpgkit.gof(sorted(glob.glob('individual*.tsv')))",
    ),
]
