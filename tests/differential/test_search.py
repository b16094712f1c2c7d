"""Windows, their choice, q-values and neighbours, each against the slow and obvious way."""

import numpy as np
import pytest
from scipy import stats

from cpgkit.core.coordinates import key_of
from cpgkit.differential import pieces
from cpgkit.differential.discovery import QValues, ScoreTally, by_chance, by_decoys, gate
from cpgkit.differential.neighbours import NO_GENE, nearest_genes
from cpgkit.differential.scan import best_without_overlap
from cpgkit.differential.stretches import cluster_edges, windows
from cpgkit.methylome.counts import Counts
from cpgkit.methylome.design import two_groups


def test_windows_span_no_gap_and_reach_every_site_of_a_cluster():
    keys = np.cumsum(np.random.default_rng(1).choice([10, 500, 501], 3000, p=[0.9, 0.05, 0.05]))
    covered = np.zeros(len(keys), bool)
    for size, starts, ends in windows(cluster_edges(keys, 500)):
        for start, end in zip(starts, ends, strict=True):
            assert 3 <= end - start <= size
            assert np.diff(keys[start:end]).max() <= 500
            covered[start:end] = True
    cluster = np.cumsum(np.diff(keys, prepend=0) > 500)
    assert (covered == (np.bincount(cluster)[cluster] >= 3)).all()


@pytest.mark.parametrize("seed", range(5))
def test_the_choice_of_windows_is_the_greedy_one(seed):
    random = np.random.default_rng(seed)
    starts, scores = random.integers(0, 400, 300), random.integers(0, 100, 300).astype(float)
    ends, expected = starts + random.integers(1, 25, 300), []
    for new in sorted(range(300), key=lambda place: -scores[place]):
        if all(ends[new] <= starts[old] or ends[old] <= starts[new] for old in expected):
            expected.append(new)
    assert best_without_overlap(starts, ends, scores).tolist() == sorted(expected, key=starts.__getitem__)


def test_without_decoys_the_q_values_are_benjamini_and_hochbergs():
    p_values = np.random.default_rng(1).beta(0.3, 1, 2000)
    scores = -np.log(p_values)
    q_values = QValues(ScoreTally().add(scores), by_chance(2000))(scores)
    assert q_values == pytest.approx(stats.false_discovery_control(p_values), rel=0.01)


def test_the_decoys_calls_over_ours_is_the_rate():
    ours, decoys = np.arange(10.0, 60), np.array([9, 9.5, 11.5, 30.5, 30.5])
    rate = QValues(ScoreTally().add(ours), by_decoys(ScoreTally().add(decoys), 4, 8, 1000))
    assert rate(np.array([10.0, 12])) == pytest.approx([(3 + 1) / 4 / 50, (2 + 1) / 4 / 48])
    assert 0 < rate.smallest < 1 / 4 / 29


@pytest.mark.parametrize(("calls", "expected"), [(2, 3 * 0.04), (40, 0.04)])
def test_only_a_short_list_is_corrected_for_the_three_lists(calls, expected):
    scores = np.full(calls, -np.log(0.04 * calls / 1000))  # Benjamini and Hochberg give each 0.04
    rates = QValues(ScoreTally().add(scores), by_chance(1000)), QValues(ScoreTally(), by_chance(1000))
    gate(rates)
    assert rates[0](scores) == pytest.approx(expected, rel=0.01)


def test_the_nearest_gene_is_the_nearest():
    random = np.random.default_rng(4)
    gene_sequences, sequences = random.integers(1, 3, 30), random.integers(0, 4, 300)
    gene_starts, starts = (key_of(on, random.integers(0, 9000, len(on))) for on in (gene_sequences, sequences))
    gene_ends, ends = gene_starts + random.integers(1, 900, 30), starts + random.integers(1, 300, 300)
    for row, (gene, distance) in enumerate(zip(*nearest_genes(starts, ends, gene_starts, gene_ends), strict=True)):
        gaps = np.maximum(np.maximum(gene_starts - ends[row], starts[row] - gene_ends), 0)
        if sequences[row] in gene_sequences:
            assert distance == gaps[gene] == gaps.min()
        else:
            assert gene == NO_GENE


def tables(keys, width):
    reads = np.ones((2, len(keys)), int)
    whole = Counts(keys, keys, keys, reads, reads)
    return [whole.take(slice(start, start + width)) for start in range(0, len(keys), width)]


def test_pieces_end_at_gaps_and_lose_no_site(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_SITES", 100)
    keys = np.cumsum(np.random.default_rng(1).choice([10, 900], 2000, p=[0.9, 0.1]))
    found = [piece.keys for piece in pieces.pieces(tables(keys, 170), 500)]
    assert np.concatenate(found).tolist() == keys.tolist()
    assert max(map(len, found)) <= 100
    assert {900} == {keys[np.searchsorted(keys, piece[-1]) + 1] - piece[-1] for piece in found[:-1]}


def test_the_training_sample_is_bounded_and_even():
    training = pieces.TrainingSample(two_groups(["a"], ["b"]))
    for table in tables(np.arange(1_000_000), 70_001):
        training.add(table)
    per_tenth = np.bincount(training.counts.keys // 100_000)
    assert per_tenth.min() > 0.95 * per_tenth.max()
    assert 80_000 <= per_tenth.sum() <= 160_000
