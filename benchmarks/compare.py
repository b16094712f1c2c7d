"""``compare`` on a matrix of the paper's largest size, against a plain R script, and at ten times the rows."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import BASELINES, CPGKIT, Case, Result, cached, measure, side_by_side
from simulate.matrices import save, save_as_deeptools, simulate_conditions, simulate_matrix

ROWS, FLANK = 20_784, 200


def targets(folder: Path) -> Iterator[Result]:
    usual, large = (
        cached(
            folder / f"compare-{rows}.tsv", lambda path, rows=rows: save(simulate_matrix(31, rows, FLANK)[0], path)
        ).name
        for rows in (ROWS, 10 * ROWS)
    )
    script = f"Rscript '{BASELINES / 'compare_baseline.R'}' {usual}"
    ours, baseline = side_by_side([f"{CPGKIT} compare {usual} --out-dir compared", script], folder, 7)
    yield Result("compare, 20,784 x 400", ours, "compare_baseline.R", baseline.seconds, "at least 3x")
    yield Result(
        "compare, 207,840 x 400",
        measure(f"{CPGKIT} compare {large} --out-dir compared", folder),
        "itself, on a tenth of the rows",
        ours.seconds,
        "at most 12 times as long, under 2 GB",
    )


def _table(name: str, rows: int, flank: int, **settings: float):
    def prepare(folder: Path, scale: float) -> None:
        cached(folder / name, lambda path: save(simulate_matrix(32, int(rows * scale), flank, **settings)[0], path))

    return prepare


def _deeptools(folder: Path, scale: float) -> None:
    def write(path: Path) -> None:
        save_as_deeptools({"sample": simulate_matrix(33, int(15_000 * scale), 100, cpg_scale=2)[0]}, path)

    cached(folder / "deeptools.gz", write)


def _groups(folder: Path, scale: float) -> None:
    def write(path: Path) -> None:
        groups = simulate_conditions(34, 3, 3, (0.1, 0.2), rows=int(15_000 * scale), flank=100)[:2]
        for stem, matrices in zip("ct", groups, strict=True):
            for number, matrix in enumerate(matrices, 1):
                save(matrix, folder / f"{stem}{number}.tsv")
        path.touch()

    cached(folder / "groups.made", write)


_SPARSE = _table("cg.tsv", 15_000, 250, changed=0.05)

CASES = [
    Case("compare", "15,000 x 500", _SPARSE, "compare cg.tsv --out-dir out", "cpgkit.compare('cg.tsv').summary"),
    Case(
        "compare, CHH density",
        "10,000 x 200, a third filled",
        _table("chh.tsv", 10_000, 100, cpg_scale=10),
        "compare chh.tsv --out-dir out",
        "cpgkit.compare('chh.tsv').summary",
    ),
    Case(
        "compare --completion paper",
        "15,000 x 500",
        _SPARSE,
        "compare cg.tsv --completion paper --out-dir out",
        "cpgkit.compare('cg.tsv', cpgkit.CompareOptions(completion='paper')).summary",
    ),
    Case(
        "compare, 3 against 3",
        "6 x 15,000 x 200",
        _groups,
        "compare --control c1.tsv c2.tsv c3.tsv --treatment t1.tsv t2.tsv t3.tsv --out-dir out",
        "cpgkit.compare(control=['c1.tsv', 'c2.tsv', 'c3.tsv'], treatment=['t1.tsv', 't2.tsv', 't3.tsv']).contrast",
    ),
    Case(
        "compare --block-size",
        "15,000 x 500",
        _SPARSE,
        "compare cg.tsv --block-size 50 --out-dir out",
        "cpgkit.compare('cg.tsv', cpgkit.CompareOptions(block_size=50)).summary",
    ),
    Case(
        "compare --completed, both formats",
        "15,000 x 500",
        _SPARSE,
        "compare cg.tsv --completed out/completed.tsv --completed-deeptools out/completed.gz --out-dir out",
        "cpgkit.compare('cg.tsv').completed",
    ),
    Case(
        "compare, deepTools input",
        "15,000 x 200",
        _deeptools,
        "compare deeptools.gz --out-dir out",
        "cpgkit.compare('deeptools.gz').summary",
    ),
]
