"""The accuracy figures of docs/methods/signal.rst: ``python -m benchmarks.signal_accuracy``."""

import logging
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

import cpgkit
from cpgkit.cli.main import main
from cpgkit.signal.options import METHODS, MODEL_NAMES
from simulate.experiment import draw_noise, plan, write_coverage

SAMPLES, VALUES = 50, 5000
EXPERIMENTS, SITES, REPLICATES = 3, 40_000, 3
#: Mean depth, change of level, and the share of the genes that change. Genes hold half of the sites.
DESIGNS = [(30, 0.6, 0.06), (10, 0.6, 0.06), (30, 0.3, 0.06), (30, 0.6, 0.01), (30, 0.6, 0.3), (30, 0.6, 0)]
SETTINGS = {
    "default": ("least-squares", None),
    "TV cut 0.3": ("least-squares", 0.3),
    "likelihood": ("likelihood", None),
}


def family_choices() -> None:
    print(f"true model\tmethod\tchosen of {SAMPLES}\tmedian error of the critical value")
    for place, model in enumerate(MODEL_NAMES):
        samples = [draw_noise(model, VALUES, seed=1000 * (place + 1) + number) for number in range(SAMPLES)]
        truth = np.quantile(draw_noise(model, 10_000_000), 0.95)
        for method in METHODS:
            best = cpgkit.gof(samples, cpgkit.GofOptions(method=method), threads=1).models.query("choice == 'best'")
            error = (best["critical_value"] / truth - 1).abs().median()
            print(f"{model}\t{method}\t{(best['model'] == model).sum()}\t{error:.1%}")


def run_chain(folder: Path, design: tuple[float, float, float], seed: int) -> Counter:
    experiment = plan(SITES, seed, *design)
    tables = []
    for name, reads in experiment.samples(REPLICATES).items():
        write_coverage(reads, folder / f"{name}.cov")
        if name != "reference":
            tables.append(folder / f"{name}.tsv")
            files = ["--reference", folder / "reference.cov", "--sample", folder / f"{name}.cov", "-o", tables[-1]]
            assert main(["divergence", *map(str, files)]) == 0
    planted = experiment.sites.filter(pl.col("change") != 0)
    counts = Counter(planted=REPLICATES * planted.height)
    for label, (method, tv_cut) in SETTINGS.items():
        cpgkit.gof(tables, cpgkit.GofOptions(method=method)).save_models(folder / "models.tsv")
        groups = {"controls": tables[:REPLICATES], "treatments": tables[REPLICATES:]}
        result = cpgkit.dmp(options=cpgkit.DmpOptions(tv_cut=tv_cut), models=folder / "models.tsv", **groups)
        called = result.tables["dmps"].filter(pl.col("group") == "treatment")
        counts[label, "called"] = called.height
        counts[label, "true"] = called.join(planted, on=["chrom", "pos"]).height
        counts[label, "area"] = result.roc.area
    return counts


def chain_accuracy() -> None:
    print("depth\tchange\tsites changed\tsettings\tsensitivity\tfalse discovery rate\tDMPs per sample\tROC area")
    for design in DESIGNS:
        with tempfile.TemporaryDirectory() as folder:
            counts = sum((run_chain(Path(folder), design, 700 + seed) for seed in range(EXPERIMENTS)), Counter())
        for label in SETTINGS:
            true, called = counts[label, "true"], counts[label, "called"]
            rates = f"{true / max(counts['planted'], 1):.3f}\t{1 - true / max(called, 1):.3f}"
            means = f"{called / EXPERIMENTS / REPLICATES:.0f}\t{counts[label, 'area'] / EXPERIMENTS:.2f}"
            print(f"{design[0]}\t{design[1]}\t{design[2] / 2:.1%}\t{label}\t{rates}\t{means}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    family_choices()
    chain_accuracy()
