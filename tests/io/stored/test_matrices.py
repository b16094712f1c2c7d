"""Reading and writing matrices: ours, deepTools', and others' as people save them."""

import bz2
import gzip
import io
import json
import lzma
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cpgkit import DataError
from cpgkit.io.stored import matrix_writer as matrix_module
from cpgkit.io.stored.deeptools import write_boundaries
from cpgkit.io.stored.matrix_reader import MatrixReading, matrix_from_frame, read_matrix
from cpgkit.io.stored.matrix_writer import matrix_frame, write_matrix
from cpgkit.methylome.region_matrix import MAX_COLUMNS, Labels
from simulate.matrices import dense, from_dense, save, save_as_deeptools, simulate_matrix

_ = np.nan

# Later releases must go on reading this.
STORED = "region\t-2\t-1\t0\t1\nchr1:100:+:a\t0.25\tNA\t1.0\tNA\nchr1:200:-\tNA\tNA\tNA\tNA\n2:5:+\tNA\t0.0\tNA\t0.5\n"
LEVELS = [[0.25, _, 1, _], [_, _, _, _], [_, 0, _, 0.5]]

# Written by computeMatrix 4.0.0, less the settings that are not read, from tracks with values at 99, 100, 299 and 300.
DEEPTOOLS = (
    '@{"upstream":[2,2],"downstream":[2,2],"body":[0,0],"bin size":[1,1],"ref point":["TSS","TSS"],'
    '"missing data as zero":false,"skip zeros":false,"group_labels":["g1","g2"],"group_boundaries":[0,2,3],'
    '"sample_labels":["a","b"],"sample_boundaries":[0,4,8]}\n'
    "chr1\t100\t200\tplus\t0\t+\tnan\t0.100000\t0.200000\tnan\tnan\t0.050000\t0.100000\tnan\n"
    "chr1\t200\t300\tminus\t0\t-\tnan\t0.600000\t0.500000\tnan\tnan\t0.300000\t0.250000\tnan\n"
    "chr1\t600\t700\tchr1:600-700\t.\t.\tnan\tnan\tnan\tnan\tnan\tnan\tnan\tnan\n"
)


@pytest.fixture
def read(tmp_path):
    def read_text(text, size=1 << 20, **options):
        path = tmp_path / "matrix"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_matrix(path, MatrixReading(**options), 2, size)

    return read_text


def test_the_stored_format(read):
    matrix, stream = read(STORED), io.BytesIO()
    assert matrix.regions == ["chr1:100:+:a", "chr1:200:-", "2:5:+"]
    np.testing.assert_array_equal(dense(matrix), LEVELS)
    write_matrix(matrix, stream)
    assert stream.getvalue().decode() == STORED


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + STORED.replace("\n", "\r\n"),
        STORED.replace("\t", ","),
        STORED.replace("\t", " "),
        STORED.replace("\t", " \t "),
        STORED.replace("\t", ";").replace(".", ","),
        STORED.replace("NA", ""),
        STORED.replace("NA", "NaN"),
        STORED.replace("region\t", ""),
        STORED.replace("region", ""),
        STORED.replace("region\t-2\t-1\t0\t1", '"X.2"\t"X.1"\t"X0"\t"X1"').replace("2:5:+", '"2:5:+"'),
        STORED.replace("chr1:100:+:a", "1").replace("chr1:200:-", "2").replace("2:5:+", "3"),
        "\n".join(line.partition("\t")[2] for line in STORED.split("\n")),
        "Levels in liver\n\n" + STORED + "\t\t\t\t\n",
        STORED.replace("2:5:+", "region\t-2\t-1\t0\t1\n2:5:+"),
        STORED.replace("-2\t-1", "\u22122\t\u22121"),
        STORED.rstrip(),
        STORED.replace("\n", "\t\n"),
        gzip.compress(STORED.encode(), mtime=0),
    ],
)
def test_saved_another_way(read, text):
    matrix = read(text)
    assert matrix.positions.tolist() == [-2, -1, 0, 1]
    np.testing.assert_array_equal(dense(matrix), LEVELS)


@pytest.mark.parametrize(
    ("header", "positions"),
    [("", [-1, 0, 1, 2]), ("id\ta\tb\tc\td\n", [-1, 0, 1, 2]), ("id\t10\t20\t30\t40\n", [-10, 0, 10, 20])],
)
def test_a_matrix_from_elsewhere_needs_its_boundary(read, header, positions):
    text = header + STORED.partition("\n")[2]
    with pytest.raises(DataError, match="--boundary"):
        read(text)
    matrix = read(text, boundary=1)
    assert matrix.positions.tolist() == positions
    np.testing.assert_array_equal(dense(matrix), LEVELS)


def test_bare_levels_and_percentages(read):
    matrix = read("25,NA,100,NA\nNA,NA,NA,NA\nNA,0,NA,50\n", boundary=2, percent=True)
    assert matrix.regions == ["line 1", "line 2", "line 3"]
    np.testing.assert_array_equal(dense(matrix), LEVELS)


@pytest.mark.parametrize("seed", range(12))
def test_any_block_size_and_line_end_give_what_pandas_reads(read, seed, monkeypatch):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(matrix_module, "_WRITTEN_CELLS", int(random.integers(1, 500)))
    shape = random.integers(1, 300), random.integers(2, 30)
    levels, stream = np.where(random.random(shape) < random.random(), random.random(shape) ** 9, np.nan), io.BytesIO()
    write_matrix(from_dense(levels), stream)
    expected = pd.read_csv(io.BytesIO(stream.getvalue()), sep="\t", index_col=0, dtype=str).map(float)
    np.testing.assert_allclose(expected, levels, rtol=1e-6)
    text = stream.getvalue().replace(b"\n", [b"\n", b"\r\n", b"\r"][seed % 3])
    matrix = read(text.replace(b"NA", [b"NA", b"nan", b"", b"N/A"][seed % 4]), int(random.integers(50, 5000)))
    assert matrix.regions == expected.index.tolist()
    np.testing.assert_array_equal(dense(matrix), expected)


def test_odd_names_stay_text(tmp_path):
    names = ["=1+1", "-x", "%s %d", 'say "hi"', "a\tb", "#5", "基因", "$(x) `y`"]
    matrix = from_dense([[0.5, 1]] * len(names))
    matrix.regions[:] = names
    path = save(matrix, tmp_path / "m.tsv")
    assert "\n'=1+1\t0.5" in path.read_text()
    assert read_matrix(path, MatrixReading()).regions == names


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (STORED.replace("0.5", "50"), {}, r"line 4: the value 50 of '2:5:\+' at position 1 is outside 0..1.*--percent"),
        (STORED.replace("0.25", "-1"), {}, "line 2: the value -1 .* outside 0..1"),
        (STORED.replace("0.25", "inf"), {}, "line 2: the value inf"),
        (STORED.replace("0.25", "high"), {}, "line 2: 'high' in column -2 is not a number"),
        (STORED.replace("0.25\t", ""), {}, "line 2: this row has 4 column"),
        (STORED[:-8], {}, "line 4: this row has 3 column"),
        (STORED.replace("-2\t-1", "-1\t-2"), {}, "do not ascend"),
        (STORED.partition("\n")[0] + "\n", {}, "no rows"),
        (STORED, {"boundary": 4}, "leaves none of the 4"),
        (STORED, {"percent": True}, "Leave out --percent"),
        (STORED, {"sample": "a"}, "not a deepTools matrix"),
        ("", {}, "the file is empty"),
        (">gene\nACGT\n", {}, "FASTA"),
        ("chr1\t5\t5\t50\t1\t1\nchr1\t9\t9\t0\t0\t3\n", {}, "Run 'cpgkit matrix' on it first"),
        (gzip.compress(STORED.encode(), mtime=0)[:-12], {}, "truncated"),
        (DEEPTOOLS, {}, "2 samples: 'a', 'b'. Choose one with --sample"),
        (DEEPTOOLS, {"sample": "c"}, "no single sample is named 'c'"),
        (DEEPTOOLS, {"sample": "a", "group": "3"}, "no single group"),
        (DEEPTOOLS.replace('as zero":false', 'as zero":true'), {}, "--missingDataAsZero"),
        (DEEPTOOLS.replace('zeros":false', 'zeros":true'), {}, "--skipZeros"),
        (DEEPTOOLS.replace('"skip zeros":false', '"min threshold":0'), {}, "--minThreshold"),
        (DEEPTOOLS.replace('"skip zeros":false', '"bin avg type":"sum"'), {}, "--averageTypeBins"),
        (DEEPTOOLS.replace('"body":[0,0]', '"body":[2,2]'), {"sample": "a"}, "scale-regions"),
        (DEEPTOOLS.replace('"upstream":[2,2]', '"upstream":[0,0]'), {"sample": "a"}, "both sides of a boundary"),
        (DEEPTOOLS[:100], {}, "line 1: the deepTools header is damaged"),
        (DEEPTOOLS.replace("[0,4,8]", "[0,-4,8]"), {"sample": "2"}, "header is damaged"),
        (DEEPTOOLS.rpartition("chr1\t600")[0], {"sample": "a"}, "promises 3 rows, but there are 2"),
        (DEEPTOOLS.replace("[0,4,8]", "[0,5,10]"), {"sample": "a"}, "promises 10 values"),
        (DEEPTOOLS.replace("[0,2,3]", "[0,2,3000000000]"), {"sample": "a"}, "past the limit"),
        ("r" + "\tNA" * (MAX_COLUMNS + 1) + "\n", {}, "past the limit"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_bad_matrices(read, text, options, message):
    with pytest.raises(DataError, match=message):
        read(text, **options)


def test_too_many_cells_are_refused_from_the_first_block(tmp_path):
    path = save(from_dense(np.full((100, 400), np.nan)), tmp_path / "huge.tsv")
    with path.open("ab") as stream:
        stream.truncate(10**10)  # a hole, which takes no space
    with pytest.raises(DataError, match="past the limit"):
        read_matrix(path, MatrixReading(), size=50_000)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_matrix_is_judged_by_its_start(tmp_path, monkeypatch, compress):
    monkeypatch.setattr("cpgkit.methylome.region_matrix.MAX_CELLS", 50_000_000)
    monkeypatch.setattr("cpgkit.io.text.streams._SAMPLE_BYTES", 1 << 20)
    text = save(from_dense(np.full((1000, 400), np.nan)), tmp_path / "plain").read_bytes()
    path = tmp_path / "matrix"
    path.write_bytes(compress(text))
    assert read_matrix(path, MatrixReading()).shape == (1000, 400)
    with path.open("ab") as stream:
        stream.write(compress(text) * 10)
        stream.truncate(10**10)  # reading on would report damage instead
    with pytest.raises(DataError, match="past the limit"):
        read_matrix(path, MatrixReading())


def test_zeros_for_missing_are_refused(read, tmp_path):
    levels = np.nan_to_num(dense(simulate_matrix(1, 50, 10, cpg_scale=4)[0]))
    text = save(from_dense(levels), tmp_path / "zeros").read_text()
    with pytest.raises(DataError, match="seem to be written as 0"):
        read(text)
    np.testing.assert_allclose(dense(read(text, zeros_are_levels=True)), levels, rtol=1e-6)


@pytest.mark.parametrize("first", ["chr1:100:+:a", "chr1:100:-", "a|b"])
def test_labels_are_carried_by_a_plain_table(read, tmp_path, first):
    labels = Labels('O\'Neil #1, 蜜蜂|x="y";', "CHG", "start", "transposable_element")
    matrix = replace(read(STORED), labels=labels)
    matrix.regions[0] = first
    text = save(matrix, tmp_path / "m").read_text()
    plain = pd.read_csv(io.StringIO(text), sep=r"\s+", comment="#", index_col="region")
    np.testing.assert_array_equal(plain, LEVELS)
    assert plain.index[0].split(":")[:3] == first.split(":")[:3] or ":" not in first
    for saved in (text, plain[::-1].to_csv()):
        assert (read(saved).labels, sorted(read(saved).regions)) == (labels, sorted(matrix.regions))
    assert matrix_from_frame(matrix_frame(matrix), MatrixReading()).labels == labels


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_as_r_saves_it(read, tmp_path):
    save(replace(read(STORED), labels=Labels("WT", "CG", "tss")), tmp_path / "m")
    script = """
        n <- 0
        both <- c(TRUE, FALSE)
        for (named in both) for (check in both) for (save in c(write.csv, write.csv2, write.table)) {
            m <- read.delim("m", row.names = if (named) 1, check.names = check)
            save(m, paste0("saved", n <- n + 1))
        }"""
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    saved = list(tmp_path.glob("saved*"))
    assert len(saved) == 12
    for path in saved:
        matrix = read_matrix(path, MatrixReading())
        assert (matrix.regions, matrix.labels.sample) == (read(STORED).regions, "WT"), path.read_text()
        assert matrix.positions.tolist() == [-2, -1, 0, 1]
        np.testing.assert_array_equal(dense(matrix), LEVELS)


def test_frames(read):
    frame = matrix_frame(read(STORED))
    assert (frame.index.name, frame.columns.tolist()) == ("region", [-2, -1, 0, 1])
    for given in (frame, frame.astype("Float64"), pd.read_csv(io.StringIO(STORED), sep="\t")):
        pd.testing.assert_frame_equal(matrix_frame(matrix_from_frame(given, MatrixReading())), frame)
    with pytest.raises(DataError, match="outside 0"):
        matrix_from_frame(frame * 100, MatrixReading())
    with pytest.raises(DataError, match="more than numbers"):
        matrix_from_frame(frame.astype(object).fillna("x"), MatrixReading())


def test_deeptools_samples_groups_and_strands(read):
    matrix = read(DEEPTOOLS, sample="b")
    assert matrix.regions == ["chr1:100:+:plus", "chr1:300:-:minus", "chr1:600:.:chr1:600-700"]
    assert (matrix.positions.tolist(), matrix.labels) == ([-2, -1, 0, 1], Labels("b"))
    np.testing.assert_array_equal(dense(matrix), [[_, 0.05, 0.1, _], [_, 0.3, 0.25, _], [_] * 4])
    first = read(DEEPTOOLS.replace("TSS", "TES").replace("100\t200", "100,150\t120,200"), sample="1", group="g1")
    assert first.regions == ["chr1:200:+:plus", "chr1:200:-:minus"]
    np.testing.assert_array_equal(dense(first), [[_, 0.1, 0.2, _], [_, 0.6, 0.5, _]])


@pytest.mark.parametrize("size", [300, 4000, 1 << 20])
def test_a_deeptools_group_across_blocks(tmp_path, size):
    samples = {label: simulate_matrix(seed, 400, 6, cpg_scale=5)[0] for seed, label in enumerate("abc")}
    path = save_as_deeptools(samples, tmp_path / "m.gz", {"x": 250, "y": 100, "z": 50})
    matrix = read_matrix(path, MatrixReading(sample="b", group="y"), 2, size)
    assert matrix.regions == samples["b"].regions[250:350]
    np.testing.assert_allclose(dense(matrix), dense(samples["b"])[250:350], atol=1e-6)


def test_written_for_deeptools():
    stream, levels = io.BytesIO(), np.array(LEVELS, np.float32)
    blocks = [(["HLA:1:100:+:a", "chr1:200:-"], levels[:2]), (["a\tname"], levels[2:])]
    write_boundaries(replace(from_dense(levels), positions=np.array([-10, 0, 10, 20])), blocks, stream)
    first, *rows = stream.getvalue().decode().splitlines()
    header = json.loads(first.removeprefix("@"))
    assert [header[key] for key in ("upstream", "downstream", "bin size")] == [[10], [30], [10]]
    assert (header["group_boundaries"], header["sample_boundaries"]) == ([0, 3], [0, 4])
    assert rows == [
        "HLA:1\t100\t101\tHLA:1:100:+:a\t.\t+\t0.250000\tnan\t1.000000\tnan",
        "chr1\t199\t200\tchr1:200:-\t.\t-\tnan\tnan\tnan\tnan",
        "unknown\t0\t1\ta name\t.\t.\tnan\t0.000000\tnan\t0.500000",
    ]
