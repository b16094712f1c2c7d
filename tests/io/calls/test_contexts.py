"""Contexts, strands and positions: from the genome where there is one, and otherwise from the sites' spacing."""

import gzip
import random
from contextlib import closing

import numpy as np
import polars as pl
import pytest

import cpgkit
from cpgkit import CallsOptions, DataError, MatrixOptions, UsageError
from cpgkit.api.calls import open_methylome
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.io.sequence import cytosines
from cpgkit.methylome.sites import CONTEXT_NAMES
from simulate.genomes import make_genome
from simulate.methylomes import FORMATS, calls_text, merged_cpgs, write_bigwig
from simulate.sequences import write_text
from tests.io.calls.example import FASTA, GENOME, SITES, coverage_text, merged_truth, read, refusal, truth

CG = [site for site in SITES if site.context == "CG"]


@pytest.fixture
def genome(tmp_path):
    return write_text(tmp_path / "genome.fa", FASTA)


def slow_base(bases, position):
    padded = f"NN{bases.upper()}NN"
    if position >= len(bases) or bases[position].upper() not in "CG":
        return 0, "unknown", position >= len(bases) or bases[position].upper() != "N"
    strand, read_on = 1, padded[position + 2 : position + 5]
    if read_on[0] == "G":
        strand, read_on = -1, padded[position : position + 3][::-1].translate(str.maketrans("ACGT", "TGCA"))
    context = "CG" if read_on[1] == "G" else "unknown" if "N" in read_on else "CHG" if read_on[2] == "G" else "CHH"
    return strand, context, True


@pytest.mark.parametrize("seed", range(4))
def test_the_genomes_bases_against_a_slow_lookup(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(cytosines, "_BATCH_BASES", 50)
    monkeypatch.setattr(cytosines, "_WINDOW_BITS", 6)
    chance = random.Random(seed)
    sequences = {f"s{n}": "".join(chance.choices("ACGTNacgt", k=chance.choice([1, 2, 7, 300]))) for n in range(20)}
    path = write_text(tmp_path / "x", "".join(f">{name} x\n{b[:60]}\n{b[60:]}\n" for name, b in sequences.items()))
    places = [(name, position) for name, bases in sequences.items() for position in range(len(bases) + 2)]
    places = chance.sample(places, len(places)) if seed % 2 else places
    names, positions = zip(*places, ("absent", 3), strict=True)
    index = SequenceIndex()
    with closing(cytosines.Cytosines(path, index, 1 + seed // 2)) as genome:
        found = genome.at(index.keys(pl.Series(names), np.array(positions)))
    found = list(zip(found.strands, np.array(CONTEXT_NAMES)[found.contexts], found.known, strict=True))
    assert found == [*(slow_base(sequences[name], position) for name, position in places), (0, "unknown", False)]


@pytest.mark.parametrize("context", ["CG", "CHG", "CHH", "all"])
def test_the_genome_splits_a_file_of_all_contexts(tmp_path, genome, context):
    path = write_text(tmp_path / "x", coverage_text(random.Random(1).sample(SITES, len(SITES))))
    assert read(path, 5000, genome=genome, context=context) == truth(context)


@pytest.mark.parametrize("form", [form for form in FORMATS if not form.endswith(("s.bedGraph", "t.bedGraph"))])
def test_the_genome_lets_any_format_be_merged(tmp_path, genome, form):
    assert (
        read(write_text(tmp_path / "x", calls_text(SITES, form)), genome=genome, merge_strands=True) == merged_truth()
    )


def test_the_genome_settles_where_positions_count_from(tmp_path, genome):
    def sites(text):
        return read(write_text(tmp_path / "x", text), genome=genome)

    assert sites(coverage_text(CG, 0, 0)) == sites(coverage_text(CG, 1, 2)) == sites(coverage_text(CG, 0, 1)) == truth()
    for start, end in ((1, 2), (0, 1), (0, 0), (1, 1), (0, 2)):
        assert sites(coverage_text(merged_cpgs(SITES), start, end)) == merged_truth()


def test_another_assembly_is_caught(tmp_path):
    path = write_text(tmp_path / "x", coverage_text(CG))
    other = make_genome(6, seed=9, chromosomes=2).sequences
    first, second = GENOME.sequences.values()
    for sequences, message in (
        (other, "another assembly: only"),
        ({"chr1": first, "chr2": second[:2000] + "AAAAA" + second[2000:]}, "another assembly"),
        ({"chr1": first[:100], "chr2": second}, "another assembly"),
        ({"NC_1.1": first, "NC_2.1": second}, "100% of the sites are on 'chr1', 'chr2'"),
    ):
        fasta = write_text(tmp_path / "fa", "".join(f">{name}\n{bases}\n" for name, bases in sequences.items()))
        assert message in refusal(path, genome=fasta)


def test_a_genome_may_be_spelled_otherwise_and_lack_the_spike_in(tmp_path):
    genome = write_text(tmp_path / "fa.gz", FASTA.replace(">chr", ">"))
    path = write_text(tmp_path / "x", coverage_text(SITES) + "lambda\t5\t5\t0\t0\t9\n")
    assert read(path, genome=genome) == truth()
    assert read(path, genome=genome, context="all") == truth("all") | {("lambda", 4): (0, 9)}


def test_the_genome_is_read_once_and_reaches_bigwigs(tmp_path, genome):
    track, bed = write_bigwig(tmp_path / "x.bw", SITES), write_text(tmp_path / "bed", "chr1\t1000\t2000\n")
    found = cpgkit.matrix(
        [track, track], bed, MatrixOptions("start", 200), reading=CallsOptions(genome=genome, merge_strands=True)
    )
    places = {start - 1000 for chrom, start in merged_truth() if chrom == "chr1" and 800 <= start < 1200}
    assert set(found.iloc[0].dropna().index) == places
    assert (found.notes["source"] == str(genome)).sum() == 1


@pytest.mark.parametrize("asked", ["CG", "CHG", "CHH"])
@pytest.mark.parametrize("held", ["CG", "CHG", "CHH", "all"])
@pytest.mark.parametrize("stranded", [False, True])
def test_spacing_accepts_only_the_context_that_a_real_file_holds(tmp_path, arabidopsis, asked, held, stranded):
    sites = arabidopsis if held == "all" else arabidopsis[arabidopsis["context"] == held]
    sites = (
        sites.drop(columns=["context"] if stranded else ["context", "strand"]).head(8000).sample(frac=1, random_state=1)
    )
    if asked == held:
        assert set(cpgkit.read_calls(sites, CallsOptions(context=asked))["context"]) == {asked}
    else:
        with pytest.raises(DataError, match=f"cannot all be {asked}"):
            cpgkit.read_calls(sites, CallsOptions(context=asked))


@pytest.fixture(scope="module")
def arabidopsis(reference):
    return cpgkit.read_calls(reference / "data/arabidopsis/WT.Chr3_1Mb.CX_report.txt.gz", CallsOptions(context="all"))


def test_with_all_contexts_a_file_that_can_be_cg_counts_as_cg(tmp_path):
    def contexts(sites):
        return cpgkit.read_calls(write_text(tmp_path / "x", coverage_text(sites)), CallsOptions(context="all"))[
            "context"
        ]

    assert set(contexts(CG)) == {"CG"}
    assert contexts(SITES).isna().all()


def test_merged_cpgs_are_never_paired_with_one_strand(tmp_path, genome):
    apart = write_text(tmp_path / "apart.cov", coverage_text(CG))
    for start, end, message in ((1, 2, "the rows fit both"), (1, 1, "the strands are merged in")):
        merged = write_text(tmp_path / "merged.cov", coverage_text(merged_cpgs(SITES), start, end))
        with pytest.raises(DataError, match=message):
            cpgkit.divergence(merged, apart)
        found = cpgkit.divergence(merged, apart, reading=CallsOptions(genome=genome, merge_strands=True))
        assert len(found) > 50
        assert found["c1"].equals(found["c2"].rename("c1"))


def test_each_file_can_have_its_own_format(tmp_path, run):
    merged = write_text(tmp_path / "a.cov", coverage_text(merged_cpgs(SITES), 1, 2))
    report = write_text(tmp_path / "b.txt", calls_text(SITES, "CX_report.txt"))
    job = ("divergence", "--reference", merged, "--sample", report, "--merge-strands", "-o", tmp_path / "out.gz")
    for label in (merged, "a.cov", "a"):
        run(*job, "--format", f"{label}=bismark-merged")
        table = pl.read_csv(gzip.decompress((tmp_path / "out.gz").read_bytes()), separator="\t", null_values="NA")
        assert table.height > 50
        assert table["c1"].equals(table["c2"])
    assert "none of the files" in run(*job, "--format", "c=dss", status=2).err
    assert "FILE=NAME" in run(*job, "--format", "dss", "--format", "allc", status=2).err


def test_a_bad_sample_can_be_left_out_but_not_a_missing_one(tmp_path):
    good, bad = write_text(tmp_path / "a", coverage_text(CG)), write_text(tmp_path / "b", coverage_text(SITES))
    failures = {}
    with open_methylome({"bad": bad, "good": good}, CallsOptions(), 1, failures=failures) as methylome:
        assert [sample.name for sample in methylome.samples] == ["good"]
        assert len(methylome.pooled().keys) == len(truth())
    assert "cannot all be CG" in failures.pop("bad").cause
    with (
        pytest.raises(DataError, match="cannot be read"),
        open_methylome([tmp_path / "c"], CallsOptions(), 1, failures={}),
    ):
        pass


def test_6ma_has_no_context():
    with pytest.raises(UsageError, match="adenines"):
        CallsOptions(context="CHH", modification="6mA")
