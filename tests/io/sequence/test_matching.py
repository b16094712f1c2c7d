import pandas as pd
import pytest

import cpgkit
from cpgkit import DataError, MatrixOptions
from cpgkit.io.sequence.matching import partners, require_shared
from simulate.genomes import gff3_text
from simulate.methylomes import calls_text
from simulate.sequences import write_text
from tests.io.calls.example import GENOME, SITES

UCSC = {f"chr{name}": 100 for name in (1, 2, 3, "X")}
NCBI = {f"NC_00000{number}.11": 100 for number in range(1, 5)}


def test_an_exact_name_comes_before_a_respelled_one():
    assert partners(["chr1", "1", "chrM", "chr9"], ["1", "MT", "2"]) == {"1": "1", "chrM": "MT"}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"chrX": 9}, UCSC),
        ({"X": 9, "lambda": 1}, UCSC),
        ({"2L": 9}, {"2L": 1, "2R": 1, "X": 1, "4": 1}),
        ({"NC_000001.11": 9}, NCBI),
        (UCSC, UCSC | {f"KI{number}.1": 1 for number in range(200)}),
        ({f"scaffold_{n}": 1 for n in range(100)}, {f"scaffold_{n}": 1 for n in range(80, 105)}),
    ],
)
def test_one_file_may_cover_a_part_of_the_other(ours, theirs):
    assert require_shared(ours, "a", theirs, "b")
    assert require_shared(theirs, "b", ours, "a")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (UCSC | {"KI270728.1": 8}, NCBI | {"KI270728.1": 8}),
        (NCBI | {"MT": 8}, {"chrM": 8}),
        ({"chr1": 90, "chr2": 10}, {"chr2": 10, "chr3": 90}),
    ],
)
def test_most_of_the_data_needs_a_partner(ours, theirs):
    for first, second in ((ours, theirs), (theirs, ours)):
        with pytest.raises(DataError, match="names do not match"):
            require_shared(first, "a", second, "b")


def test_respelled_calls_give_the_same_results(tmp_path):
    text, genes = calls_text(SITES, "bismark.cov"), write_text(tmp_path / "genes", gff3_text(GENOME.genes))
    plain, respelled = write_text(tmp_path / "a", text), write_text(tmp_path / "b", text.replace("chr", ""))
    options = MatrixOptions(min_coverage=1)
    pd.testing.assert_frame_equal(cpgkit.matrix(respelled, genes, options), cpgkit.matrix(plain, genes, options))
    pd.testing.assert_frame_equal(cpgkit.divergence(plain, respelled), cpgkit.divergence(plain, plain))
    both = write_text(tmp_path / "c", text.replace("chr2", "1"))
    assert set(cpgkit.read_calls(both)["chrom"]) == {"chr1", "1"}
    with pytest.raises(DataError, match="would be taken for one"):
        cpgkit.divergence([plain, respelled], both)
