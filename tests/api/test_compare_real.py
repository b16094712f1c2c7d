"""matrix and compare on public methylomes."""

import re
from itertools import product

import pandas as pd
import pytest

import cpgkit

SAMPLES = {"WT": "WT.Chr3_1Mb.CX_report.txt.gz", "met1": "met1-3.Chr3_1Mb.CX_report.txt.gz"}
CONTEXTS, BOUNDARIES = ("CG", "CHG"), ("intron-exon", "exon-intron", "tss", "tes")


@pytest.fixture(scope="module")
def plants(reference):
    """Matrices by sample name, for a context and the options."""
    folder = reference / "data/arabidopsis"

    def matrices(context, *options):
        calls = {name: folder / file for name, file in SAMPLES.items()}
        reading, genes = cpgkit.CallsOptions(context=context), folder / "TAIR10.Chr3_1Mb.gff3.gz"
        return cpgkit.matrix(calls, genes, cpgkit.MatrixOptions(*options), reading=reading, separate=True).tables

    return matrices


@pytest.fixture(scope="module")
def sixteen(plants):
    return {
        (sample, context, boundary): cpgkit.compare(matrix)
        for context, boundary in product(CONTEXTS, BOUNDARIES)
        for sample, matrix in plants(context, boundary).items()
    }


@pytest.fixture(scope="module")
def human(reference):
    folder = reference / "data/imr90"
    return cpgkit.matrix(sorted(folder.glob("*.cov.gz")), folder / "refseq.hg18.chr20-22.bed12")


def steps(result):
    return result.summary.set_index("method")


@pytest.mark.parametrize("run", list(product(SAMPLES, CONTEXTS, BOUNDARIES)), ids=" ".join)
def test_each_default_run_is_sane(sixteen, run):
    sample, context, _ = run
    result = sixteen[run]
    naive, paired, corrected = (steps(result).loc[method] for method in ("naive", "paired", "compare"))
    assert corrected.ci_high - corrected.ci_low < min(0.12, 2.5 * (paired.ci_high - paired.ci_low))
    assert corrected.ci_low < paired.difference < corrected.ci_high
    for side in ("upstream", "downstream"):
        assert 0.5 < corrected[side] / naive[side] < 1.5
    assert result.profile["compare"].max() < result.profile["naive"].max()
    said = result.conclusion
    assert said.startswith(f"{context} methylation ")
    assert f" in {sample} (" in said
    assert "upstream" not in said
    if paired.p_value < 0.005:
        assert ("higher" if paired.difference > 0 else "lower") in said
    if paired.p_value < 0.05:
        assert not re.search(r"(all|at least \d+%) of the naive", said)


def test_the_runs_agree_with_each_other_and_with_the_biology(sixteen):
    found = {run: steps(result).loc["compare"] for run, result in sixteen.items()}
    for context in CONTEXTS:  # exons are the more methylated, seen from either end
        assert found["WT", context, "intron-exon"].ci_low > 0 > found["WT", context, "exon-intron"].ci_high
    for boundary in BOUNDARIES:  # met1 has no CG methylation
        mutant = found["met1", "CG", boundary]
        assert max(mutant.upstream, mutant.downstream) < 0.007
        assert sixteen["met1", "CG", boundary].profile["compare"].max() < 0.015


def test_bins_do_not_change_the_answer(plants, sixteen):
    binned, plain = cpgkit.compare(plants("CHG", "intron-exon", 100, 5)["WT"]), sixteen["WT", "CHG", "intron-exon"]
    assert steps(binned).difference["compare"] == pytest.approx(steps(plain).difference["compare"], abs=0.002)
    assert re.sub(r"[\d.e-]{3,}", "", binned.conclusion) == re.sub(r"[\d.e-]{3,}", "", plain.conclusion)


def test_the_dip_at_transcription_starts(plants):
    matrices = plants("CG", "tss", 2000, 20)
    assert cpgkit.compare(matrices["WT"]).conclusion.startswith("CG methylation dips at transcription starts")


def test_the_mutant_loses_the_step(plants):
    matrices = plants("CG", "intron-exon")
    result = cpgkit.compare(control=matrices["WT"], treatment=matrices["met1"])
    assert result.conclusion.startswith("The step in CG methylation from intron to exon differs between WT, at +0.0")
    assert (result.contrast.set_index("method").ci_high[["paired", "compare"]] < -0.03).all()


def test_the_wild_type_and_the_mutant_are_not_pooled(reference):
    folder = reference / "data/arabidopsis"
    inputs = [folder / file for file in SAMPLES.values()], folder / "TAIR10.Chr3_1Mb.gff3.gz"
    with pytest.raises(cpgkit.DataError, match="are not replicates"):
        cpgkit.matrix(*inputs)


def test_one_cytosine_makes_no_artefact(human):
    result = cpgkit.compare(human)
    found = steps(result).difference
    assert found["naive"] == pytest.approx(found["paired"], abs=0.002)
    assert re.search(r"at most \d+% of the naive difference of \+0.038", result.conclusion)


def test_the_papers_completion_agrees_with_an_independent_one(human, plants):
    expected = [
        (human, (2258, 10958, 1395), (0.0446, 0.0370, 0.0374)),
        (plants("CG", "intron-exon", 50)["WT"], (1054, 3643, 379), (0.0622, 0.0509, 0.0654)),
    ]
    for matrix, counts, differences in expected:
        found = steps(cpgkit.compare(matrix, cpgkit.CompareOptions(completion="paper")))
        assert (len(matrix), pd.notna(matrix).sum().sum(), found.n["paired"]) == counts
        assert found.difference[["naive", "paired", "compare"]].tolist() == pytest.approx(differences, abs=0.0002)
