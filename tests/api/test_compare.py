"""The compare command and function."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import cpgkit
from cpgkit.boundary import comparison as comparison_module
from simulate.matrices import dense, from_dense, noisy_levels, save, simulate_matrix

TABLES = ("summary", "profile", "sides", "cross_validation", "regions", "shape")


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
    summary, profile, sides, validation, regions, _ = (table(out / f"{name}.tsv") for name in TABLES)
    levels, completed = table(small), table(out / "completed.tsv")
    up, down = levels.iloc[:, :10], levels.iloc[:, 10:]

    assert summary.index.tolist() == ["naive", "permuted", "paired", "compare"]
    assert summary.columns[:7].tolist() == ["upstream", "downstream", "difference", "ci_low", "ci_high", "p_value", "n"]
    assert summary.difference["naive"] == pytest.approx(down.mean().mean() - up.mean().mean())
    assert summary.difference["paired"] == pytest.approx((down.mean(axis=1) - up.mean(axis=1)).mean())
    assert summary.upstream["compare"] == pytest.approx(completed.iloc[:, :9].mean().mean(), abs=1e-6)
    assert [profile.index.name, *profile.columns[:4]] == ["position", "n", "naive", "permuted", "compare"]
    row_means = levels.mul(0).add(levels.mean(axis=1), axis=0)
    np.testing.assert_allclose(
        profile.iloc[:, :4], np.c_[levels.count(), levels.mean(), row_means.mean(), completed.mean()], 1e-5
    )
    assert sides.loc["upstream"].tolist()[:7] == pytest.approx(
        [np.nanmean(up), up.mean(axis=1).mean(), up.mean().mean(), up.count().sum(), up.mean(axis=1).count(), 10, 1]
    )
    assert validation.n["both"] == levels.count().sum()
    assert 0.8 < validation.r["both"] < 1
    np.testing.assert_allclose(regions[["upstream", "downstream"]], np.c_[up.mean(axis=1), down.mean(axis=1)], 1e-6)
    assert regions.index.equals(levels.index) and completed.index.equals(levels.index)
    for_deeptools = pd.read_csv(out / "completed.gz", sep="\t", skiprows=1, header=None)
    np.testing.assert_allclose(for_deeptools.iloc[:, 6:], completed, atol=1e-6)

    assert finished.out == (out / "conclusion.txt").read_text()
    assert f"is {summary.difference['compare']:.3f} higher downstream than upstream in matrix" in finished.out
    assert "Left out 1 positions with too few values: -1.\n" in finished.err
    assert (out / "compare.pdf").read_bytes().startswith(b"%PDF")

    result = cpgkit.compare(levels, name="matrix")
    assert result.conclusion == finished.out.strip()
    np.testing.assert_allclose(result.completed, completed, atol=1e-6)
    for name in TABLES:
        unknown, written = ["context", "boundary"], pd.read_table(out / f"{name}.tsv")
        pd.testing.assert_frame_equal(
            getattr(result, name).drop(columns=unknown), written.drop(columns=unknown), rtol=1e-4
        )


def test_a_named_sample_is_in_every_table(run, small, tmp_path):
    run("compare", small, "--name==蜜蜂 $x$", "--out-dir", tmp_path / "out")
    names = [
        set(pd.read_table(path)["sample"]) for path in (tmp_path / "out").glob("*.tsv") if "notes" not in path.name
    ]
    assert names == [{"'=蜜蜂 $x$"}] * 6


def test_standard_input_and_threads_change_no_byte(run, small, tmp_path):
    run("compare", small, "--out-dir", tmp_path / "a", "--threads", 1)
    command = [
        sys.executable,
        "-m",
        "cpgkit",
        "compare",
        "-",
        "--name=matrix",
        "--out-dir",
        tmp_path / "b",
        "--threads",
        "3",
    ]
    subprocess.run(command, input=small.read_bytes(), check=True, capture_output=True)
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / name).glob("[a-z]*")} for name in "ab")
    assert len(first) == 9
    assert first == second


@pytest.mark.parametrize(
    "option", [{"block_size": 2}, {"completion": "paper"}, {"permutations": 5}, {"conf_level": 0.8}, {"seed": 2}]
)
def test_each_option_has_an_effect(small, option):
    assert not cpgkit.compare(small, cpgkit.CompareOptions(**option)).summary.equals(cpgkit.compare(small).summary)


def test_a_raised_min_values_is_obeyed():
    levels = pd.DataFrame(noisy_levels(1, rows=400), columns=range(-4, 4))
    levels.iloc[200:, 0] = np.nan
    results = [cpgkit.compare(levels, cpgkit.CompareOptions(min_values=least)) for least in (10, 100, 400)]
    assert [result.sides.sparse_columns.tolist() for result in results] == [[0, 0], [1, 0], [4, 4]]
    assert "paired, " in results[2].conclusion
    assert "nan" not in results[2].conclusion
    assert results[2].figure().axes[2].texts[-1].get_text().startswith("too few values")


def test_deeptools_test_data(test_data):
    def step(sample):
        options = cpgkit.CompareOptions(sample=sample, percent=True)
        return cpgkit.compare(test_data / "deeptools_matrix.gz", options).summary.iloc[3]

    assert step("wild_type").p_value > 0.05
    assert step("mutant").difference == pytest.approx(0.6 * 0.5 * (12 / 14 - 1 / 16), abs=0.04)


@pytest.mark.parametrize("levels", [[[1, 0]], [[1, np.nan], [np.nan, 0]], np.zeros((30, 4)), np.eye(9)])
def test_tiny_and_constant_matrices_give_a_figure(run, tmp_path, levels):
    path = save(from_dense(levels), tmp_path / "matrix.tsv")
    names = ["--upstream-name==$x^$\t`é`", "--downstream-name=_外显子"]
    finished = run("compare", path, "--out-dir", tmp_path, "--figure-format", "png", *names)
    assert "=$x^$ `é`" in finished.out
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


def test_the_matrix_names_the_sample_and_the_sides_unless_options_do(run, test_data, tmp_path):
    frame = pd.read_table(test_data / "matrix_mutant1.tsv").sample(frac=1, random_state=1)
    frame.to_csv(tmp_path / "copy.csv", index=False)
    said = run("compare", tmp_path / "copy.csv", "--out-dir", tmp_path / "out", "--figure-format", "svg").out
    assert re.match(r"CG methylation is [\d.]+ higher in the exon than in the intron in mutant1 ", said)
    assert said.strip() == cpgkit.compare(frame).conclusion
    for name in TABLES:
        written = pd.read_table(tmp_path / "out" / f"{name}.tsv")
        assert written.iloc[0, -3:].tolist() == ["CG", "intron-exon", "mutant1"]
        assert "intron" in written.iloc[0].tolist()
    assert "mutant1: CG methylation at intron-exon boundaries" in (tmp_path / "out/compare.svg").read_text()
    renamed = cpgkit.compare(frame, cpgkit.CompareOptions(downstream_name="cassette"), name="x").conclusion
    assert "higher in the cassette than in the intron in x " in renamed


def test_the_axes_fit_low_levels_despite_a_stray_column():
    levels = dense(simulate_matrix(1, 400, 20, cpg_scale=5, scale=0.02, extra_depth=100)[0])
    levels[:, 7] = np.where(np.isnan(levels[:, 7]), np.nan, 0.9)
    panels = cpgkit.compare(pd.DataFrame(levels, columns=range(-20, 20))).figure().axes
    assert panels[1].get_ylim()[1] < 0.1
    assert panels[-1].get_xlim() == panels[-1].get_ylim()
    assert panels[1].get_xlabel() == "Position (bp)"


def test_groups(run, test_data, tmp_path):
    control, treatment = (sorted(test_data.glob(f"matrix_{group}?.tsv")) for group in ("control", "mutant"))
    groups = ["--control", *control, "--treatment", *treatment]
    finished = run("compare", *groups, "--treatment-name=_mutant", "--out-dir", tmp_path, "--figure-format", "svg")
    assert re.match(r"The step in CG methylation from intron to exon differs between control, .* _mutant", finished.out)
    assert "3 against 3 individuals" in finished.out
    assert "_mutant (n = 3)" in (tmp_path / "compare.svg").read_text()
    contrast, summary = table(tmp_path / "contrast.tsv"), pd.read_table(tmp_path / "summary.tsv")
    assert contrast.columns[:6].tolist() == ["control", "treatment", "difference", "ci_low", "ci_high", "p_value"]
    assert summary["sample"].unique().tolist() == [path.stem.removeprefix("matrix_") for path in (*control, *treatment)]
    means = summary.pivot_table("difference", "method", "group").loc[contrast.index, ["control", "_mutant"]]
    np.testing.assert_allclose(contrast[["control", "treatment"]], means, atol=1e-6)
    assert contrast.p_value["compare"] < 0.05 < contrast.p_value["naive"]

    frames = {f"m{number}": pd.read_table(path) for number, path in enumerate(treatment)}
    result = cpgkit.compare(control=control, treatment=frames)
    np.testing.assert_allclose(result.contrast.p_value, contrast.p_value, rtol=1e-4)
    assert result.summary["sample"].iloc[-1] == "m2"


def test_a_sample_does_not_differ_from_itself(run, small, tmp_path):
    finished = run("compare", "--control", small, "--treatment", small, "--out-dir", tmp_path / "out")
    assert "does not clearly differ between control1" in finished.out
    assert "ithout replicates" in finished.err
    assert table(tmp_path / "out/contrast.tsv").p_value.tolist() == [1] * 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "either one matrix"),
        ("--control M", "either one matrix"),
        ("M --control M --treatment M", "either one matrix"),
        ("--control M --treatment M --completed C", "one sample at a time"),
        ("--control M --treatment M --name a", "1 sample name(s) for 2"),
        ("--control M --treatment M --control-name a --treatment-name a", "both groups are named"),
    ],
)
def test_wrong_use_of_groups(run, small, tmp_path, arguments, message):
    words = [{"M": small, "C": tmp_path / "c"}.get(word, word) for word in arguments.split()]
    assert message in run("compare", *words, "--out-dir", tmp_path / "out", status=2).err


def test_the_conclusion_does_not_overwrite_a_matrix_on_standard_output(small, tmp_path):
    command = [sys.executable, "-m", "cpgkit", "compare", small, "--out-dir", tmp_path, "--completed", "/dev/stdout"]
    with (tmp_path / "caught").open("wb") as caught:
        subprocess.run(command, stdout=caught, stderr=subprocess.DEVNULL, check=True)
    np.testing.assert_allclose(table(tmp_path / "caught"), cpgkit.compare(small).completed, atol=1e-6)
