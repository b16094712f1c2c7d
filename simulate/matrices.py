"""Boundary matrices in which CpG loss makes a false step, with or without a true one."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from cpgkit.io.stored.matrix_writer import write_matrix
from cpgkit.methylome.region_matrix import Labels, Matrix

METHYLATED_SHARE = 0.6
METHYLATED, UNMETHYLATED = (12, 2), (1, 15)  # the Beta distributions of the rows' levels
CPG_RATES = np.array([[0.05, 0.06], [0.008, 0.03]])  # by (methylated, downstream)


def simulate_matrix(
    seed, rows=5000, flank=100, changed=0.0, extra_depth=10, cpg_scale=1.0, own_levels=False, scale=1.0, isoforms=1
):
    """A matrix and its true step. In a ``changed`` share of the methylated rows, the upstream side is unmethylated.

    Each site has 3 + Poisson(extra_depth) reads. With ``own_levels``, a row's sides share only their state. All levels
    are multiplied by ``scale``. Each row stands ``isoforms`` times, two bases apart.
    """
    random = np.random.default_rng(seed)
    methylated = random.random(rows) < METHYLATED_SHARE
    after = _draw_levels(random, methylated)
    before = _draw_levels(random, methylated) if own_levels else after
    before = np.where(methylated & (random.random(rows) < changed), random.beta(*UNMETHYLATED, rows), before)
    sites = _draw_sites(random, methylated, flank, cpg_scale)
    matrix = _sequence(random, sites, scale * before, scale * after, flank, extra_depth)
    return _with_isoforms(matrix, isoforms), float(scale * (after - before).mean())


def simulate_conditions(
    seed, controls=1, treatments=1, changed=(0.0, 0.0), scale=1.0, covered=1.0, individual=0.0, rows=1000, flank=20
):
    """Matrices of one genome for two groups, and the true difference of their steps.

    ``changed`` is each group's share of changed rows, from which an individual's own differs with a standard deviation
    of ``individual``. The treatment multiplies all levels by ``scale``, and has reads at a ``covered`` share of sites.
    """
    random = np.random.default_rng(seed)
    methylated = random.random(rows) < METHYLATED_SHARE
    level, lowered, readiness = _draw_levels(random, methylated), random.beta(*UNMETHYLATED, rows), random.random(rows)
    sites = _draw_sites(random, methylated, flank, cpg_scale=100 / flank)

    def upstream(share):
        return np.where(methylated & (readiness < share), lowered, level)

    def sample(share, factor, coverage):
        before, read = upstream(random.normal(share, individual)), sites[random.random(len(sites)) < coverage]
        return _sequence(random, read, factor * before, factor * level, flank, extra_depth=10)

    truth = scale * (level - upstream(changed[1])).mean() - (level - upstream(changed[0])).mean()
    return (
        [sample(changed[0], 1, 1) for _ in range(controls)],
        [sample(changed[1], scale, covered) for _ in range(treatments)],
        float(truth),
    )


def _draw_levels(random, methylated):
    rows = len(methylated)
    return np.where(methylated, random.beta(*METHYLATED, rows), random.beta(*UNMETHYLATED, rows))


def _draw_sites(random, methylated, flank, cpg_scale):
    """The cells that hold a CpG, numbered row after row."""
    rates, found = (CPG_RATES * cpg_scale)[methylated.astype(int)], []
    for start in range(0, len(methylated), 5000):
        chances = np.repeat(rates[start : start + 5000], flank, axis=1)
        found.append(np.flatnonzero(random.random(chances.shape) < chances) + start * 2 * flank)
    return np.concatenate(found)


def _sequence(random, sites, before, after, flank, extra_depth):
    row, column = np.divmod(sites, 2 * flank)
    depth = 3 + random.poisson(extra_depth, len(row))
    levels = random.binomial(depth, np.where(column < flank, before[row], after[row])) / depth
    regions = [f"chr1:{(index + 1) * 10 * flank}:{'+-'[index % 2]}:gene{index + 1}" for index in range(len(before))]
    return Matrix(regions, np.arange(-flank, flank), row, column, levels)


def _with_isoforms(matrix, count):
    """Each further isoform's boundary lies two bases on, so its row holds the same sites two columns to the left."""
    if count == 1:
        return matrix
    copies = matrix.take(np.repeat(np.arange(matrix.shape[0]), count))
    shifts = 2 * (np.arange(copies.shape[0]) % count)
    regions = []
    for region, shift in zip(copies.regions, shifts, strict=True):
        chrom, place, strand, gene = region.split(":")
        regions.append(f"{chrom}:{int(place) + (shift if strand == '+' else -shift)}:{strand}:{gene}")
    columns = copies.columns - shifts[copies.rows]
    kept = columns >= 0
    return Matrix(regions, matrix.positions, copies.rows[kept], columns[kept], copies.levels[kept])


def noisy_levels(seed, rows=150, columns=8, filled=0.35):
    """Each row scatters around a level of its own, and cells are missing at random."""
    random = np.random.default_rng(seed)
    levels = np.clip(random.random((rows, 1)) + random.normal(0, 0.2, (rows, columns)), 0.01, 0.99)
    return np.where(random.random(levels.shape) < filled, levels, np.nan)


def dense(matrix):
    levels = np.full(matrix.shape, np.nan)
    levels[matrix.rows, matrix.columns] = matrix.levels
    return levels


def from_dense(levels, upstream=None):
    levels = np.array(levels, float)
    height, width = levels.shape
    rows, columns = np.nonzero(~np.isnan(levels))
    positions = np.arange(width) - (width // 2 if upstream is None else upstream)
    return Matrix([f"r{row}" for row in range(height)], positions, rows, columns, levels[rows, columns])


def save(matrix, path):
    with Path(path).open("wb") as stream:
        write_matrix(matrix, stream)
    return path


def save_as_deeptools(samples, path, groups=None, scale=1, **settings):
    """What computeMatrix would write for these matrices, by label. ``groups`` gives each group's count of rows."""
    first = next(iter(samples.values()))
    height, width = first.shape
    groups = groups or {"genes": height}
    each = {"upstream": width // 2, "downstream": width // 2, "body": 0, "bin size": 1, "ref point": "TSS"}
    header = {
        **{key: [value] * len(samples) for key, value in each.items()},
        "missing data as zero": False,
        "group_labels": list(groups),
        "group_boundaries": np.cumsum([0, *groups.values()]).tolist(),
        "sample_labels": list(samples),
        "sample_boundaries": list(range(0, width * len(samples) + 1, width)),
        **settings,
    }
    lines = ["@" + json.dumps(header, separators=(",", ":"))]
    for region, levels in zip(first.regions, np.hstack([dense(m) for m in samples.values()]) * scale, strict=True):
        chrom, place, strand, gene = region.split(":")
        start = int(place) - (0 if strand == "+" else width)
        lines.append("\t".join([chrom, str(start), str(start + width), gene, ".", strand, *map("{:f}".format, levels)]))
    Path(path).write_bytes(gzip.compress("\n".join([*lines, ""]).encode(), mtime=0))
    return path


def write_test_data(folder):
    save(simulate_matrix(1, rows=1500, flank=50, changed=0.15, cpg_scale=2)[0], folder / "matrix.tsv")
    samples = {
        "wild_type": simulate_matrix(2, rows=800, flank=30, cpg_scale=4)[0],
        "mutant": simulate_matrix(3, rows=800, flank=30, changed=0.5, cpg_scale=4)[0],
    }
    save_as_deeptools(samples, folder / "deeptools_matrix.gz", {"expressed": 500, "silent": 300}, scale=100)
    groups = simulate_conditions(4, 3, 3, changed=(0.1, 0.5), scale=0.8, individual=0.03, rows=300, flank=15)[:2]
    for group, matrices in zip(("control", "mutant"), groups, strict=True):
        for number, matrix in enumerate(matrices, 1):
            labels = Labels(f"{group}{number}", "CG", "intron-exon")
            save(replace(matrix, labels=labels), folder / f"matrix_{group}{number}.tsv")
