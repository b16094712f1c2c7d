"""The store, its spool and its tables of counts, against dictionaries."""

import random
import resource
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

from cpgkit import DataError
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.intervals import Cover
from cpgkit.methylome import counts, spool
from cpgkit.methylome.sites import Sites
from cpgkit.methylome.store import FileFacts, Methylome
from simulate.sequences import write_text


@dataclass
class Listed:
    """Calls from rows of key, strand, context, methylated and total."""

    rows: list
    block: int = 5
    name: str = "listed"
    has_counts: bool = True
    facts = FileFacts(np.ones(3, bool))

    def blocks(self):
        kinds = (np.int64, np.int8, np.int8, np.int32, np.int32)
        for start in range(0, len(self.rows), self.block):
            yield Sites(*map(np.array, zip(*self.rows[start : start + self.block], strict=True), kinds))


@pytest.fixture
def methylome(monkeypatch):
    """With limits so small that every kind of seam is met."""
    for module, name, value in ((spool, "RUN_SITES", 20), (spool, "RANGE_SITES", 24), (spool, "_MARK_EVERY", 4)):
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(counts, "MAX_CELLS", 30)
    index = SequenceIndex()
    index.numbers(pl.Series(["a", "b", "c"]))
    with Methylome(index) as opened:
        yield opened


def random_rows(chance, index):
    keys = index.keys(pl.Series(list("abc") * 60), np.repeat(np.arange(60), 3)).tolist()
    chosen = sorted(chance.sample(keys, chance.choice([1, 10, 150])))
    return [(key, (-1) ** key, 1 + key % 3, chance.randrange(5), chance.randrange(5, 9)) for key in chosen]


def rows_of(sites):
    return list(zip(*(field.tolist() for field in sites), strict=True))


@pytest.mark.parametrize("seed", range(20))
def test_samples_in_any_order_come_back_merged(methylome, seed):
    chance = random.Random(seed)
    samples = [random_rows(chance, methylome.index) for _ in range(chance.randint(1, 6))]
    for number, rows in enumerate(samples):
        given = rows + chance.choices(rows, k=chance.choice([0, 9]))  # exact repeats count once
        given = chance.choice([given, given[::-1], chance.sample(given, len(given))])
        methylome.add(str(number), Listed(given, chance.randint(1, 50)))

    ranges = list(methylome.by_range())
    assert [[row for sites in ranges for row in rows_of(sites[at])] for at in range(len(samples))] == samples

    marks = {row[0]: row[:3] for rows in samples for row in rows}
    reads = [{row[0]: row[3:] for row in rows} for rows in samples]
    found = [
        (row, list(zip(table.methylated[:, at], table.total[:, at], strict=True)))
        for table in methylome.counts()
        for at, row in enumerate(rows_of(table[:3]))
    ]
    assert found == [(marks[key], [own.get(key, (0, 0)) for own in reads]) for key in sorted(marks)]

    methylated, total = Counter(), Counter()
    for key, _, _, some, every in (row for rows in samples for row in rows):
        methylated[key] += some
        total[key] += every
    assert rows_of(methylome.pooled()) == [(*marks[key], methylated[key], total[key]) for key in sorted(marks)]
    assert rows_of(methylome.pooled(methylome.samples[-1:])) == samples[-1]


@pytest.mark.parametrize("seed", range(5))
def test_only_the_sites_within_are_kept(methylome, seed):
    chance = random.Random(seed)
    rows = random_rows(chance, methylome.index)
    starts = np.array([row[0] - 3 for row in chance.choices(rows, k=4)])
    methylome.add("x", Listed(chance.sample(rows, len(rows))), Cover(starts, starts + 7))
    assert rows_of(methylome.pooled()) == [row for row in rows if any(0 <= row[0] - start < 7 for start in starts)]


def test_opposite_strands_add_up_but_two_values_conflict(methylome):
    methylome.add("x", Listed([(7, 1, 1, 2, 5), (7, -1, 1, 1, 4)]))
    assert rows_of(methylome.pooled()) == [(7, 0, 1, 3, 9)]
    with pytest.raises(DataError, match="a:8 is listed twice"):
        methylome.add("y", Listed([(7, 1, 1, 2, 5), *((key, 1, 1, 0, 1) for key in range(9, 60)), (7, 1, 1, 3, 5)]))


def test_500_references_need_few_open_files(tmp_path):
    rows = "".join(f"c\t{10 * at}\t{10 * at}\t{20 * (at % 6)}\t{at % 6}\t{5 - at % 6}\n" for at in range(1, 31))
    paths = [write_text(tmp_path / f"{number}.cov", rows) for number in range(501)]
    command = [sys.executable, "-m", "cpgkit", "divergence", "--reference", *paths[1:], "--sample", paths[0]]
    subprocess.run(
        [*command, "--plain-levels", "-o", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40)),
        check=True,
        capture_output=True,
    )
    table = pl.read_csv(tmp_path / "out", separator="\t", null_values="NA")
    assert table.height >= 25
    assert (table["c1"] == 500 * table["c2"]).all()
