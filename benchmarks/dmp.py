"""dmp on large tables. It has no peer here: what matters is that memory follows the candidate sites alone."""

from collections.abc import Iterator
from pathlib import Path

import cpgkit
from benchmarks.gof import SITES_PER_ROW, USUAL, write_divergences
from benchmarks.timing import Case, Result
from simulate.experiment import plan, write_genes

SEED = 51
COMMAND = "dmp --out-dir out --models models.tsv --control control.tsv --treatment treatment.tsv"
CALL = "cpgkit.dmp(models='models.tsv', controls='control.tsv', treatments='treatment.tsv'{})"


def prepare(folder: Path, scale: float) -> None:
    if (folder / "models.tsv").exists():
        return
    rows = int(USUAL * scale)
    tables = [folder / "control.tsv", folder / "treatment.tsv"]
    for treated, path in enumerate(tables):
        write_divergences(path, rows, SEED, treated=bool(treated))
    write_genes(plan(int(rows * SITES_PER_ROW), SEED).genes, folder / "genes.gff3")
    cpgkit.gof(tables).save_models(folder / "models.tsv")


def targets(_: Path) -> Iterator[Result]:
    return iter(())


CASES = [
    Case("dmp", "2 tables of 1 million rows", prepare, COMMAND, CALL.format("")),
    Case(
        "dmp --rule cut-point",
        "the same",
        prepare,
        f"{COMMAND} --rule cut-point",
        CALL.format(", options=cpgkit.DmpOptions(rule='cut-point')"),
    ),
    Case(
        "dmp --annotation",
        "the same, and 32,500 genes",
        prepare,
        f"{COMMAND} --annotation genes.gff3",
        CALL.format(", annotation='genes.gff3'"),
    ),
]
