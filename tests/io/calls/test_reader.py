import gzip
import random
import re

import numpy as np
import pandas as pd
import pysam
import pytest

import cpgkit
from cpgkit import DataError, MatrixOptions
from simulate.genomes import gff3_text
from simulate.methylomes import FORMATS, MERGED_FORMATS, calls_text, merged_text, write_bigwig
from simulate.sequences import write_text
from tests.io.calls.example import GENOME, SITES, merged_truth, read, refusal, truth

COUNTED = [form for form in FORMATS if form not in ("fractions.bedGraph", "percent.bedGraph")]
COVERAGE = calls_text(SITES, "bismark.cov")


@pytest.mark.parametrize("form", COUNTED)
@pytest.mark.parametrize("seed", range(3))
def test_any_order_block_size_and_line_end(tmp_path, form, seed):
    chance = random.Random(f"{form}{seed}")
    text = calls_text(chance.sample(SITES, len(SITES)) if seed else SITES, form)
    path = tmp_path / "dataset_1.dat"
    path.write_bytes(text.replace("\n", chance.choice(["\n", "\r\n", "\r"])).encode())
    if seed == 1:
        path.write_bytes(gzip.compress(path.read_bytes()))
    if seed == 2:
        pysam.tabix_compress(str(path), str(path := tmp_path / "dataset_2.dat"))
    assert read(path, chance.choice([2000, 9999, 999_999])) == truth()


@pytest.mark.parametrize("form", MERGED_FORMATS)
def test_formats_of_whole_cpgs(tmp_path, form):
    path = write_text(tmp_path / "x", merged_text(SITES, form))
    assert read(path) == read(path, merge_strands=True) == merged_truth()
    with pytest.raises(DataError, match="the strands are merged in"):
        cpgkit.divergence(path, write_text(tmp_path / "apart", COVERAGE))


def test_one_methylome_in_every_format_gives_one_matrix(tmp_path):
    annotation = write_text(tmp_path / "genes", gff3_text(GENOME.genes))
    paths = [write_text(tmp_path / form, calls_text(SITES, form)) for form in FORMATS]
    paths.append(write_bigwig(tmp_path / "x.bw", SITES).rename(tmp_path / "dataset_3.dat"))
    first, *others = (cpgkit.matrix(path, annotation, MatrixOptions(min_coverage=1)) for path in paths)
    assert first.count().sum() > 30
    for other in others:
        pd.testing.assert_frame_equal(other, first, atol=1e-6)


@pytest.mark.parametrize("form", [form for form in FORMATS if FORMATS[form][1]])
@pytest.mark.parametrize("context", ["CHG", "CHH", "all"])
def test_contexts(tmp_path, form, context):
    assert read(write_text(tmp_path / "x", calls_text(SITES, form)), context=context) == truth(context)


@pytest.mark.parametrize(("context", "shift"), [("CG", 1), ("CHG", 2)])
def test_merging_strands(tmp_path, context, shift):
    expected = {}
    for site in SITES:
        if site.context == context and site.total:
            place = site.chrom, site.start - shift * (site.strand == "-")
            expected[place] = tuple(np.add(expected.get(place, 0), site[-2:]))
    path = write_text(tmp_path / "x", calls_text(SITES, "CX_report.txt"))
    assert read(path, context=context, merge_strands=True) == expected


def test_methyldackels_four_files_of_one_bam_agree(reference):
    def path(kind):
        return next((reference / "data/calls").glob(f"methyldackel.{kind}_*"))

    counts, fractions = read(path("default")), read(path("frac"))
    assert len(counts) == 384
    assert read(path("mk")) == counts
    assert {site: level for site, (level, _) in fractions.items()} == pytest.approx(
        {site: methylated / total for site, (methylated, total) in counts.items()}, abs=1e-6
    )
    assert read(path("mk"), merge_strands=True) == read(path("merged"))


@pytest.mark.parametrize(
    ("name", "site", "counts"),
    [
        ("bismark.CpG_report.gz", ("chr1", 910855), (1, 1)),
        ("bismark.cov.gz", ("chr1", 910855), (1, 1)),
        ("bsmap.methratio.txt", ("chr1", 116), (1, 2)),
        ("bsseeker.CGmap.gz", ("chr1", 79), (2, 9)),
        ("encode_rrbs.bedMethyl", ("chr12", 10028827), (40, 57)),
        ("methylKit.control1.myCpG.txt", ("chr21", 9826906), (18, 96)),
        ("methylKit.test1.myCpG.txt", ("chr21", 9764538), (3, 12)),
        ("methylpy.allc.txt", ("1", 78), (1, 5)),
        ("modkit.mixed_delim_h_m.bed", ("oligo_1512_adapters", 9), (1, 4)),
        ("modkit.nofilt.bed", ("oligo_1512_adapters", 9), (1, 4)),
        ("modkit.with_header.bed", ("oligo_1512_adapters", 9), (1, 4)),
        ("viewbs.CX_report.bgz", ("chr2", 1005), (2, 33)),
    ],
)
def test_public_files(reference, name, site, counts):
    assert read(reference / "data/calls" / name, context="all")[site] == counts


def test_no_public_file_of_cg_sites_is_refused(reference):
    data = reference / "data"
    paths = [*data.glob("replicates/*/*"), *data.glob("imr90/*.cov.gz")]
    paths += [
        path for kind in ("bismark", "encode", "methylKit", "methyld", "modkit") for path in data.glob(f"calls/{kind}*")
    ]
    assert len(paths) == 41
    for path in paths:
        assert set(cpgkit.read_calls(path)["context"]) == {"CG"}, path


def test_modkit_with_both_modifications_spaces_and_a_header(tmp_path):
    mixed = "".join(
        f"1\t{start}\t{start + 1}\t{code}\t9\t+\t0\t0\t255,0,0\t9 {100 * count / 9:.2f} {count} 1 {8 - count} 0 0 0 0\n"
        for start in (5, 2**32)
        for code, count in (("h", 3), ("m", 4), ("a", 1), ("21839", 2))
    )
    header = "chrom start end code score strand from to colour cover percent mod canon other del fail diff nocall\n"
    for text in (mixed, header.replace(" ", "\t") + mixed):
        path = write_text(tmp_path / "x", text)
        assert read(path) == {("1", 5): (4, 9), ("1", 2**32): (4, 9)}
        assert read(path, modification="5hmC") == {("1", 5): (3, 9), ("1", 2**32): (3, 9)}
        assert read(path, modification="6mA") == {("1", 5): (1, 9), ("1", 2**32): (1, 9)}
        assert read(path, modification="4mC") == {("1", 5): (2, 9), ("1", 2**32): (2, 9)}


def test_modkits_motifs_are_contexts(tmp_path):
    row = "c\t{0}\t{1}\t{2}\t9\t+\t{0}\t{1}\t255,0,0\t9\t0\t0\t9\t0\t0\t0\t0\t0\n"
    path = write_text(tmp_path / "x", row.format(1, 2, "m,CG,0") + row.format(7, 8, "m,CHH,0"))
    assert (list(read(path)), list(read(path, context="CHH"))) == ([("c", 1)], [("c", 7)])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text + text.splitlines(True)[3],
        lambda text: "\ufeffchr;start;end;percent;C;T\n" + text.replace("\t", ";").replace(".", ","),
        lambda text: "Sample 1, replicate 2\n\n" + text.replace("\t", ","),
        lambda text: text.replace("\t", "  "),
        lambda text: text.replace("\n", "\t\n"),
        lambda text: text.replace("\n", "\tgene 1\t7\n"),
    ],
)
def test_files_as_people_save_them(tmp_path, change):
    assert read(write_text(tmp_path / "x", change(COVERAGE))) == truth()


def test_positions_as_r_writes_them(tmp_path):
    assert read(write_text(tmp_path / "x", "1\t1e+05\t1e+05\t50\t2\t2\n")) == {("1", 99_999): (2, 4)}


def test_two_readings_are_both_named_and_format_decides(tmp_path):
    path = write_text(tmp_path / "x", "c\t10\t11\t50.000000\t2\t2\nc\t20\t21\t25.000000\t1\t3\n")
    with pytest.raises(DataError, match=r"--format methyldackel.*--format bismark-merged"):
        read(path)
    assert list(read(path, format="bismark-merged")) == [("c", 9), ("c", 19)]
    assert list(read(path, format="methyldackel")) == [("c", 10), ("c", 20)]


LAST = COVERAGE.count("\n") + 1


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (COVERAGE + "chr1\t9999\t9999\t50\t1\t1\nchr1\t9999\t9999\t0\t0\t2\n", {}, "chr1:9999 is listed twice"),
        (COVERAGE + "chr1\t9999\t99", {}, f"line {LAST}: this row has 3 column"),
        (COVERAGE + "chr1\t9999\t9999\t50\t1\t", {}, f"line {LAST}: the file seems cut off"),
        (COVERAGE + "chr1\t9999\t9999\t50\t1\t\n", {}, f"line {LAST}: the counts are missing"),
        (COVERAGE + "chr1\t9999\t9999\t50\t-1\t3\n", {}, f"line {LAST}: the counts"),
        (COVERAGE + "chr1\t9998\t9999\t50\t1\t1\n", {}, f"line {LAST}: start and end are not"),
        (COVERAGE + "chr1\t0\t0\t50\t1\t1\n", {}, f"line {LAST}: the position"),
        (COVERAGE + "chr1\t9.999\t9.999\t50\t1\t1\n", {}, f"line {LAST}: '9.999' in column 2 is not a whole"),
        (COVERAGE, {"merge_strands": True}, "gives no strands"),
        (COVERAGE + "chr1\t9999\t9999\t50\t5\t10\n", {}, f"line {LAST}: the level does not agree"),
        (COVERAGE, {"modification": "5hmC"}, "names no modifications"),
        (COVERAGE, {"format": "bedmethyl"}, "too few"),
        ("c\t5\t5\t50\t5\t10\n" * 3, {}, "look like Bismark coverage.*the level does not agree"),
        ("c\t0\t1000\t0.5\n", {}, "line 1: .*the row spans more than one site"),
        ("c\t0\t1\t500\n", {}, "neither a fraction nor a percentage"),
        (gff3_text(GENOME.genes), {}, "this is an annotation"),
        ("a\tb\t1\nc\td\t2\n", {}, "not per-cytosine calls"),
        (
            "chrBase\tchr\tbase\tstrand\tcoverage\tfreqC\tfreqT\nc.1\tc\t1\tF\t4\t25\t25\n",
            {},
            "line 2: .*do not add up to 100",
        ),
        (">chr1\nACGT\n", {}, "a FASTA file"),
        ("", {}, "the file is empty"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_bad_calls(tmp_path, text, options, message):
    assert re.search(message, refusal(write_text(tmp_path / "x", text), **options))
