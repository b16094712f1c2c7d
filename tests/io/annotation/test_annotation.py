import random

import pytest

from cpgkit import DataError
from cpgkit.io.annotation import read_annotation
from simulate.genomes import bed12_text, gff3_text, gtf_text, make_genome
from simulate.sequences import write_text

GENES = make_genome(8, seed=2, chromosomes=2).genes


def parts(annotation, table):
    names = annotation.transcripts["name"]
    found = {}
    for transcript, start, end in getattr(annotation, table).select("transcript", "start", "end").iter_rows():
        found.setdefault(names[transcript], []).append((start, end))
    return found


def gff(tmp_path, *lines):
    """Each line is: type, start, end, strand, phase, attributes."""
    cells = (line.split(" ", 5) for line in lines)
    text = "".join("\t".join(["c", "x", *row[:3], ".", *row[3:]]) + "\n" for row in cells)
    return read_annotation(write_text(tmp_path / "x", text))


@pytest.mark.parametrize("write", [gff3_text, gtf_text, bed12_text])
@pytest.mark.parametrize("seed", range(8))
def test_any_order_block_size_and_line_end(tmp_path, write, seed):
    chance = random.Random(seed)
    lines = [line for line in write(GENES).splitlines() if not line.startswith("#")]
    lines += ["", "# a remark"]
    chance.shuffle(lines)
    if write is gff3_text:
        lines += ["##FASTA", ">chr1", "ACGT"]
    top = chance.choice(["", "\ufeff", "track name=genes\n", "Genes of the bee\n"])
    (tmp_path / "x").write_bytes((top + chance.choice(["\n", "\r\n", "\r"]).join(lines)).encode())
    annotation = read_annotation(tmp_path / "x", chance.choice([1, 3]), chance.choice([30, 500, 99_999]))
    assert parts(annotation, "exons") == {name: exons for gene in GENES for name, exons in gene.isoforms().items()}
    assert parts(annotation, "cds") == {name: g.coding(exons) for g in GENES for name, exons in g.isoforms().items()}
    places = annotation.genes.select("chrom", "start", "end", "strand").rows()
    assert sorted(places) == sorted((gene.chrom, gene.start, gene.end, gene.strand) for gene in GENES)


@pytest.mark.parametrize(
    ("name", "transcripts", "genes", "exons", "cds"),
    [  # counted with awk, as lines of each type and distinct ids
        ("Amel.pcg.ncbi.gff3", 16, 16, 57, 53),
        ("agat_1.gff3", 66, 53, 320, 290),
        ("agat_ensembl.gff", 7, 4, 23, 0),
        ("agat_multiparent.gff", 2, 1, 5, 5),
        ("agat_refseq_no_mRNA.gff", 1, 1, 6, 6),
        ("agat_tsebra_bare_ids.gff", 2, 2, 8, 8),
        ("augustus_native.gff.gz", 533, 533, 682, 682),
        ("flybase.gff3", 77, 41, 489, 432),
    ],
)
def test_public_files(reference, name, transcripts, genes, exons, cds):
    found = read_annotation(reference / "data/annotation" / name)
    assert [len(table) for table in (found.transcripts, found.genes, found.exons, found.cds)] == [
        transcripts,
        genes,
        exons,
        cds,
    ]


def test_ucscs_gtf_and_bed12_give_the_same_transcripts(reference):
    gtf, bed = (
        read_annotation(reference / f"data/annotation/ucsc_refseq.hg19.chr21.{kind}") for kind in ("gtf", "bed12")
    )
    once = set(bed.transcripts.filter(bed.transcripts["name"].is_unique())["name"])
    for table in ("exons", "cds"):
        ours, theirs = parts(gtf, table), parts(bed, table)
        shared = once & ours.keys() & theirs.keys()
        assert len(shared) > 400
        # The two files are of different dates, and two transcripts' UTRs changed between them.
        assert {name for name in shared if ours[name] != theirs[name]} <= {"NM_058180", "NM_004571"}


def test_several_parents_and_a_protein_among_them(tmp_path):
    found = gff(tmp_path, "exon 1 9 + . Parent=a,b", "exon 21 29 + . Parent=a", "CDS 4 9 + 0 Parent=a,a-Protein")
    assert parts(found, "exons") == {"a": [(0, 9), (20, 29)], "b": [(0, 9)]}
    assert parts(found, "cds") == {"a": [(3, 9)]}


def test_exons_come_from_cds_and_utrs_and_the_stop_codon_is_cds(tmp_path):
    rows = ("5UTR 1 3", "CDS 4 9", "CDS 21 26", "stop_codon 27 29")
    found = gff(tmp_path, *(f'{row} + 0 gene_id "g"; transcript_id "t";' for row in rows))
    assert parts(found, "exons") == {"t": [(0, 9), (20, 29)]}
    assert parts(found, "cds") == {"t": [(3, 9), (20, 29)]}


def test_isoforms_without_mrna_lines(tmp_path):
    exons = ("1 9 + . ID=a", "21 29 + . ID=a", "1 9 + . ID=b", "41 49 + . ID=b")
    found = gff(tmp_path, "gene 1 49 + . ID=g", *(f"exon {exon};Parent=g" for exon in exons))
    assert parts(found, "exons") == {"a": [(0, 9), (20, 29)], "b": [(0, 9), (40, 49)]}
    assert found.genes["gene"].to_list() == ["g"]


@pytest.mark.parametrize(
    ("cds", "complete"),
    [
        ("+ 0 Parent=t", (True, True)),
        ("+ 1 Parent=t", (False, True)),
        ("- 0 Parent=t;partial=true;start_range=.,4", (True, False)),
        ("+ 0 Parent=t;partial=true;start_range=.,4", (False, True)),
        ("+ 0 Parent=t;partial=true", (False, False)),
        ('+ 0 transcript_id "t"; tag "cds_end_NF";', (True, False)),
    ],
)
def test_incomplete_cds_ends(tmp_path, cds, complete):
    assert gff(tmp_path, f"CDS 4 9 {cds}").cds_ends.drop("transcript").rows() == [complete]


def test_a_missing_start_codon_counts_where_others_have_one(tmp_path):
    found = gff(tmp_path, "CDS 4 9 + 0 Parent=a", "start_codon 4 6 + 0 Parent=a", "CDS 24 29 + 0 Parent=b")
    assert found.cds_ends.sort("transcript")["start_complete"].to_list() == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("##gff-version 3\n", "no features"),
        ("##gff-version 3\n\nc\tx\texon\t1\t9\t.\t+\t.\tParent=a\nc\tx\texon\t11", "line 4: the line lacks"),
        ("##gff-version 3\nc\tx\texon\t9\t1\t.\t+\t.\tParent=a\n", "line 2: start and end"),
        ("c\t1\t9\nc\t9\t1\n", "line 2: a BED interval"),
        ("c\t0\t9\tt\t0\t+\t0\t9\t0\t2\t3,3,\t0,\n", "line 1: the block sizes"),
        ("c\t5\t5\t50\t2\t2\n", "methylation calls, not an annotation"),
        ("gene\t0.5\n", "not a GFF3, GTF or BED"),
        (">c\nACGT\n", "this is a FASTA file"),
        ("", "the file is empty"),
    ],
)
def test_bad_annotations(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read_annotation(write_text(tmp_path / "x", text)).genes.rows()
