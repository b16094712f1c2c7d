import random
import re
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
    if kind == "island":
        transcripts = [(strand, [(exons[0][0], exons[-1][1])], cds) for strand, exons, cds in transcripts]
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
    assert written.index[1:].str.fullmatch(r"chr\d:\d+:[+-]:gene\d+").all()
    assert written.index[0].endswith("|sample=calls|context=CG|boundary=intron-exon")
    np.testing.assert_allclose(written, cpgkit.matrix(inputs[1], inputs[3]), rtol=1e-6)


def test_sequence_names_must_agree(run, test_data, tmp_path):
    calls = test_data / "calls.cov.gz"
    other = write_text(tmp_path / "other.bed", "scaffold_9\t500\t900\n")
    assert "'scaffold_9'" in run("matrix", "--calls", calls, "--annotation", other, "--boundary", "start", status=1).err

    some = write_text(tmp_path / "some.bed", "chr1\t500\t900\nchrZ\t500\t900\n")
    finished = run("matrix", "--calls", calls, "--annotation", some, "--boundary", "start")
    assert "1 of 2 sequences" in finished.err
    assert [line.split("\t")[0][:10] for line in finished.out.splitlines()] == ["region", "chr1:500:+"]


def test_files_that_cannot_be_summed(run, test_data, tmp_path):
    def refusal(text):
        files = [test_data / "calls.cov.gz", write_text(tmp_path / "x", text)]
        return run("matrix", "--calls", *files, "--annotation", test_data / "genome.bed", status=1).err

    assert "cannot be pooled with counts" in refusal("chr1\t5\t6\t0.5\n")
    assert "the strands are merged in" in refusal("chr1\t5\t7\t50\t1\t1\n")


def test_the_advice_works_when_no_boundary_is_left(run, test_data):
    inputs = ["--calls", test_data / "calls_chr1.cov.gz", "--annotation", test_data / "genome.bed"]
    message = run("matrix", *inputs, "--flank", 1500, "--bin-size", 30, status=1).err
    assert "the exon is shorter than the flank" in message
    run("matrix", *inputs, "--flank", re.search(r"Set --flank to (\d+)", message)[1], "--bin-size", 30)
    assert "Try bins of 15" in run("matrix", *inputs, "--flank", 150, "--bin-size", 20, status=2).err


@pytest.mark.parametrize(
    ("annotation", "boundary", "message"),
    [
        ("islands", "intron-exon", "these regions have no introns"),
        ("islands", "utr5-cds", "these regions have no coding sequence"),
        ("genes", "island", "spliced genes, not islands"),
    ],
)
def test_a_boundary_that_does_not_fit_the_annotation(run, test_data, tmp_path, annotation, boundary, message):
    files = {"islands": write_text(tmp_path / "i.bed", "chr1\t500\t900\n"), "genes": test_data / "genome.bed"}
    inputs = ["--calls", test_data / "calls_chr1.cov.gz", "--annotation", files[annotation]]
    assert message in run("matrix", *inputs, "--boundary", boundary, status=1).err


def test_features_without_transcripts(run, test_data, tmp_path):
    rows = [("transposable_element", 1001, 2000, "+", "a"), ("transposable_element", 3001, 4000, "-", "b")]
    rows += [("gene", 5001, 6000, "+", "g"), ("exon", 5001, 6000, "+", "e;Parent=g")]
    gff = write_text(tmp_path / "gff", "".join("chr1\tx\t{}\t{}\t{}\t.\t{}\t.\tID={}\n".format(*row) for row in rows))
    calls, options = test_data / "calls_chr1.cov.gz", MatrixOptions("start", 500, feature="transposable_element")
    matrix = cpgkit.matrix(calls, gff, options)
    assert matrix.index.tolist() == ["chr1:1000:+:a", "chr1:4000:-:b"]
    bed = write_text(tmp_path / "bed", "chr1\t1000\t2000\ta\t0\t+\nchr1\t3000\t4000\tb\t0\t-\n")
    np.testing.assert_array_equal(matrix, cpgkit.matrix(calls, bed, MatrixOptions("start", 500)))
    assert "2 transposable element starts" in matrix.answer
    assert (
        "set --boundary to start"
        in run("matrix", "--calls", calls, "--annotation", gff, "--feature", "x", status=2).err
    )


def write_samples(folder, levels):
    """Cytosine reports of ten reads a site, and a BED file whose regions' starts have them all in reach."""
    random = np.random.default_rng(1)
    for name, level in levels.items():
        reads = enumerate(random.binomial(10, level, 600))
        write_text(folder / f"{name}.txt", "".join(f"1\t{10 * at + 5}\t+\t{c}\t{10 - c}\tCG\tCGA\n" for at, c in reads))
    bed = write_text(folder / "regions.bed", "".join(f"1\t{at}\t{at + 150}\n" for at in range(100, 6000, 200)))
    return ["--calls", *(folder / f"{name}.txt" for name in levels), "--annotation", bed, "--boundary", "start"]


def test_pooling_is_told_and_unlike_files_are_refused(run, tmp_path):
    pattern = np.tile([0.1, 0.9], 300)
    alike = run("matrix", *write_samples(tmp_path, {"a": pattern, "b": pattern}))
    assert "pooled from 2 files, in a+b." in alike.err
    assert "replicates" not in alike.err
    assert (
        "do not look like replicates" in run("matrix", *write_samples(tmp_path, {"a": pattern, "b": 1 - pattern})).err
    )
    inputs = write_samples(tmp_path, {"a": 0.2, "b": 0.2, "c": 0.01})
    assert "c and the others are not replicates" in run("matrix", *inputs, status=1).err
    assert "sample=all|" in run("matrix", *inputs, "--pool-unlike", "--name", "all").out


def test_a_matrix_for_each_sample_equals_a_run_for_each(run, tmp_path):
    inputs = write_samples(tmp_path, {"a": 0.8, "b": 0.1})
    run("matrix", *inputs, "--separate", "--name", "a", "--name", "../b", "--out-dir", tmp_path / "out")
    for file, name, calls in (("a.tsv", "a", inputs[1]), ("_._b.tsv", "../b", inputs[2])):
        alone = run("matrix", "--calls", calls, *inputs[3:], "--name", name).out
        assert (tmp_path / "out" / file).read_text() == alone
    assert "Give --out-dir" in run("matrix", *inputs, "--separate", "-o", tmp_path / "m", status=2).err
    assert "Add --separate" in run("matrix", *inputs, "--out-dir", tmp_path, status=2).err

    each = [cpgkit.matrix(calls, inputs[4], MatrixOptions("start"), separate=True) for calls in inputs[1:3]]
    assert cpgkit.compare(control=each[0], treatment=each[1]).summary["sample"].unique().tolist() == ["a", "b"]
