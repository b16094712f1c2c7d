import random
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import cpgkit
from cpgkit import MatrixOptions
from cpgkit.boundary.options import BOUNDARIES
from simulate.sequences import write_text


def random_transcripts(chance):
    """Crowded onto a coarse grid, so that exons often coincide, touch and overlap."""
    transcripts = []
    for _ in range(25):
        first = chance.randrange(250)
        edges = sorted(5 * edge for edge in chance.sample(range(first, first + 25), 2 * chance.randint(1, 5)))
        exons = list(zip(edges[::2], edges[1::2], strict=True))
        left, right = (chance.randrange(*exon) for exon in (exons[0], exons[-1]))
        transcripts.append((chance.choice("+-"), exons, (min(left, right), max(left, right) + 1)))
        if len(exons) > 2 and chance.random() < 0.4:
            transcripts.append((transcripts[-1][0], exons[1:], (exons[1][0], exons[1][0])))
    return transcripts


def slow_boundaries(transcripts, kind, flank):
    every_exon = [exon for _, exons, _ in transcripts for exon in exons]
    terminal = {exon for _, exons, _ in transcripts for exon in (exons[0], exons[-1])}
    splice_sites = {edge for _, exons, _ in transcripts for a, b in pairwise(exons) for edge in (a[1], b[0])}
    spans = [(exons[0][0], exons[-1][1]) for _, exons, _ in transcripts]

    def overlaps(intervals, start):
        return any(left < start + flank and right > start for left, right in intervals)

    for strand, exons, cds in transcripts:
        start, end = exons[0][0], exons[-1][1]
        left = (strand == "+") == (kind in ("intron-exon", "utr5-cds", "island", "tss", "start"))
        if "intron" in kind:
            for before, exon, after in zip(exons, exons[1:], exons[2:], strict=False):
                at, intron = (exon[0], exon[0] - before[1]) if left else (exon[1], after[0] - exon[1])
                intronic, exonic = (at - flank, at) if left else (at, at - flank)
                long_enough = min(intron, exon[1] - exon[0]) >= flank
                spliced = any(exonic < site < exonic + flank for site in splice_sites)
                if exon not in terminal and long_enough and not overlaps(every_exon, intronic) and not spliced:
                    yield at, strand
        elif "cds" in kind:
            at = cds[not left]
            if cds[0] < cds[1] and any(a <= at - flank and at + flank <= b for a, b in exons):
                yield at, strand
        elif kind == "center":
            yield (start + end) // 2, strand
        elif kind != "island" or (end - start >= flank and not overlaps(spans, start - flank if left else end)):
            yield start if left else end, strand


@pytest.mark.parametrize("kind", BOUNDARIES)
@pytest.mark.parametrize("seed", range(5))
def test_the_matrix_equals_a_plain_loops(tmp_path, monkeypatch, kind, seed):
    chance = random.Random(seed)
    monkeypatch.setattr("cpgkit.boundary.filling._ROWS_AT_ONCE", 4)
    transcripts = random_transcripts(chance)
    flank, bin_size = chance.choice([(5, 1), (6, 2), (4, 4)] if "cds" in kind else [(5, 1), (10, 1), (10, 5)])
    offset = chance.choice([0, 2**31])
    bed = "".join(
        f"7\t{offset + exons[0][0]}\t{offset + exons[-1][1]}\t.\t0\t{strand}\t{offset + cds[0]}\t{offset + cds[1]}\t0\t"
        f"{len(exons)}\t{''.join(f'{b - a},' for a, b in exons)}\t{''.join(f'{a - exons[0][0]},' for a, _ in exons)}\n"
        for strand, exons, cds in transcripts
    )
    counts, files = defaultdict(lambda: np.zeros(2)), []
    for replicate in range(2):
        sites = {place: (chance.randint(0, 2), chance.randint(1, 2)) for place in chance.sample(range(1400), 700)}
        for place, reads in sites.items():
            counts[place] += reads
        rows = (f"7\t{offset + place + 1}\t+\t{c}\t{t}\tCG\tCGA\n" for place, (c, t) in sites.items())
        files.append(write_text(tmp_path / str(replicate), "".join(rows)))

    expected = {}
    for at, strand in slow_boundaries(transcripts, kind, flank):
        reads = [counts[at + position if strand == "+" else at - 1 - position] for position in range(-flank, flank)]
        levels = pd.Series([c / (c + t) if c + t >= 3 else np.nan for c, t in reads])
        expected[f"7:{offset + at}:{strand}"] = levels.groupby(levels.index // bin_size).mean().to_numpy()
    matrix = cpgkit.matrix(files, write_text(tmp_path / "bed", bed), MatrixOptions(kind, flank, bin_size))
    assert sorted(matrix.index) == sorted(expected)
    assert list(matrix.columns) == list(range(-flank, flank, bin_size))
    np.testing.assert_allclose(matrix.loc[list(expected)], list(expected.values()))


def test_the_command_writes_the_table_and_counts_what_it_removed(run, test_data, tmp_path):
    inputs = ["--calls", test_data / "calls.cov.gz", "--annotation", test_data / "genome.gff3.gz"]
    finished = run("matrix", *inputs, "--flank", 100, "-o", tmp_path / "m")
    assert "left out 600 boundaries: the exon is first or last in a transcript" in finished.err
    written = pd.read_table(tmp_path / "m", index_col="region")
    assert list(written.columns) == [str(position) for position in range(-100, 100)]
    assert written.index.str.fullmatch(r"chr\d:\d+:[+-]:gene\d+").all()
    np.testing.assert_allclose(written, cpgkit.matrix(inputs[1], inputs[3]), rtol=1e-6)


def test_sequence_names_must_agree(run, test_data, tmp_path):
    calls = test_data / "calls.cov.gz"
    message = run("matrix", "--calls", calls, "--annotation", test_data / "other_assembly.gtf", status=1).err
    assert "the first has 'chr1', 'chr2', 'chr3', ..., and the second '1'" in message

    some = write_text(tmp_path / "some.bed", "chr1\t500\t900\nchrZ\t500\t900\n")
    finished = run("matrix", "--calls", calls, "--annotation", some, "--boundary", "start")
    assert "1 of 2 sequences" in finished.err
    assert [line.split("\t")[0] for line in finished.out.splitlines()] == ["region", "chr1:500:+"]


def test_files_that_cannot_be_summed(run, test_data, tmp_path):
    def refusal(text):
        files = [test_data / "calls.cov.gz", write_text(tmp_path / "x", text)]
        return run("matrix", "--calls", *files, "--annotation", test_data / "genome.bed", status=1).err

    assert "cannot be pooled with counts" in refusal("chr1\t5\t6\t0.5\n")
    assert "the strands are merged in" in refusal("chr1\t5\t7\t50\t1\t1\n")


def test_no_boundary_left(run, test_data):
    inputs = ["--calls", test_data / "calls.cov.gz", "--annotation", test_data / "genome.bed"]
    assert "the exon is shorter than the flank" in run("matrix", *inputs, "--flank", 500, status=1).err
    assert "multiple of --bin-size" in run("matrix", *inputs, "--bin-size", 7, status=2).err
