"""Replicates of one condition, and changes planted in some of them.

The noise is on purpose not what ``diff`` assumes. Individuals differ by heavy-tailed steps on the logit scale, over
domains and at single sites; some carry a C-to-T variant; libraries differ everywhere; and neighbours share reads.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit

from cpgkit.io.text.outputs import Outputs

FRAGMENT = 100  # bases that share reads
MAX_GAP = 500


@dataclass(frozen=True)
class Replicates:
    """Counts are samples by sites. Positions are 1-based, and sorted within each sequence."""

    chroms: np.ndarray
    positions: np.ndarray
    methylated: np.ndarray
    total: np.ndarray

    def samples(self, which: np.ndarray) -> "Replicates":
        """Those samples, and the sites that any of them covers."""
        seen = self.total[which].any(axis=0)
        counts = (table[which][:, seen] for table in (self.methylated, self.total))
        return Replicates(self.chroms[seen], self.positions[seen], *counts)

    def write(self, row: int, path: Path) -> Path:
        """One sample, as a Bismark coverage file."""
        methylated, total = self.methylated[row], self.total[row]
        percent = np.round(100 * methylated / np.maximum(total, 1), 1)
        columns = [self.chroms, self.positions, self.positions, percent, methylated, total - methylated]
        table = pl.DataFrame({str(place): column for place, column in enumerate(columns)}).filter(total > 0)
        with Outputs([path]) as outputs:
            outputs[path].write(table.write_csv(separator="\t", include_header=False).encode())
        return path


@dataclass(frozen=True)
class Kind:
    """Domains of about 25 sites are each in one state, whose sites' levels follow a beta distribution."""

    shares: tuple[float, ...]
    states: tuple[tuple[float, float], ...]
    spacings: tuple[float, ...]  # mean bases between sites, by state
    depth: float
    unevenness: float  # the standard deviation of a fragment's log depth
    between_domains: float = 0  # mean bases without any site


KINDS = {
    "WGBS": Kind((0.7, 0.15, 0.15), ((10, 1.8), (4, 4), (0.6, 20)), (100, 60, 15), 12, 0.3),
    "RRBS": Kind((0.35, 0.15, 0.5), ((10, 1.8), (3, 4), (0.5, 25)), (25, 15, 8), 20, 0.9, 5000),
    "CHH": Kind((0.2, 0.8), ((1.2, 8), (2, 400)), (5, 5), 12, 0.3),
    "invertebrate": Kind((0.12, 0.88), ((7, 2), (2, 400)), (50, 30), 15, 0.3),
}


def simulate(kind: Kind, sites: int, samples: int, seed: int, sequences: int = 2) -> Replicates:
    random = np.random.default_rng(seed)
    opens = random.random(sites) < 1 / 25
    domain = np.cumsum(opens)
    state = random.choice(len(kind.shares), domain[-1] + 1, p=kind.shares)[domain]
    gaps = 2 + random.exponential(np.array(kind.spacings)[state]) + opens * random.exponential(kind.between_domains)
    places = np.cumsum(gaps.astype(np.int64))
    sequence = np.arange(sites) * sequences // sites
    positions = places - places[np.searchsorted(sequence, sequence)] + 101

    logits = logit(random.beta(*np.array(kind.states)[state].T).clip(0.002, 0.998))
    volatility = 0.2 * np.exp(random.normal(0, 0.5, domain[-1] + 1))
    individual = (volatility * random.standard_t(5, (samples, domain[-1] + 1)))[:, domain]
    levels = expit(logits + individual + random.normal(0, 0.2, (samples, sites)) + random.normal(0, 0.08, (samples, 1)))
    variant_frequency = np.where(random.random(sites) < 0.005, random.uniform(0.05, 0.5, sites), 0)
    levels *= 1 - random.binomial(2, variant_frequency, (samples, sites)) / 2

    fragment = np.unique(places // FRAGMENT, return_inverse=True)[1]
    shape = (samples, fragment[-1] + 1)
    log_depth = random.normal(0, kind.unevenness, shape[1]) + random.normal(0, kind.unevenness / 2, shape)
    reads = random.poisson(kind.depth * random.uniform(0.7, 1.3, (samples, 1)) * np.exp(log_depth))
    total = random.binomial(reads[:, fragment], 0.9)
    # A fragment's reads are methylated alike at its sites, in part: they share a normal deviate.
    deviates = 0.5 * random.normal(size=shape)[:, fragment] * np.sqrt(levels * (1 - levels) / np.maximum(total, 1))
    methylated = random.binomial(total, np.clip(levels + deviates, 0, 1))
    return Replicates(np.char.add("chr", (sequence + 1).astype(str)), positions, methylated, total)


def thinned(data: Replicates, rows: slice, share: float, random: np.random.Generator) -> Replicates:
    """Those samples keep this share of their reads."""
    methylated, total = data.methylated.copy(), data.total.copy()
    unmethylated = random.binomial(total[rows] - methylated[rows], share)
    methylated[rows] = random.binomial(methylated[rows], share)
    total[rows] = methylated[rows] + unmethylated
    return replace(data, methylated=methylated, total=total)


def choose_runs(
    data: Replicates, count: int, random: np.random.Generator, sites: tuple[int, int] = (5, 39)
) -> np.ndarray:
    """Each site's run, or -1. A run has no gap over 500 bases, and lies at least 15 sites from the next."""
    breaks = (np.diff(data.positions) > MAX_GAP) | (data.chroms[1:] != data.chroms[:-1])
    cluster = np.append(0, np.cumsum(breaks))
    runs, number = np.full(len(cluster), -1), 0
    while number < count:
        length = random.integers(sites[0], sites[1] + 1)
        start = random.integers(len(runs) - length)
        if cluster[start] == cluster[start + length - 1] and (runs[max(start - 15, 0) : start + length + 15] < 0).all():
            runs[start : start + length] = number
            number += 1
    return runs


def planted(
    data: Replicates,
    runs: np.ndarray,
    rows: slice,
    random: np.random.Generator,
    change: tuple[float, float] = (0.1, 0.3),
) -> Replicates:
    """Move each run's level in those samples, down if it is above 0.5 and otherwise up, by flipping reads at random."""
    methylated = data.methylated.copy()
    for run in range(runs.max() + 1):
        where = np.flatnonzero(runs == run)
        have, total = methylated[rows, where], data.total[rows, where]
        level, step = data.methylated[:, where].sum() / max(data.total[:, where].sum(), 1), random.uniform(*change)
        if level > 0.5:
            methylated[rows, where] -= random.binomial(have, min(step / level, 1))
        else:
            methylated[rows, where] += random.binomial(total - have, min(step / (1 - level), 1))
    return replace(data, methylated=methylated)


def small_study() -> tuple[Replicates, np.ndarray]:
    """Three controls and three treated samples, and each site's planted run. The last sequence is a spike-in."""
    random = np.random.default_rng(12)
    data = simulate(replace(KINDS["WGBS"], depth=25), 4200, 6, seed=12)
    spike_in = np.arange(4200) >= 4000
    runs = np.full(4200, -1)
    runs[~spike_in] = choose_runs(
        Replicates(data.chroms[:4000], data.positions[:4000], data.methylated, data.total), 12, random, (10, 30)
    )
    data = planted(data, runs, slice(3, None), random, (0.3, 0.6))
    methylated = np.where(spike_in, random.binomial(data.total, 0.005), data.methylated)
    positions = np.where(spike_in, data.positions - data.positions[4000] + 101, data.positions)
    return Replicates(np.where(spike_in, "lambda", data.chroms), positions, methylated, data.total), runs


def write_genes(data: Replicates, path: Path, sites: int = 30) -> None:
    """A gene of two exons on every stretch of that many sites, less a fifth of them."""
    lines = ["##gff-version 3"]
    for number, first in enumerate(range(0, len(data.positions) - sites, sites), 1):
        last = first + sites * 4 // 5
        if (chrom := data.chroms[first]) == data.chroms[last] != "lambda":
            start, end, strand = data.positions[first], data.positions[last], "+-"[number % 2]
            third, gene = (end - start) // 3, f"gene{number}"
            for kind, low, high, attributes in (
                ("gene", start, end, f"ID={gene}"),
                ("mRNA", start, end, f"ID={gene}.1;Parent={gene}"),
                ("exon", start, start + third, f"Parent={gene}.1"),
                ("exon", end - third, end, f"Parent={gene}.1"),
            ):
                lines.append(f"{chrom}\t.\t{kind}\t{low}\t{high}\t.\t{strand}\t.\t{attributes}")
    path.write_text("\n".join(lines) + "\n")


def write_test_data(folder: Path) -> None:
    data, _ = small_study()
    sheet = ["sample\tgroup\tbatch\tfile"]
    for row in range(6):
        group, batch = ("control", "heat")[row // 3], row % 3 + 1
        name = f"diff_{group}{batch}"
        data.write(row, folder / f"{name}.cov.gz")
        sheet.append(f"{name}\t{group}\tb{batch}\t{name}.cov.gz")
    (folder / "diff_samples.tsv").write_text("\n".join(sheet) + "\n")
    write_genes(data, folder / "diff_genes.gff3")
    (folder / "diff_exclude.bed").write_text("chr1\t0\t5000\nchr2\t20000\t21000\n")
