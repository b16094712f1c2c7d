import pandas as pd
import pytest

import cpgkit
from cpgkit import CallsOptions, DataError, MatrixOptions
from simulate.genomes import gff3_text
from simulate.methylomes import calls_text, make_methylome, merged_text
from simulate.sequences import write_text
from tests.io.calls.example import FASTA, GENOME, SITES

OTHER = make_methylome(GENOME, seed=9, length=3000)


def test_the_frame_lists_each_site_with_reads(tmp_path):
    path = write_text(tmp_path / "x", calls_text(SITES, "CX_report.txt"))
    found = cpgkit.read_calls(path, CallsOptions(context="all"))
    assert list(found.columns) == ["chrom", "pos", "strand", "context", "methylated", "total"]
    expected = [(s.chrom, s.start + 1, s.strand, s.context, s.methylated, s.total) for s in SITES if s.total]
    assert list(found.itertuples(index=False, name=None)) == expected
    several = cpgkit.read_calls({"a": path, "b": found})
    assert list(several) == ["a", "b"]
    pd.testing.assert_frame_equal(several["a"], several["b"])


@pytest.mark.parametrize(
    ("write", "form", "options"),
    [
        (calls_text, "bismark.cov", {}),
        (calls_text, "bismark.cov", {"genome": True, "merge_strands": True}),
        (calls_text, "CX_report.txt", {"context": "CHG", "merge_strands": True}),
        (calls_text, "CX_report.txt", {"context": "CHG", "merge_strands": True, "genome": True}),
        (calls_text, "percent.bedGraph", {}),
        (calls_text, "percent.bedGraph", {"level_unit": "percent", "format": "bedgraph"}),
        (merged_text, "pacbio.bed", {}),
        (lambda *given: calls_text(*given).replace("\tm\t", "\ta\t"), "modkit.bed", {"modification": "6mA"}),
    ],
)
def test_frames_and_their_saved_tables_give_what_the_files_give(tmp_path, write, form, options):
    if "genome" in options:
        options = options | {"genome": write_text(tmp_path / "genome", FASTA)}
    reading, genes = CallsOptions(**options), write_text(tmp_path / "genes", gff3_text(GENOME.genes))
    files = [write_text(tmp_path / name, write(sites, form)) for name, sites in (("a", SITES), ("b", OTHER))]
    frames = [cpgkit.read_calls(path, reading) for path in files]
    for name, frame in zip("AB", frames, strict=True):
        frame.save(tmp_path / name)

    def results(calls):
        divergences = cpgkit.divergence(*calls, cpgkit.DivergenceOptions(min_methylated=0), reading=reading)
        return divergences, cpgkit.matrix(calls, genes, MatrixOptions(min_coverage=1), reading=reading)

    expected = results(files)
    assert len(expected[0]) > 100
    for calls in (frames, [tmp_path / name / "calls.tsv" for name in "AB"]):
        for found, wanted in zip(results(calls), expected, strict=True):
            pd.testing.assert_frame_equal(found, wanted, check_exact=True)


def test_a_frame_remembers_that_its_strands_are_merged(tmp_path):
    path = write_text(tmp_path / "x", calls_text(SITES, "CX_report.txt"))
    with pytest.raises(DataError, match="the strands are merged in"):
        cpgkit.divergence(cpgkit.read_calls(path, CallsOptions(merge_strands=True)).head(20), path)
