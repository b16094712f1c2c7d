"""The figures of docs/methods/signal.rst: ``python -m benchmarks.signal_accuracy [models] [simulated] [real]``.

The real data come from the folder that CPGKIT_REFERENCE names.
"""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import cpgkit
from cpgkit.signal.options import METHODS, MODEL_NAMES
from simulate.experiment import draw_noise, plan, read_coverage, thinned, with_spike_in

SAMPLES, VALUES = 50, 5000
EXPERIMENTS, SITES, REPLICATES, SPLITS = 2, 40_000, 3, 4
#: The depths of the reference, the controls and the treatments, and the plan's settings. Genes hold half of the sites.
DESIGNS = {
    "3% change by 0.6": ((30, 30, 30), {"changed_genes": 0.06}),
    "the same, at 10 reads": ((10, 10, 10), {"changed_genes": 0.06}),
    "the same, controls at 10 reads": ((30, 10, 30), {"changed_genes": 0.06}),
    "0.5% change by 0.6": ((30, 30, 30), {"changed_genes": 0.01}),
    "15% change by 0.6": ((30, 30, 30), {"changed_genes": 0.3}),
    "80% change by 0.6": ((30, 30, 30), {"changed_genes": 0.8, "changed_between": 0.8}),
    "3% change by 0.3": ((30, 30, 30), {"changed_genes": 0.06, "change": 0.3}),
    "15% change by 0.3": ((30, 30, 30), {"changed_genes": 0.3, "change": 0.3}),
    "80% change by 0.3": ((30, 30, 30), {"changed_genes": 0.8, "changed_between": 0.8, "change": 0.3}),
    "3% of an unmethylated genome gain 0.6": (
        (30, 30, 30),
        {"changed_genes": 0.06, "methylated_share": 0, "low_level": 0.02},
    ),
    "no change": ((30, 30, 30), {"changed_genes": 0}),
    "no change, controls at 10 reads, the others at 100": ((100, 10, 100), {"changed_genes": 0}),
}
WAYS = ("with controls", "without", "cut-point")
# Only the cut-point rests on the models, so the others make do with the quickest.
QUICKEST_MODEL = cpgkit.GofOptions(model="w2p")


def family_choices() -> None:
    print(f"true model\tmethod\tchosen of {SAMPLES}\tmedian error of the critical value")
    for place, model in enumerate(MODEL_NAMES):
        samples = [draw_noise(model, VALUES, seed=1000 * (place + 1) + number) for number in range(SAMPLES)]
        truth = np.quantile(draw_noise(model, 10_000_000), 0.95)
        for method in METHODS:
            best = cpgkit.gof(samples, cpgkit.GofOptions(method=method), threads=1).models.query("choice == 'best'")
            error = (best["critical_value"] / truth - 1).abs().median()
            print(f"{model}\t{method}\t{(best['model'] == model).sum()}\t{error:.1%}")


def as_calls(reads: pl.DataFrame) -> pd.DataFrame:
    """A cytosine report."""
    report = reads.select("chrom", "pos", pl.lit("+").alias("strand"), "c", "t", pl.lit("CG").alias("context"))
    return pd.DataFrame(dict(enumerate(column.to_numpy() for column in report)))


def treatments_dmps(
    reference: Sequence[pl.DataFrame],
    controls: Sequence[pl.DataFrame],
    treatments: Sequence[pl.DataFrame],
    ways: Sequence[str] = WAYS[:2],
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The whole chain, from reads to each treated sample's DMPs."""
    pool = list(map(as_calls, reference))
    control_tables, treated_tables = (
        {f"{stem}{at}": cpgkit.divergence(pool, as_calls(reads), threads=1) for at, reads in enumerate(group)}
        for stem, group in (("control", controls), ("treatment", treatments))
    )
    models = cpgkit.gof(control_tables | treated_tables, None if "cut-point" in ways else QUICKEST_MODEL, threads=1)
    for way in ways:
        groups = {"controls": control_tables, "treatments": treated_tables}
        options = cpgkit.DmpOptions(rule="cut-point" if way == "cut-point" else "fdr")
        given = {"samples": treated_tables} if way == "without" else groups
        dmps = cpgkit.dmp(options=options, models=models, threads=1, **given).dmps
        for name in treated_tables:
            yield way, dmps[dmps["sample"] == name]


def simulated() -> None:
    print("design", *(f"{way}: DMPs, found, false" for way in WAYS), sep="\t")
    for label, (depths, settings) in DESIGNS.items():
        outcomes = {way: [] for way in WAYS}
        for seed in range(700, 700 + EXPERIMENTS):
            experiment, individuals = plan(SITES, seed, **settings), range(1, REPLICATES + 1)
            planted = set(experiment.sites.filter(pl.col("change") != 0).select("chrom", "pos").rows())
            reference = [experiment.reads(0, depth=depths[0])]
            controls = [experiment.reads(number, depth=depths[1]) for number in individuals]
            treatments = [experiment.reads(number, True, depths[2]) for number in individuals]
            for way, dmps in treatments_dmps(reference, controls, treatments, WAYS):
                true = len(planted.intersection(zip(dmps["chrom"], dmps["pos"], strict=True)))
                outcomes[way].append((len(dmps), true / max(len(planted), 1), (len(dmps) - true) / max(len(dmps), 1)))
        print(
            label,
            *("{:.0f}, {:.0%}, {:.1%}".format(*np.mean(outcomes[way], axis=0)) for way in WAYS),
            sep="\t",
            flush=True,
        )


def real() -> None:
    data = Path(os.environ["CPGKIT_REFERENCE"], "data")
    for folder, first, second in (("arabidopsis", "WT", "met1"), ("imr90", "IMR90_r1", "IMR90_r2")):
        table = cpgkit.divergence(*(next((data / folder).glob(f"{stem}*")) for stem in (first, second)))
        print(cpgkit.dmp(table, models=cpgkit.gof(table, QUICKEST_MODEL)).answer.splitlines()[1])
    print(
        "species",
        "references",
        "reads kept in controls, treatments",
        "spike-in",
        *(f"{way}: each sample's DMPs" for way in WAYS[:2]),
        sep="\t",
    )
    oysters, thale = (
        list(map(read_coverage, sorted((data / "replicates" / name).iterdir()))) for name in ("oyster", "thale")
    )
    cases = [("oyster", oysters, pooled, shares, False) for pooled in (1, 3) for shares in ((1, 1), (0.5, 1), (1, 0.5))]
    cases += [("oyster", oysters, 3, (1, 1), True), ("thale cress", thale, 3, (1, 1), False)]
    random = np.random.default_rng(800)
    for species, samples, pooled, shares, spiked in cases:
        counts = {way: [] for way in WAYS[:2]}
        for _ in range(SPLITS):
            order = random.permutation(len(samples))
            drawn = [
                with_spike_in(samples[at], random.uniform(0.003, 0.02), at) if spiked else samples[at] for at in order
            ]
            controls, treatments = (
                [thinned(reads, share, seed) for seed, reads in enumerate(group)]
                for group, share in zip((drawn[3:6], drawn[6:9]), shares, strict=True)
            )
            for way, dmps in treatments_dmps(drawn[:pooled], controls, treatments):
                counts[way].append(len(dmps))
        print(species, pooled, shares, spiked, *counts.values(), sep="\t", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {"models": family_choices, "simulated": simulated, "real": real}
    for part in sys.argv[1:] or parts:
        parts[part]()
