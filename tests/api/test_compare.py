"""The compare command and function."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import cpgkit
from cpgkit.boundary import comparison as comparison_module
from simulate.matrices import dense, from_dense, save, simulate_matrix

TABLES = ("summary", "profile", "sides", "cross_validation", "regions")


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0)


@pytest.fixture
def small(tmp_path):
    levels = dense(simulate_matrix(1, 400, 10, changed=0.3, cpg_scale=8)[0])
    levels[:, 9] = np.nan  # as at a splice site
    return save(from_dense(levels), tmp_path / "matrix.tsv")


def test_tables_hold_what_pandas_computes(run, small, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison_module, "_COMPLETED_CELLS", 3000)
    out = tmp_path / "new" / "out"
    extras = ["--completed", out / "completed.tsv", "--completed-deeptools", out / "completed.gz"]
    finished = run("compare", small, "--out-dir", out, *extras)
    summary, profile, sides, validation, regions = (table(out / f"{name}.tsv") for name in TABLES)
    levels, completed = table(small), table(out / "completed.tsv")
    up, down = levels.iloc[:, :10], levels.iloc[:, 10:]

    assert summary.index.tolist() == ["naive", "permuted", "paired", "compare"]
    assert summary.columns[:7].tolist() == ["upstream", "downstream", "difference", "ci_low", "ci_high", "p_value", "n"]
    assert summary.difference["naive"] == pytest.approx(down.mean().mean() - up.mean().mean())
    assert summary.difference["paired"] == pytest.approx((down.mean(axis=1) - up.mean(axis=1)).mean())
    assert summary.upstream["compare"] == pytest.approx(completed.iloc[:, :10].mean().mean(), abs=1e-6)
    assert [profile.index.name, *profile.columns] == ["position", "n", "naive", "permuted", "compare"]
    row_means = levels.mul(0).add(levels.mean(axis=1), axis=0)
    np.testing.assert_allclose(profile, np.c_[levels.count(), levels.mean(), row_means.mean(), completed.mean()], 1e-5)
    assert sides.loc["upstream"].tolist() == pytest.approx(
        [np.nanmean(up), up.mean(axis=1).mean(), up.mean().mean(), up.count().sum(), up.mean(axis=1).count(), 10, 1]
    )
    assert validation.n["both"] == levels.count().sum()
    assert 0.8 < validation.r["both"] < 1
    np.testing.assert_allclose(regions[["upstream", "downstream"]], np.c_[up.mean(axis=1), down.mean(axis=1)])
    assert regions.index.equals(levels.index) and completed.index.equals(levels.index)
    for_deeptools = pd.read_csv(out / "completed.gz", sep="\t", skiprows=1, header=None)
    np.testing.assert_allclose(for_deeptools.iloc[:, 6:], completed, atol=1e-6)

    assert finished.out == (out / "conclusion.txt").read_text()
    assert f"rises by {summary.difference['compare']:.3f}" in finished.out
    assert "leaves out 1 of 10 upstream positions, which have fewer than 10 values: -1.\n" in finished.err
    assert (out / "compare.pdf").read_bytes().startswith(b"%PDF")

    result = cpgkit.compare(levels)
    assert result.conclusion == finished.out.strip()
    np.testing.assert_allclose(result.completed, completed, atol=1e-6)
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(result, name), table(out / f"{name}.tsv").reset_index(), rtol=1e-4)


def test_a_named_sample_is_in_every_table(run, small, tmp_path):
    run("compare", small, "--name==蜜蜂 $x$", "--out-dir", tmp_path / "out")
    names = [
        set(pd.read_table(path)["sample"]) for path in (tmp_path / "out").glob("*.tsv") if "notes" not in path.name
    ]
    assert names == [{"'=蜜蜂 $x$"}] * 5


def test_standard_input_and_threads_change_no_byte(run, small, tmp_path):
    run("compare", small, "--out-dir", tmp_path / "a", "--threads", 1)
    command = [sys.executable, "-m", "cpgkit", "compare", "-", "--out-dir", tmp_path / "b", "--threads", "3"]
    subprocess.run(command, input=small.read_bytes(), check=True, capture_output=True)
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in "ab")
    assert len(first) == 8
    assert first == second


@pytest.mark.parametrize(
    "option", [{"block_size": 2}, {"min_values": 100}, {"permutations": 5}, {"conf_level": 0.8}, {"seed": 2}]
)
def test_each_option_has_an_effect(small, option):
    assert not cpgkit.compare(small, cpgkit.CompareOptions(**option)).summary.equals(cpgkit.compare(small).summary)


def test_deeptools_test_data(test_data):
    def step(sample):
        options = cpgkit.CompareOptions(sample=sample, percent=True)
        return cpgkit.compare(test_data / "deeptools_matrix.gz", options).summary.iloc[3]

    assert step("wild_type").p_value > 0.05
    assert step("mutant").difference == pytest.approx(0.6 * 0.5 * (12 / 14 - 1 / 16), abs=0.04)


@pytest.mark.parametrize("levels", [[[1, 0]], [[1, np.nan], [np.nan, 0]], np.zeros((30, 4)), np.eye(12)])
def test_tiny_and_constant_matrices_give_a_figure(run, tmp_path, levels):
    path = save(from_dense(levels), tmp_path / "matrix.tsv")
    names = ["--upstream-name==$x^$\t`é`", "--downstream-name=_外显子"]
    finished = run("compare", path, "--out-dir", tmp_path, "--figure-format", "png", *names)
    assert "from =$x^$ `é` to _外显子" in finished.out
    assert "nan" not in finished.out
    assert (tmp_path / "compare.png").read_bytes().startswith(b"\x89PNG")


def test_failures_leave_nothing(run, small, tmp_path):
    out, before = tmp_path / "out", small.read_bytes()
    one_sided = save(from_dense([[np.nan, 1]]), tmp_path / "one.tsv")
    assert "one.tsv: there is no value upstream" in run("compare", one_sided, "--out-dir", out, status=1).err
    assert "overwrite the input" in run("compare", small, "--out-dir", out, "--completed", small, status=2).err
    assert "two outputs" in run("compare", small, "--out-dir", out, "--completed", out / "summary.tsv", status=2).err
    assert "between 5 and 1,000" in run("compare", small, "--out-dir", out, "--permutations", 10**6, status=2).err
    assert not out.exists()
    assert small.read_bytes() == before


@pytest.mark.skipif(not shutil.which("plotHeatmap"), reason="deepTools is not installed")
def test_plot_heatmap_draws_the_completed_matrix(run, small, tmp_path):
    run("compare", small, "--out-dir", tmp_path, "--completed-deeptools", tmp_path / "completed.gz")
    subprocess.run(["plotHeatmap", "-m", "completed.gz", "-o", "heat.png"], cwd=tmp_path, check=True)
    assert (tmp_path / "heat.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("calls", "annotation", "flank", "counts", "steps"),
    [
        (
            ["imr90/IMR90_r1.chr22.cov.gz", "imr90/IMR90_r2.chr22.cov.gz"],
            "imr90/refseq.hg18.chr20-22.bed12",
            100,
            (2258, 10958, 1395),
            (0.0446, 0.0370, 0.0374),
        ),
        (
            ["arabidopsis/WT.Chr3_1Mb.CX_report.txt.gz"],
            "arabidopsis/TAIR10.Chr3_1Mb.gff3.gz",
            50,
            (1054, 3643, 379),
            (0.0622, 0.0509, 0.0654),
        ),
    ],
    ids=["human", "Arabidopsis"],
)
def test_real_intron_exon_boundaries(run, reference, tmp_path, calls, annotation, flank, counts, steps):
    data, path = reference / "data", tmp_path / "matrix.tsv"
    inputs = ["--calls", *(data / name for name in calls), "--annotation", data / annotation]
    run("matrix", *inputs, "--boundary", "intron-exon", "--flank", flank, "-o", path)
    run("compare", path, "--out-dir", tmp_path)
    levels, summary = table(path), table(tmp_path / "summary.tsv")
    assert (len(levels), levels.count().sum(), summary.n["paired"]) == counts
    assert summary.difference[["naive", "paired", "compare"]].tolist() == pytest.approx(steps, abs=0.0002)
