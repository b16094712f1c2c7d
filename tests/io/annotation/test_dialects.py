"""Annotations from other sources than a gene finder, and the odd things that GFF files hold."""

import csv
import io

import pytest

from cpgkit import DataError
from cpgkit.core import ledger
from cpgkit.io.annotation import read_annotation
from cpgkit.io.annotation.features import select_features
from cpgkit.io.annotation.regions import select_regions
from simulate.genomes import bed12_text, gff3_text, gtf_text, make_genome

GENES = make_genome(8, seed=3, chromosomes=2).genes
ISLANDS = "c1\t100\t700\tCpG: 60\t600\t60\t400\t20\t66.7\t0.9\nc1\t1000\t1700\tCpG: 70\t700\t70\t450\t20\t64.3\t0.9\n"
BINNED = "".join(f"585\t{line}\n" for line in ISLANDS.splitlines())
REPEATS = """\
   SW  perc perc perc  query      position in query           matching       repeat              position in  repeat
score  div. del. ins.  sequence    begin     end    (left)    repeat         class/family         begin  end (left)   ID

  463  10.2  0.0  1.2  c1          101     700  (900)  C  a       LINE/L1          (10)  100    1    1
 1010   7.4  0.0  0.0  c1         1001    1700    (0)  +  b       Simple_repeat       1  100  (0)    2 *
"""
STRANDED = {
    "Galaxy": "#CHROM\tSTART\tEND\tSTRAND\tNAME\nc1\t100\t700\t-\ta\nc1\t1000\t1700\t+\tb\n",
    "any order": "name,strand,end,start,chr\na,-,700,100,c1\nb,+,1700,1000,c1\n",
    "strand after the name": "c1\t100\t700\ta\t-\nc1\t1000\t1700\tb\t+\n",
    "Bioconductor": '"seqnames" "start" "end" "width" "strand" "name"\n'
    '"1" "c1" 101 700 600 "-" "a"\n"2" "c1" 1001 1700 700 "*" "b"\n',
    "RepeatMasker": REPEATS,
    "rmsk": "585\t463\t13\t6\t17\tc1\t100\t700\t-9\t-\ta\tLINE\tL1\t1\t4\t0\t1\n"
    "585\t463\t13\t6\t17\tc1\t1000\t1700\t-9\t+\tb\tSINE\tAlu\t1\t4\t0\t2\n",
    "an empty row": "c1\t100\t700\ta\t0\t-\nc1\t900\t900\tx\t0\t+\nc1\t1000\t1700\tb\t0\t+\n",
}


@pytest.fixture
def read(tmp_path):
    def read_text(text, **how):
        (tmp_path / "x").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_annotation(tmp_path / "x", **how)

    return read_text


def gff(*lines):
    """Each line is: type, start, end, strand, attributes."""
    cells = (line.split(" ", 4) for line in lines)
    return "".join("\t".join(["c1", "x", *row[:3], ".", row[3], ".", row[4]]) + "\n" for row in cells)


def regions(annotation, kind=None, columns=("name", "start", "end", "strand")):
    return select_regions(annotation, kind, 50).select(columns).rows()


def models(annotation):
    return annotation.transcripts["name"].to_list(), annotation.exons.rows(), annotation.cds.rows()


@pytest.mark.parametrize("kind", STRANDED)
def test_tables_of_intervals(read, kind):
    assert regions(read(STRANDED[kind])) == [("a", 100, 700, "-"), ("b", 1000, 1700, "+")]


@pytest.mark.parametrize(
    "text",
    [
        ISLANDS,
        BINNED,
        "#bin\tchrom\tchromStart\tchromEnd\tname\tlength\tcpgNum\tgcNum\tperCpg\tperGc\tobsExp\n" + BINNED,
    ],
)
def test_ucscs_islands(read, text):
    assert regions(read(text)) == [("CpG: 60", 100, 700, "+"), ("CpG: 70", 1000, 1700, "+")]


@pytest.mark.parametrize("row", ["{}", "{gene}\t{}", "585\t{}\t0\t{gene}\tcmpl\tcmpl\t0,", "{}\tP1\tuc001"])
def test_gene_pred_refflat_refgene_and_known_gene(read, row):
    lines = []
    for gene in GENES:
        for name, exons in gene.isoforms().items():
            coding = gene.coding(exons)
            edges = ("".join(f"{edge}," for edge in side) for side in zip(*exons, strict=True))
            cells = (name, gene.chrom, gene.strand, gene.start, gene.end, coding[0][0], coding[-1][1], len(exons))
            lines.append(row.format("\t".join(map(str, (*cells, *edges))), gene=gene.name) + "\n")
    found = read("".join(lines))
    assert models(found) == models(read(gff3_text(GENES)))
    assert found.genes["gene"].to_list() == [gene.name if "gene" in row else f"{gene.name}.1" for gene in GENES]


def test_far_apart_copies_of_a_gene_are_not_one_long_gene(read):
    rows = (
        f"g\tt{start}\tc1\t-\t{start}\t{start + 90}\t{start}\t{start}\t1\t{start},\t{start + 90},\n"
        for start in (0, 50, 900)
    )
    assert regions(read("".join(rows))) == [("g", 0, 140, "-"), ("g", 900, 990, "-")]


def test_gene_preds_incomplete_end_is_left_or_right(read):
    assert read("1\tt\tc1\t-\t0\t90\t0\t60\t1\t0,\t90,\t0\tg\tincmpl\tcmpl\t0,\n").cds_ends.rows() == [(0, True, False)]


@pytest.mark.parametrize("write", [gff3_text, gtf_text, bed12_text])
def test_after_write_csv(read, write):
    rows = [line.split("\t") for line in write(GENES).splitlines() if line[0] != "#"]
    writer = csv.writer(saved := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["", *(f"V{place + 1}" for place in range(len(rows[0])))])
    for number, row in enumerate(rows, 1):
        writer.writerow([str(number), *(int(cell) if cell.isdecimal() else cell for cell in row)])
    assert models(read(saved.getvalue())) == models(read(write(GENES)))


def test_repeatmaskers_gff_needs_no_feature(read):
    text = gff(
        'similarity 101 600 + Target "Motif:Gypsy-1" 1 500', 'similarity 1101 1600 - Target "Motif:Gypsy-1" 1 500'
    )
    expected = [("c1:101-600", 100, 600, "+"), ("c1:1101-1600", 1100, 1600, "-")]
    assert regions(read(text)) == regions(read(text), "transposon") == expected
    assert select_features(read(text), None, False, 1)["feature"].n_unique() == 2


def test_regions_of_each_kind(read):
    found = read(
        gff(
            "gene 101 900 - ID=g;biotype=coding",
            "mRNA 101 900 - ID=t;Parent=g",
            *(f"{row} - Parent=t" for row in ("exon 101 200", "exon 801 900", "CDS 151 200", "CDS 801 850")),
            "repeat_region 1001 1500 + ID=r",
            "LTR_retrotransposon 1006 1495 + ID=l;Parent=r",
            "helitron 2001 2100 + ID=h",
        ),
        class_column="biotype",
    )
    expected = {
        None: [("g", 100, 900)],
        "transcript": [("t", 100, 900)],
        "cds": [("t", 150, 850)],
        "promoter": [("t", 900, 950)],
        "exon": [("t.exon2", 100, 200), ("t.exon1", 800, 900)],
        "intron": [("t.intron1", 200, 800)],
        "transposon": [("r", 1000, 1500), ("h", 2000, 2100)],
        "LTR_retrotransposon,helitron": [("l", 1005, 1495), ("h", 2000, 2100)],
    }
    assert {kind: regions(found, kind, ("name", "start", "end")) for kind in expected} == expected
    assert regions(found, None, "class") == regions(found, "intron", "class") == [("coding",)]
    with pytest.raises(DataError, match=r"no feature of type 'island'\. The types are 'gene', 'mrna'"):
        regions(found, "island")


@pytest.mark.parametrize(
    ("text", "column", "classes"),
    [
        ("c1\t0\t9\ta\t0\t+\tLTR\nc1\t20\t29\ta\t0\t-\tDNA\n", "7", ["LTR", "DNA"]),
        ("c1\t0\t9\ta\t0\tLTR\nc1\t20\t29\ta\t0\tDNA\n", "6", ["LTR", "DNA"]),
        ("c1\t0\t9\tLTR\nc1\t20\t29\tDNA\n", "4", ["LTR", "DNA"]),
        (REPEATS, "repClass", ["LINE", "Simple_repeat"]),
        (gff("helitron 1 9 + ID=a", "MITE 21 29 + ID=b"), "type", ["helitron", "mite"]),
    ],
)
def test_a_column_gives_each_region_its_class(read, text, column, classes):
    assert select_regions(read(text, class_column=column))["class"].to_list() == classes


def test_genes_that_share_a_placeholder_stay_apart(read):
    rows = (
        f'CDS {at + 1} {at + 600} + gene_id "{gene}"; transcript_id "unknown_transcript_1";'
        for gene, at in (("A", 0), ("B", 1000))
    )
    assert regions(read(gff(*rows)), "cds") == [("A", 0, 600, "+"), ("B", 1000, 1600, "+")]


def test_escapes_are_read_after_parents_are_split(read):
    found = read(gff("exon 1 9 + Parent=a%2Cb,50%AC").replace("c1", "s%3BH%3D2"))
    assert found.transcripts.select("chrom", "name").rows() == [("s;H=2", "a,b"), ("s;H=2", "50%AC")]


def test_a_gene_across_the_origin_wraps_around(read):
    found = read(gff("region 1 3000 + ID=c1;Is_circular=true", "CDS 101 700 + ID=a", "CDS 2801 3400 + ID=b"))
    pieces = select_features(found, None, False, 1).select("name", "start", "end", "order").rows()
    assert pieces == [("a", 100, 700, 1), ("b", 2800, 3000, 1), ("b", 0, 400, 2)]


def test_empty_features_are_counted(read):
    with ledger.recording(ledger.Ledger()) as noted:
        read(STRANDED["an empty row"])
        read(gff("exon 1 9 + Parent=a", "insertion 21 20 + ID=i"))
    assert [note.number for note in noted.notes if "without a base" in note.text] == [1, 1]


def test_a_note_may_be_in_any_encoding(read):
    assert regions(read(gff("gene 1 9 + ID=g;Note=café").encode("latin-1"))) == [("g", 0, 9, "+")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (gff("gene 1 9 + ID=a", "gene 1 9 minus ID=b"), "line 2: 'minus' is not a strand"),
        ("c1\t0\t9\ta\t0\tminus\n", "line 1: column 6 is the strand"),
        (gff("gene 1 9 + ID=a", "gene 1 9 + ID=café").encode("latin-1"), "line 2: the text is not UTF-8"),
        (gff('exon 1 9 + gene_id "g"; transcript_id "t1";')[:-4], "line 1: the file seems cut off"),
        (gff("mRNA 1 29 + ID=t12", "exon 1 9 + Parent=t12", "exon 21 29 + Parent=t12")[:-2], "line 3: the file seems"),
        ("c1\t5\t5\tsnp1\nc1\t8\t8\tsnp2\n", "most intervals end where they start"),
        (gff("match 1 9 + ID=a", "motif 1 9 + ID=b"), "Choose one of its types with --feature: 'match', 'motif'"),
    ],
)
def test_what_would_be_misread_is_refused(read, text, message):
    with pytest.raises(DataError, match=message):
        regions(read(text))
