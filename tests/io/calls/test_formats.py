"""Small files after each format's own documents, with the sites that they hold or the reason to refuse them."""

import re

import pytest

import cpgkit
from simulate.methylomes import FORMATS, calls_text
from simulate.sequences import write_text
from tests.io.calls.example import SITES, read, refusal, truth

NANOPOLISH = (
    "chromosome start end num_motifs_in_group called_sites called_sites_methylated methylated_frequency group_sequence"
)


def tabbed(tmp_path, rows):
    lines = (row if row.startswith("track") else "\t".join(row.split()) for row in rows.split("|"))
    return write_text(tmp_path / "x", "\n".join(lines) + "\n")


def by_position(sites):
    return {start + 1: counts for (_, start), counts in sites.items()}


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("methylkit_counts.txt", {}, {101: (20, 20), 151: (5, 10), 201: (30, 40)}),
        ("methylkit_counts_no_header.txt", {}, {101: (20, 20), 151: (5, 10), 201: (30, 40)}),
        ("methyldackel_chh.bedGraph", {"context": "CHH"}, {101: (1, 20), 151: (0, 10)}),
        ("modkit_all_cytosines.bed", {"context": "all"}, {101: (18, 20), 102: (0, 20), 103: (0, 20)}),
        ("modkit_5caC.bed", {}, {101: (15, 20)}),
        ("modkit_motifs.bed", {}, {101: (15, 20)}),
        ("modkit_motifs.bed", {"context": "CHG"}, {121: (2, 20), 131: (2, 20)}),
        ("modkit_five_columns.bedgraph", {}, {91: (8, 10), 111: (1, 1), 131: (6, 12)}),
        ("biscuit.bed", {}, {101: (20, 20), 151: (5, 10)}),
        ("biscuit_merged.bed", {}, {101: (20, 20), 151: (5, 10)}),
        ("modbam2bed.bed", {}, {101: (2, 2), 151: (5, 10)}),
        ("modbam2bed_6mA.bed", {"modification": "6mA"}, {101: (10, 20), 151: (5, 10)}),
        ("pacbio_model.bed", {}, {101: (19, 20), 151: (5, 10)}),
        ("pacbio_count.bed", {}, {101: (19, 20), 151: (5, 10)}),
        ("dnmtools.counts", {}, {101: (20, 20), 102: (10, 10), 151: (5, 10)}),
        ("allc_long_context.tsv", {}, {101: (20, 20), 121: (18, 20), 131: (19, 20)}),
        ("allc_upstream_base.tsv", {}, {101: (20, 20), 111: (18, 20)}),
        ("bsmap_snp.txt", {}, {101: (10, 10), 102: (5, 10)}),
        ("dss.txt", {}, {101: (20, 20), 151: (5, 10)}),
        ("methylit.txt", {}, {101: (20, 20), 151: (5, 10)}),
        ("bismark_merged_whole_percent.cov", {"format": "bismark-merged"}, dict.fromkeys((91, 111, 131), (20, 20))),
        ("run_length.bedGraph", {}, {101: (1, 1), 102: (1, 1), 151: (0.5, 1), 152: (pytest.approx(0.4), 1)}),
    ],
)
def test_reported_files(reference, name, options, expected):
    assert by_position(read(reference / "cases" / name, **options)) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("methyldackel_depth.bedGraph", "these are read depths"),
        ("methyldackel_chh.bedGraph", "holds CHH sites, and no CG site"),
        ("modkit_all_cytosines.bed", "cannot all be CG"),
        ("modbam2bed_6mA.bed", "2 of other modifications"),
        ("bismark_merged_whole_percent.cov", "the rows fit both"),
    ],
)
def test_reported_files_that_are_refused(reference, name, message):
    assert message in refusal(reference / "cases" / name)


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        (
            f"{NANOPOLISH}|c 100 107 3 30 12 0.400 AAAAACGCGTTTCGAAAAA|c 200 200 1 4 4 1.000 AAAAACGAAAA",
            {},
            {101: (4, 10), 103: (4, 10), 108: (4, 10), 201: (4, 4)},
        ),
        ("c 100 101 95 Total 20 19 1 95|c 100 101 90 hap1 10 9 1 90", {}, {101: (19, 20)}),
        ("c 100 101 90 hap2 10 9 1 90", {}, {101: (9, 10)}),
        ("c 100 101 5mC 500 + 100 101 0,0,0 20 50.00", {}, {101: (5, 10)}),
        ("c 100 101 5mC 500 + 100 101 0,0,0 20 50.00 3 5 10 0 2", {}, {101: (5, 10)}),
        ("c 100 101 . 20 + 100 101 0,0,0 20 50 CG CG 40", {}, {101: (10, 20)}),
        ("c 100 101 C 4 + 100 101 0,0,0 4 75.00 3 1 0 0 0 0 0", {}, {101: (3, 4)}),
        ("c 100 101 C CG CG AACGT 75 3 1|c 110 111 C CHH CA AACAT 0 0 4", {}, {101: (3, 4)}),
        ("c 100 101 75 4|c 110 111 12.5 8", {}, {101: (3, 4), 111: (1, 8)}),
        ("c T 100 -- -- 0 9 0 0 0 0 3 0 0 0 na|c G 102 CG CG 0 0 0 5 0 1 0 0 3 0 0.75", {}, {102: (3, 4)}),
        ("c 100 + CpGx 0.5 4|c 110 + CXG 0 4", {}, {101: (2, 4)}),
        ("c 101 + CG 1 4 1|c 110 + CHH 0 4 0", {}, {101: (1, 4)}),
        ("c 101 + CHH 1 4 1|c 110 + CHH 0 4 0", {"context": "CHH"}, {101: (1, 4), 110: (0, 4)}),
        ("c 101 101 75 3 1 CpG|c 110 110 0 0 4 CHH", {}, {101: (3, 4)}),
        ("c 101 20 5|c 151 10 5", {"format": "dss"}, {101: (5, 20), 151: (5, 10)}),
        ("c 101 + 15 5|c 151 - 5 5", {"format": "methylit"}, {101: (15, 20), 151: (5, 10)}),
        ("seqnames start end width strand mC uC|c 101 101 1 * 3 1", {}, {101: (3, 4)}),
        ("seqnames start end width strand mC uC|c 101 102 2 * 3 1", {}, {101: (3, 4)}),
        ("chr pos strand methylated total context|c 101 + 3 4 CG", {}, {101: (3, 4)}),
        ("chr start end percent methylated total|c 100 101 75 3 4", {}, {101: (3, 4)}),
        (
            "chr pos strand context ratio total_C methy_C CI_lower CI_upper|c 101 + AACGT 0.75 4 3 0 1",
            {},
            {101: (3, 4)},
        ),
        (
            "c 100 104 1|c 110 112 0|c 120 122 0|c 130 132 0",
            {},
            dict.fromkeys((111, 121, 131), (0, 1)) | {101: (1, 1), 103: (1, 1)},
        ),
        ("c 100 101 1.0001|c 110 111 0.5", {}, {101: (1, 1), 111: (0.5, 1)}),
        (
            "c 100 101 0.5|c 110 111 0.25",
            {"level_unit": "percent"},
            {101: (pytest.approx(0.005), 1), 111: (pytest.approx(0.0025), 1)},
        ),
    ],
)
def test_layouts(tmp_path, rows, options, expected):
    assert by_position(read(tabbed(tmp_path, rows), **options)) == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("c 101 20 5|c 151 10 5", "counts without a header"),
        ("c 101 + 15 5|c 151 - 5 5", "counts without a header"),
        ("read1 + c 101 Z|read1 - c 151 z", "Bismark's calls for single reads"),
        ("chromosome strand start end read_name log_lik_ratio|c + 100 100 r1 2.5", "nanopolish's calls for single"),
        ("chr start end strand coverage1 numCs1 numTs1 coverage2 numCs2 numTs2|c 1 1 + 4 3 1 4 2 2", "several samples"),
        ("c 100 101 0.500 4 0.250 8|c 110 111 1.000 4 0.500 8", "several samples"),
        ("c 100 101 3 4|c 110 111 7 9|c 120 121 5 10", "no number of methylated reads"),
        ("c 100 101 100 5 5|c 110 111 100 7 7|c 120 121 0 0 9", "the level does not agree"),
        ("c 101 200 * 20 15 5", "look like methylKit"),
        ("c 100 101 m 9 + 100 101 0,0,0 9 33.33 3 2 0 0 0 0 0", "do not add up"),
        ("c 100 101 m,m,C 4 . 100 101 0,0,0 4 75.00 3 1 0 0 0 0 0", "1 of other modifications"),
        ("c 100 101 . 9 + 100 101 0,0,0 9 7|c 110 111 . 12 + 110 111 0,0,0 12 3", "column 11 seems to hold counts"),
        ("c 100 101 95 Total 20 19 9 95", "do not add up"),
        ("c C 101 CG CG 0.75 3 12", "the level does not agree"),
        ("chr pos N X|c 101 4 5", "more methylated than total"),
        ("chrom start end coverage|c 100 101 20", "the header calls column 4 'coverage'"),
        ('track type=bedGraph name="s1 coverage"|c 100 101 20', "these are read depths"),
        ('track description="s CpG logit transformed methylation fractions"|c 100 101 0.2', "these are logits"),
        ('track description="s CpG methylation fractions"|c 100 101 20', "a level of 20 is no fraction"),
        ("c 100 101 0.5|c 110 111 0.2|c 120 121 1.5", "may be fractions or percentages"),
        ("c 0 50 0.5|c 50 100 0.2|c 100 101 1", "not for windows|an annotation"),
        ("|".join(f"c {10 * n} + {n} {n} CG" for n in range(1, 20)), "column 5 seems to hold all reads"),
    ],
)
def test_rows_that_break_their_formats_invariants(tmp_path, rows, message):
    assert re.search(message, refusal(tabbed(tmp_path, rows)))


def as_r_saves(text, has_header, separator, corner):
    """With quoted text, row names, and V1, V2... for a file that had no header."""
    rows = [line.split("\t") for line in text.splitlines() if not line.startswith("track")]
    header = rows.pop(0) if has_header else [f"V{number}" for number in range(1, len(rows[0]) + 1)]
    lines = [corner + separator.join(f'"{label}"' for label in header)]
    for number, row in enumerate(rows, 1):
        cells = (f"{float(cell):.15g}" if re.fullmatch(r" *\d[\d.]*", cell) else f'"{cell}"' for cell in row)
        lines.append(separator.join([f'"{number}"', *cells]))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("form", [form for form in FORMATS if not form.endswith(("s.bedGraph", "t.bedGraph"))])
@pytest.mark.parametrize(("separator", "corner"), [(",", '"",'), (" ", "")], ids=["write.csv", "write.table"])
def test_calls_as_r_saves_them(tmp_path, form, separator, corner):
    has_header = bool(FORMATS[form][0]) and not FORMATS[form][0].startswith("track")
    text = as_r_saves(calls_text(SITES, form), has_header, separator, corner)
    assert read(write_text(tmp_path / "x", text)) == truth()


def test_low_percentages_do_not_get_two_units(tmp_path):
    def track(name, *levels):
        return write_text(tmp_path / name, "".join(f"c\t{9 * at}\t{9 * at + 1}\t{x}\n" for at, x in enumerate(levels)))

    low, higher = track("low", 0.2, 0.9, 0), track("higher", 0.4, 2.5, 3)
    with pytest.raises(cpgkit.DataError, match="may be fractions or percentages"):
        cpgkit.divergence(low, higher)
    found = cpgkit.divergence(low, higher, reading=cpgkit.CallsOptions(level_unit="percent"))
    assert found["TV"].tolist() == pytest.approx([0.002, 0.016, 0.03], abs=1e-6)
    found = cpgkit.divergence(track("fractions", 0.2, 1, 0), track("percentages", 40, 100, 0))
    assert found["TV"].tolist() == pytest.approx([0.2, 0, 0], abs=1e-6)
