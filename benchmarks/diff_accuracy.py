"""Print the tables of docs/methods/differences.rst: ``python -m benchmarks.diff_accuracy [TABLE...]``.

Replicates of one condition are split at random, so that any difference but a planted one is false.
"""

import argparse
import subprocess
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.timing import BASELINES, cached, reference_data
from cpgkit.api.calls import open_methylome
from cpgkit.core.arrays import joined_columns
from cpgkit.core.coordinates import SequenceIndex, position_of, sequence_of
from cpgkit.differential.comparison import Differences, compare_groups
from cpgkit.differential.options import DiffOptions
from cpgkit.differential.pieces import TrainingSample
from cpgkit.io.calls.options import CallsOptions
from cpgkit.methylome.counts import Counts
from cpgkit.methylome.design import Design, factorial
from simulate.replicates import KINDS, Replicates, choose_runs, planted, simulate, thinned

REAL = ("oyster", "thale")
SIMULATED_SITES, SIMULATED_SAMPLES = 30_000, 12
PLANTED_RUNS, PLANTED_SITES = 60, 300
GENE_SITES = 25  # the data have no annotation, so each stretch of this many sites stands for a gene
FDR = DiffOptions.fdr


class Setting(NamedTuple):
    label: str
    sizes: tuple[int, ...]  # of the groups; the last is the one that is thinned or changed
    thin: bool = False
    blocked: bool = False  # in pairs or batches, with one sample of each group
    covariate: bool = False

    def design(self, random: np.random.Generator) -> Design:
        groups = [f"group{group}" for group, size in enumerate(self.sizes) for _ in range(size)]
        covariates = {}
        if self.blocked:
            covariates["block"] = [f"block{block}" for size in self.sizes for block in range(size)]
        if self.covariate:
            covariates["age"] = [f"{age:.3f}" for age in random.normal(size=len(groups))]
        return factorial([str(sample) for sample in range(len(groups))], groups, covariates)


class Plan(NamedTuple):
    """How much is measured. The command's options explain each."""

    splits: int
    plantings: int
    peer_runs: int
    seed: int
    folder: Path


class RegionCounts(NamedTuple):
    found: int  # planted runs that some call overlaps
    calls: int
    false_calls: int
    sites: int  # of the calls
    planted_sites: int


Row = dict[str, int | str]

TWO, THREE = Setting("2 a side", (2, 2)), Setting("3 a side", (3, 3))
PAIRS = Setting("3 pairs", (3, 3), blocked=True)
NULL_SETTINGS = (
    TWO,
    THREE,
    Setting("4 a side", (4, 4)),
    Setting("2 shallow", (2, 2), thin=True),
    Setting("3 shallow", (3, 3), thin=True),
    PAIRS,
    Setting("4 with a covariate", (4, 4), covariate=True),
)
OTHER_DESIGNS = (PAIRS, Setting("2 against 4", (2, 4)), Setting("3 groups in 3 batches", (3, 3, 3), blocked=True))


@dataclass
class Trial:
    """One random split. ``runs`` has each site's planted run, or -1."""

    name: str
    design: Design
    data: Replicates
    runs: np.ndarray

    def __post_init__(self) -> None:
        self.index = SequenceIndex()
        self.keys = self.index.keys(pl.Series(self.data.chroms), self.data.positions)
        self.gene_edges = np.arange(0, len(self.keys), GENE_SITES)

    def diff(self, *, all_sites: bool = False) -> Differences:
        unknown = np.zeros(len(self.keys), np.int8)
        counts = Counts(self.keys, unknown, unknown, self.data.methylated, self.data.total)
        training = TrainingSample(self.design)
        training.add(counts)
        edges = self.keys[self.gene_edges]
        options = DiffOptions(all_sites=all_sites)
        return compare_groups([counts], training, self.design, options, (edges[:-1], edges[1:]))

    def peer(self, script: str, folder: Path, suffix: str = "") -> pl.DataFrame:
        """The table that an R script writes. It is kept, since they are slow."""

        def run(path: Path) -> None:
            with tempfile.TemporaryDirectory() as scratch:
                files = [self.data.write(row, Path(scratch, f"{row}.cov")) for row in range(len(self.data.total))]
                command = ["Rscript", BASELINES / script, Path(scratch, "out"), str(len(files) // 2), *files]
                subprocess.run(command, check=True, capture_output=True)
                path.write_bytes(Path(scratch, f"out{suffix}").read_bytes())

        path = cached(folder / f"{self.name}.tsv", run)
        return pl.read_csv(path, separator="\t", null_values="NA", infer_schema=False)

    def dss_regions(self, folder: Path) -> pl.DataFrame:
        return self.peer("dss_baseline.R", folder, ".regions.tsv")

    def site_rankings(self, folder: Path) -> dict[str, np.ndarray]:
        """For each tool, whether its sites were planted, from the lowest p-value up."""
        ours = [part.found for part in self.diff(all_sites=True).sites]
        keys, scores = np.concatenate([part.keys for part in ours]), np.concatenate([part.scores for part in ours])
        ranked = {"diff": keys[np.argsort(-scores)]}
        peers = self.peer("sites_baseline.R", folder)
        for tool in ("DSS", "edgeR"):
            ranked[tool] = self.keys_of(peers, "pos")[np.argsort(peers[tool].cast(float).to_numpy())]
        return {tool: self.runs_at(keys) >= 0 for tool, keys in ranked.items()}

    def keys_of(self, table: pl.DataFrame, column: str) -> np.ndarray:
        return self.index.keys(table["chr"], table[column].cast(pl.Float64).cast(pl.Int64).to_numpy())

    def runs_at(self, keys: np.ndarray) -> np.ndarray:
        return self.runs[np.searchsorted(self.keys, keys)]

    def count_regions(self, first_keys: np.ndarray, last_keys: np.ndarray) -> RegionCounts:
        bounds = zip(np.searchsorted(self.keys, first_keys), np.searchsorted(self.keys, last_keys), strict=True)
        calls = [self.runs[first : last + 1] for first, last in bounds]
        sites = np.concatenate([np.empty(0, int), *calls])
        false = sum((call < 0).all() for call in calls)
        return RegionCounts(len(set(sites[sites >= 0])), len(calls), false, len(sites), (sites >= 0).sum())


@cache
def real_replicates(name: str) -> Replicates:
    with open_methylome(sorted((reference_data() / "replicates" / name).iterdir()), CallsOptions(), 1) as methylome:
        counts = Counts(*joined_columns(methylome.counts()))
        chroms = np.array(methylome.index.names)[sequence_of(counts.keys)]
    return Replicates(chroms, position_of(counts.keys) + 1, counts.methylated, counts.total)


def trials(name: str, setting: Setting, count: int, plant: str, seed: int) -> Iterator[Trial]:
    """Simulated data is drawn anew for every fifth split."""
    for number in range(count):
        label = f"{name}-{setting.label}-{plant}-{seed}-{number}"
        random = np.random.default_rng(zlib.crc32(label.encode()))
        if name in REAL:
            pool = real_replicates(name)
        elif number % 5 == 0:
            pool = simulate(KINDS[name], SIMULATED_SITES, SIMULATED_SAMPLES, int(random.integers(2**32)))
        data = pool.samples(random.permutation(len(pool.total))[: sum(setting.sizes)])
        treated = slice(-setting.sizes[-1], None)
        if setting.thin:
            data = thinned(data, treated, 1 / 3, random)
        runs = np.full(len(data.positions), -1)
        if plant == "regions":
            data = planted(data, runs := choose_runs(data, PLANTED_RUNS, random), treated, random)
        elif plant == "sites":
            data = planted(data, runs := choose_runs(data, PLANTED_SITES, random, (1, 1)), treated, random, (0.3, 0.6))
        yield Trial(label, setting.design(random), data, runs)


def passing_sites(found: Differences) -> np.ndarray:
    return np.concatenate([part.found.keys[part.q_values <= FDR] for part in found.sites])


def any_call(found: Differences) -> bool:
    return bool(len(passing_sites(found)) or len(found.regions.q_values) or (found.genes.q_values <= FDR).any())


def null_row(name: str, plan: Plan) -> Row:
    """How many splits give any call, and how many regions DSS calls in one."""
    row: Row = {}
    for setting in NULL_SETTINGS:
        splits = trials(name, setting, plan.splits, "nothing", plan.seed)
        row[setting.label] = sum(any_call(trial.diff()) for trial in splits)
    if plan.peer_runs:
        splits = trials(name, THREE, plan.peer_runs, "nothing", plan.seed)
        row["DSS's regions"] = round(np.mean([trial.dss_regions(plan.folder).height for trial in splits]))
    return row


def planted_regions(name: str, settings: Iterable[Setting], plan: Plan) -> Row:
    row: Row = {}
    for setting in settings:
        regions, false_genes = [], []
        for trial in trials(name, setting, plan.plantings, "regions", plan.seed):
            found = trial.diff()
            regions.append(trial.count_regions(found.regions.found.first_keys, found.regions.found.last_keys))
            changed = np.logical_or.reduceat(trial.runs >= 0, trial.gene_edges)[:-1]
            false_genes.extend(~changed[found.genes.q_values <= FDR])
        row |= region_shares(setting.label, regions)
        row[f"{setting.label}: false genes"] = percent(sum(false_genes), len(false_genes))
    return row


def designs_row(name: str, plan: Plan) -> Row:
    return planted_regions(name, OTHER_DESIGNS, plan)


def regions_row(name: str, plan: Plan) -> Row:
    row = planted_regions(name, (THREE, TWO), plan)
    regions = []
    for trial in trials(name, THREE, plan.peer_runs, "regions", plan.seed):
        dss = trial.dss_regions(plan.folder)
        regions.append(trial.count_regions(trial.keys_of(dss, "start"), trial.keys_of(dss, "end")))
    return row | (region_shares("DSS", regions) if regions else {})


def sites_row(name: str, plan: Plan) -> Row:
    """What diff lists, and then what each tool's ranking holds when it is cut with hindsight."""
    plantings = trials(name, THREE, plan.plantings, "sites", plan.seed)
    true = np.concatenate([trial.runs_at(passing_sites(trial.diff())) >= 0 for trial in plantings])
    row: Row = {
        "Found": percent(true.sum(), PLANTED_SITES * plan.plantings),
        "False": percent((~true).sum(), len(true)),
    }
    rankings = [trial.site_rankings(plan.folder) for trial in trials(name, THREE, plan.peer_runs, "sites", plan.seed)]
    for rate, tool in product((0.05, 0.2), ("diff", "DSS", "edgeR")):
        hits = sum(most_found(ranking[tool], rate) for ranking in rankings)
        row[f"At {rate:.0%}: {tool}"] = percent(hits, PLANTED_SITES * plan.peer_runs)
    return row


def most_found(is_planted: np.ndarray, rate: float) -> int:
    """Down a ranking, as far as hindsight allows for this share of false calls."""
    hits = np.cumsum(is_planted)
    return hits[hits >= (1 - rate) * np.arange(1, len(hits) + 1)].max(initial=0)


def region_shares(label: str, plantings: list[RegionCounts]) -> Row:
    total = RegionCounts(*np.sum(plantings, axis=0))
    return {
        f"{label}: found": percent(total.found, PLANTED_RUNS * len(plantings)),
        f"{label}: false": percent(total.false_calls, total.calls),
        f"{label}: planted sites": percent(total.planted_sites, total.sites),
    }


def percent(part: float, whole: float) -> str:
    return f"{100 * part / whole:.1f}" if whole else "none"


def main() -> None:
    tables = {"null": null_row, "regions": regions_row, "designs": designs_row, "sites": sites_row}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"{', '.join(tables)} (default: all)")
    parser.add_argument("--sets", nargs="+", choices=(*REAL, *KINDS), default=(*REAL, *KINDS))
    parser.add_argument("--splits", type=int, default=100, help="without change")
    parser.add_argument("--plantings", type=int, default=60, help="splits with planted changes")
    parser.add_argument("--peer-runs", type=int, default=1, help="how many of those the peers get")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"), help="keeps the peers' results")
    arguments = parser.parse_args()
    plan = Plan(*(getattr(arguments, field) for field in Plan._fields))
    plan.folder.mkdir(parents=True, exist_ok=True)
    for table in arguments.tables or tables:
        for number, name in enumerate(arguments.sets):
            row = {"Data": name} | tables[table](name, plan)
            if not number:
                print(*row, sep=",")
            print(*row.values(), sep=",", flush=True)


if __name__ == "__main__":
    main()
