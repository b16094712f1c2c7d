"""Boundary matrices in which CpG loss makes a false step, with or without a true one."""

import gzip
import json
from pathlib import Path

import numpy as np

from cpgkit.io.stored.matrix_writer import write_matrix
from cpgkit.methylome.region_matrix import Matrix

METHYLATED_SHARE = 0.6
METHYLATED, UNMETHYLATED = (12, 2), (1, 15)  # the Beta distributions of the rows' levels
CPG_RATES = np.array([[0.05, 0.06], [0.008, 0.03]])  # by (methylated, downstream)


def simulate_matrix(seed, rows=5000, flank=100, changed=0.0, extra_depth=10, cpg_scale=1.0, own_levels=False):
    """A matrix and its true step. In a ``changed`` share of the methylated rows, the upstream side is unmethylated.

    Each site has 3 + Poisson(extra_depth) reads. With ``own_levels``, a row's sides share only their state.
    """
    random = np.random.default_rng(seed)
    methylated = random.random(rows) < METHYLATED_SHARE

    def draw_levels():
        return np.where(methylated, random.beta(*METHYLATED, rows), random.beta(*UNMETHYLATED, rows))

    after = draw_levels()
    before = draw_levels() if own_levels else after
    before = np.where(methylated & (random.random(rows) < changed), random.beta(*UNMETHYLATED, rows), before)
    rates = (CPG_RATES * cpg_scale)[methylated.astype(int)]
    found = []
    for start in range(0, rows, 5000):
        chances = np.repeat(rates[start : start + 5000], flank, axis=1)
        found.append(np.flatnonzero(random.random(chances.shape) < chances) + start * 2 * flank)
    row, column = np.divmod(np.concatenate(found), 2 * flank)
    depth = 3 + random.poisson(extra_depth, len(row))
    levels = random.binomial(depth, np.where(column < flank, before[row], after[row])) / depth
    regions = [f"chr1:{(index + 1) * 10 * flank}:{'+-'[index % 2]}:gene{index + 1}" for index in range(rows)]
    return Matrix(regions, np.arange(-flank, flank), row, column, levels), float((after - before).mean())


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
