import gzip
import random
import re
from functools import partial

import pandas as pd
import pysam
import pytest

import cpgkit
from cpgkit import CpgoeOptions
from cpgkit.io.sequence import fasta, genome
from simulate.genomes import REPEAT_CPA_RATIO, bed12_text, gff3_text, gtf_text, make_genome
from simulate.sequences import fasta_text, write_text
from tests.api.test_cpgoe import slow_ratio

SMALL = make_genome(12, seed=3, chromosomes=3)


def spliced(gene, parts):
    bases = "".join(SMALL.sequences[gene.chrom][max(start, 0) : end] for start, end in parts).upper()
    return bases if gene.strand == "+" else bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def expected_parts(feature, gene):
    if feature == "intron":
        gaps = [(left[1], right[0]) for left, right in zip(gene.exons, gene.exons[1:], strict=False)]
        return {f"{gene.name}.1.intron{n}": [gap] for n, gap in enumerate(gaps[:: int(f"{gene.strand}1")], 1)}
    promoter = (gene.start - 1000, gene.start) if gene.strand == "+" else (gene.end, gene.end + 1000)
    parts = {"cds": gene.coding(gene.exons), "transcript": gene.exons, "promoter": [promoter]}
    return {gene.name: [(gene.start, gene.end)]} if feature == "gene" else {f"{gene.name}.1": parts[feature]}


@pytest.fixture(params=["tiny chunks", "gzip", "indexed"])
def small_genome(request, tmp_path, monkeypatch):
    path = write_text(
        tmp_path / ("g.fa.gz" if request.param == "gzip" else "g.fa"), fasta_text(SMALL.sequences.items())
    )
    if request.param == "indexed":
        pysam.faidx(str(path))
        monkeypatch.delattr(genome, "scan_genome")
    if request.param == "tiny chunks":
        monkeypatch.setattr(fasta, "_MOST_TITLE_LINES", 1)
        monkeypatch.setattr(genome, "read_chunks", lambda source: fasta.read_chunks(source, 97))
    return path


@pytest.mark.parametrize("feature", ["cds", "transcript", "gene", "intron", "promoter"])
@pytest.mark.parametrize("write", [gff3_text, gtf_text, bed12_text])
def test_features_are_spliced_on_their_strand(small_genome, tmp_path, feature, write):
    annotation = write_text(tmp_path / "annotation", write(SMALL.genes))
    table = cpgkit.cpgoe(small_genome, CpgoeOptions(("CpA",), min_length=1, feature=feature), annotation=annotation)
    expected = {
        name + (".1" if feature == "gene" and write is bed12_text else ""): slow_ratio(spliced(gene, parts), "CA")
        for gene in SMALL.genes
        for name, parts in expected_parts(feature, gene).items()
    }
    assert dict(table.to_numpy()) == pytest.approx(expected)
    assert len(table) == len(expected)


def test_all_isoforms_and_types(small_genome, tmp_path):
    ratios = partial(cpgkit.cpgoe, small_genome, annotation=write_text(tmp_path / "a", gff3_text(SMALL.genes)))
    expected = {name: slow_ratio(spliced(g, exons)) for g in SMALL.genes for name, exons in g.isoforms().items()}
    assert len(expected) > len(SMALL.genes)
    assert dict(
        ratios(CpgoeOptions(feature="transcript", all_isoforms=True, codons=False)).to_numpy()
    ) == pytest.approx(expected)
    assert len(ratios(CpgoeOptions(feature="exon"))) == sum(len(gene.exons) for gene in SMALL.genes)
    with pytest.raises(cpgkit.DataError, match="The types are 'gene', 'mrna', 'exon', 'cds'"):
        ratios(CpgoeOptions(feature="tRNA"))


@pytest.mark.parametrize("seed", range(12))
def test_repeats_and_windows_for_any_chunk_size(seed, tmp_path, monkeypatch):
    chance = random.Random(seed)
    runs = partial(chance.choices, k=chance.choice([1, 30, 400]))
    sequences = {
        f"c:{n}": "".join("".join(runs(chance.choice(["ACGT", "acgt"]))) for _ in range(9)) + "c" for n in range(3)
    }
    path = write_text(tmp_path / "g", fasta_text(sequences.items(), chance.choice([5, 60, 9999])))
    size = chance.choice([11, 300, 99_999])
    monkeypatch.setattr(fasta, "_MOST_TITLE_LINES", 1)
    monkeypatch.setattr(genome, "read_chunks", lambda source: fasta.read_chunks(source, size))

    repeats = {
        f"{chrom}:{run.start() + 1}-{run.end()}": slow_ratio(run[0])
        for chrom, bases in sequences.items()
        for run in re.finditer("[acgt]+", bases)
    }
    assert dict(cpgkit.cpgoe(path, CpgoeOptions(repeats=True, min_length=1)).to_numpy()) == pytest.approx(repeats)

    width, step = chance.choice([(10, 10), (14, 6), (100, 30)])
    margin = (width - step) // 2
    windows = [
        (
            chrom,
            start + margin,
            min(start + margin + step, len(bases)),
            pytest.approx(slow_ratio(bases[start:][:width])),
        )
        for chrom, bases in sequences.items()
        for start in range(0, len(bases), step)
        if (start == 0 or start - step + width < len(bases)) and start + margin < len(bases)
    ]
    table = cpgkit.cpgoe(path, CpgoeOptions(window=width, step=step, min_length=1))
    assert list(table.itertuples(index=False, name=None)) == windows


def test_rows_that_share_an_id_give_pasas_own_sequences(reference):
    folder = reference / "data/annotation"
    options = CpgoeOptions(("CpG", "CpA"), detailed=True, min_length=1)
    theirs = cpgkit.cpgoe(folder / "pasa_assemblies.fa.gz", options).set_index("name")
    annotation = folder / "pasa_assemblies.gff3.gz"
    ours = cpgkit.cpgoe(folder / "pasa_genome.fa.gz", options, annotation=annotation).set_index("name")
    targets = dict(re.findall(r"ID=([^;]+);Target=(\S+)", gzip.decompress(annotation.read_bytes()).decode()))
    assert len(ours) == 858
    pd.testing.assert_frame_equal(ours.rename(targets).sort_index(), theirs.sort_index())


def test_repeats_that_lost_cpa_give_the_pattern_of_neurospora(run, tmp_path):
    mould = make_genome(1000, seed=5, species="unmethylated")
    path = write_text(tmp_path / "g.fa", fasta_text(mould.sequences.items()))
    annotation = write_text(tmp_path / "g.gff3", gff3_text(mould.genes))
    common = ["cpgoe", "-f", path, "-c", "CpG,CpA", "-o"]
    run(*common, tmp_path / "exons.tsv", "--annotation", annotation, "--feature", "transcript")
    run(*common, tmp_path / "repeats.tsv", "--repeats")
    run("kde", tmp_path / "exons.tsv", tmp_path / "repeats.tsv", "--out-dir", tmp_path)
    modes = pd.read_table(tmp_path / "modes.tsv")
    assert list(modes["sample"]) == ["exons CpG", "exons CpA", "repeats CpG", "repeats CpA"]
    assert list(modes["position"]) == pytest.approx([1, 1, 1.5, REPEAT_CPA_RATIO], abs=0.08)
    assert list(modes["class"]) == ["high", "high", "high", "low"]
    assert (tmp_path / "overview.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("bed", "message"),
    [
        ("chr1\t0\t300\n1\t0\t300\n", "'1'. The genome has 'chr1', 'chr2', 'chr3'"),
        ("chr1\t0\t300\nchr2\t0\t999999\n", "chr2:1-999999 reaches 999,999 on chr2"),
        ("chr1\t888888\t999999\n", "reaches 999,999 on chr1"),
    ],
)
def test_an_annotation_that_does_not_fit(run, small_genome, tmp_path, bed, message):
    finished = run("cpgoe", "-f", small_genome, "--annotation", write_text(tmp_path / "a.bed", bed), status=1)
    assert message in finished.err
    assert finished.out == ""


def test_genomes_that_cannot_be_used(run, tmp_path):
    twice = write_text(tmp_path / "twice.fa", ">a\nacgt\n>a\nACGT\n")
    assert "line 3: a second sequence is named 'a'" in run("cpgoe", "-f", twice, "--repeats", status=1).err
    assert (
        "soft-masked" in run("cpgoe", "-f", write_text(tmp_path / "upper.fa", ">a\nACGT\n"), "--repeats", status=1).err
    )


def test_other_spellings_of_the_sequences_names(run, small_genome, tmp_path):
    def ratios(text):
        return run("cpgoe", "-f", small_genome, "--annotation", write_text(tmp_path / "a.gtf", text))

    text = gtf_text(SMALL.genes)
    respelled = ratios(text.replace("chr", ""))
    assert respelled.out == ratios(text).out
    assert "'1', '2', '3' stand(s) for 'chr1', 'chr2', 'chr3'" in respelled.err


def test_two_sequences_of_a_genome_that_are_spelled_alike(run, tmp_path):
    bed = write_text(tmp_path / "a.bed", "chr1\t0\t240\n")
    records = [("chr1", "ACGT" * 60), ("1", "AGCT" * 60)]
    flags = ["--annotation", bed, "-a", 2]
    assert run("cpgoe", "-f", write_text(tmp_path / "g", fasta_text(records)), *flags).out == "chr1:1-240\t4.0\n"
    refused = run("cpgoe", "-f", write_text(tmp_path / "g", fasta_text(records[::-1])), *flags, status=1)
    assert "'1' and 'chr1' are spellings of one name" in refused.err


@pytest.mark.parametrize("strand", "+-")
def test_a_gene_across_a_circular_origin(tmp_path, strand):
    bases = "G" + SMALL.sequences["chr1"][:2998].upper() + "C"  # so that a CpG spans the origin
    rows = [("region", 1, 3000, "ID=c1;Is_circular=true"), ("CDS", 101, 700, "ID=a"), ("CDS", 2801, 3400, "ID=b")]
    gff = "".join(f"c1\tx\t{kind}\t{start}\t{end}\t.\t{strand}\t0\t{notes}\n" for kind, start, end, notes in rows)
    genome = write_text(tmp_path / "g", fasta_text([("c1", bases)]))
    table = cpgkit.cpgoe(genome, annotation=write_text(tmp_path / "a", gff)).set_index("name")
    expected = {"a": slow_ratio(bases[100:700]), "b": slow_ratio(bases[2800:] + bases[:400])}
    assert table["CpG_oe"].to_dict() == pytest.approx(expected)


def test_an_escaped_sequence_name(run, tmp_path):
    genome = write_text(tmp_path / "g", fasta_text([("Scaffold_1;HRSCAF=2", "ACGT" * 60)]))
    gff = write_text(tmp_path / "a", "Scaffold_1%3BHRSCAF%3D2\tmaker\tCDS\t1\t240\t.\t+\t0\tParent=t1\n")
    assert run("cpgoe", "-f", genome, "--annotation", gff, "-a", 2).out == "t1\t4.0\n"
