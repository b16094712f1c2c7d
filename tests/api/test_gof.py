"""The gof command: inputs, tables, many samples and messages."""

import gzip
import io
import json
import sys

import numpy as np
import pandas as pd
import pytest

import cpgkit
from cpgkit import DataError, GofOptions, UsageError
from simulate.experiment import draw_noise

VALUES = draw_noise("Gamma3P", 300).round(4)
QUICK = GofOptions(model=("w2p", "g2p"))


def read(path):
    return pd.read_csv(path, sep="\t")


def listing(path, values):
    path.write_text("".join(f"{value}\n" for value in values))
    return path


def test_the_report_has_the_columns_of_gofreport(run, test_data, tmp_path):
    err = run("gof", test_data / "control1.tsv", test_data / "treatment1.tsv", "--out-dir", tmp_path / "new").err
    report, models = read(tmp_path / "new/gof.tsv"), read(tmp_path / "new/models.tsv")
    shorts = ["w2p", "w3p", "g2p", "g3p", "gg3p", "gg4p"]
    assert list(report) == [
        "sample",
        "bestModel",
        "note",
        *(f"{m}_{s}" for m in shorts for s in ("AIC", "R.Cross.val")),
    ]
    assert list(report["sample"]) == ["control1", "treatment1"]
    assert list(models)[:9] == ["sample", "model", "alpha", "scale", "psi", "mu", "AIC", "R.Cross.val", "status"]
    assert list(report.filter(like="_AIC").to_numpy().ravel()) == pytest.approx(list(models["AIC"]), rel=1e-6)
    assert (tmp_path / "new/gof.tsv").read_text().splitlines()[1].split("\t")[5:7] == ["Inf", "0.0"]
    assert set(zip(models["column"], models["absolute"], strict=True)) == {("hdiv", "no")}
    hdiv = read(test_data / "control1.tsv")["hdiv"]
    assert f"control1: read {(hdiv > 0).sum():,} positive values.\ncontrol1: left out {(hdiv == 0).sum()} zero" in err
    assert b"/Count 2" in (tmp_path / "new/gof.pdf").read_bytes()


def test_threads_and_row_order_change_nothing():
    values = draw_noise("Gamma3P", 5000)
    first = cpgkit.gof({"a": values, "b": VALUES}, threads=1).models
    pd.testing.assert_frame_equal(first, cpgkit.gof([values[::-1], list(VALUES)], names=["a", "b"], threads=4).models)


def test_the_report_says_why_a_lower_aic_lost(test_data):
    report = cpgkit.gof(test_data / "control1.tsv", GofOptions(model=("g2p", "g3p"))).report.iloc[0]
    assert report["g3p_AIC"] < report["g2p_AIC"]
    assert (report["bestModel"], report["note"]) == ("g2p", "g3p has a lower AIC, but its mu is too small to matter")


def test_batches_change_nothing(monkeypatch):
    samples = [draw_noise("Gamma2P", 100, seed=seed) for seed in range(5)]
    whole = cpgkit.gof(samples, QUICK, threads=1)
    monkeypatch.setattr("cpgkit.signal.fitted_sample._BATCH_VALUES", 150)
    assert cpgkit.gof(samples, QUICK, threads=2).models.equals(whole.models)


@pytest.mark.parametrize("name", ["control1.cov", "matrix.tsv", "models.tsv"])
def test_other_kinds_of_file_are_not_fitted(name, test_data):
    with pytest.raises(DataError, match="not a divergence table"):
        cpgkit.gof(test_data / name, GofOptions(column=4))


@pytest.mark.parametrize(("row", "column"), [("gene{at}\t{value}", None), ("chr1\t{at}\t{end}\t{value}", 4)])
def test_bare_ratios_and_levels_are_not_fitted(row, column, tmp_path):
    rows = [row.format(at=at, end=at + 1, value=value) for at, value in enumerate(VALUES)]
    with pytest.raises(DataError, match="not a divergence table"):
        cpgkit.gof(listing(tmp_path / "x", rows), GofOptions(column=column))


def test_a_missing_file_stops_the_run(run, tmp_path):
    err = run(
        "gof", listing(tmp_path / "good", VALUES), tmp_path / "absent", "--out-dir", tmp_path / "out", status=1
    ).err
    assert str(tmp_path / "absent") in err
    assert not (tmp_path / "out").exists()


def test_the_seed_moves_only_the_cross_validation():
    first, second = (cpgkit.gof(VALUES, GofOptions(model="w2p", seed=seed)).report for seed in (1, 2))
    assert first["w2p_AIC"][0] == second["w2p_AIC"][0]
    assert first["w2p_R.Cross.val"][0] != second["w2p_R.Cross.val"][0]


def test_a_conflict_is_reported_and_either_criterion_can_decide(run, tmp_path):
    samples = {f"s{seed}": draw_noise("Weibull2P", 100, seed=seed) for seed in range(15)}
    report = cpgkit.gof(samples, GofOptions(model=("w2p", "gg3p"))).report.set_index("sample")
    differ = (report["w2p_AIC"] < report["gg3p_AIC"]) != (report["w2p_R.Cross.val"] > report["gg3p_R.Cross.val"])
    name = differ.idxmax()
    assert differ[name]
    by_aic, by_r = ("w2p", "gg3p") if report["w2p_AIC"][name] < report["gg3p_AIC"][name] else ("gg3p", "w2p")
    command = ["gof", listing(tmp_path / "x", samples[name]), "--out-dir", tmp_path, "--alt-models"]
    assert "the criteria disagree" in run(*command, "--model", "w2p,GGamma3P").err
    assert list(read(tmp_path / "gof.tsv").iloc[0][1:4]) == [
        by_aic,
        by_r,
        f"{by_r} has a higher R.Cross.val, but the choice was by AIC",
    ]
    run(*command, "--r-cv", "--model", "gg3p", "--model", "weibull2p")
    assert list(read(tmp_path / "gof.tsv").iloc[0][1:4]) == [
        by_r,
        by_aic,
        f"{by_aic} has a lower AIC, but the choice was by R.Cross.val",
    ]


FORMS = {
    "list": lambda rows: "\n".join(rows) + "\n",
    "header and gaps": lambda rows: "value\nNA\n0\n\n" + "\n".join(rows) + "\nNaN\n",
    "spreadsheet": lambda rows: (
        "\ufeffMy divergences;\r\nsite;hdiv\r\n"
        + "".join(f'"s{at}";{row.replace(".", ",")}\r\n' for at, row in enumerate(rows))
    ),
    "row names": lambda rows: '"TV" "hdiv"\n' + "".join(f'"{at}" -0.5 {row}\n' for at, row in enumerate(rows)),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_file_gives_one_result(form, pack, tmp_path):
    (tmp_path / "sample1").write_bytes(pack(FORMS[form](list(map(str, VALUES))).encode()))
    pd.testing.assert_frame_equal(cpgkit.gof(tmp_path / "sample1", QUICK).report, cpgkit.gof(VALUES, QUICK).report)


@pytest.mark.parametrize("column", ["TV", "tv", 10])
def test_absolute_values_of_a_chosen_column(column, test_data):
    table = test_data / "control1.tsv"
    models = cpgkit.gof(table, GofOptions(model="w2p", column=column, absolute=True)).models
    assert models["AIC"][0] == cpgkit.gof(read(table)["TV"].abs(), QUICK).models["AIC"][0]
    assert (models["column"][0], models["absolute"][0]) == ("TV", "yes")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([*VALUES[:20], 0, 0], "too few values: 20 are positive"),
        (["pos\thdiv"], "too few values: 0 are positive"),
        ([0] * 50, "too few values: 0 are positive"),
        ([1.5] * 50, "constant"),
        ([*VALUES, -1], "--absolute"),
        ([*VALUES, "Inf"], "infinite"),
        ([*VALUES, 1e200], "outside the limits"),
    ],
)
def test_unfit_values_name_the_sample(values, cause, run, tmp_path):
    err = run("gof", listing(tmp_path / "x", values), "--name", "liver", "--out-dir", tmp_path / "out", status=1).err
    assert "sample 'liver'" in err
    assert cause in err.replace(str(tmp_path), "")
    assert not (tmp_path / "out").exists()


def test_one_unfit_sample_leaves_the_others(run, tmp_path):
    files = listing(tmp_path / "flat", [1] * 30), listing(tmp_path / "good", VALUES)
    err = run("gof", *files, "--out-dir", tmp_path, "--figure-format", "png", "--model", "g2p").err
    assert "Left out sample 'flat': the positive values are constant" in err
    assert list(read(tmp_path / "gof.tsv")["bestModel"].fillna("none")) == ["none", "g2p"]
    assert "constant" in read(tmp_path / "models.tsv")["reason"][0]
    assert (tmp_path / "gof.png").read_bytes().startswith(b"\x89PNG")


def test_a_sample_whose_models_are_all_rejected_keeps_the_reasons(run, tmp_path):
    err = run("gof", listing(tmp_path / "x", VALUES), "--min-scale", 100, "--out-dir", tmp_path).err
    assert "every model was rejected" in err
    assert set(read(tmp_path / "models.tsv")["status"]) == {"rejected"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b">seq\nACGT\n", "FASTA"),
        (b"a\tb\n1\t2\n3\t4\n", "'a', 'b'. Choose one with --column"),
        (b"a\tb\nx\ty\nz\tw\n", "no column holds numbers"),
        (b"pos\thdiv\n" + b"1\t0.5\n" * 30 + b"2\tmany\n" + b"1\t0.5\n", "line 32"),
        (b"pos\thdiv\tjdiv\n" + b"1\t0.5\t2\n" * 30 + b"2\t0.", "cut off"),
        (gzip.compress(str(VALUES).encode())[:-20], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_fails_alone_and_is_left_out_among_others(content, cause, run, tmp_path):
    (tmp_path / "bad").write_bytes(content)
    err = run("gof", tmp_path / "bad", "--out-dir", tmp_path / "out", status=1).err
    assert str(tmp_path / "bad") in err
    assert cause in err.replace(str(tmp_path), "")
    assert not (tmp_path / "out").exists()
    result = cpgkit.gof([listing(tmp_path / "good", VALUES), tmp_path / "bad"], QUICK, threads=1)
    assert list(result.report["bestModel"].isna()) == [False, True]
    assert cause in result.report["note"][1].replace(str(tmp_path), "")
    assert "left out sample 'bad'" in result.ledger.warnings[-1].text


@pytest.mark.parametrize(
    "flags", [["--model", "normal"], ["--npoints", 3], ["--min-scale", -1], ["--min-mu", "nan"], ["--seed", -1]]
)
def test_bad_options_are_refused(flags, run):
    assert flags[0] in run("gof", "absent", *flags, status=2).err


def test_clashing_names_and_paths_are_refused(run, tmp_path):
    table = listing(tmp_path / "gof.tsv", VALUES)
    assert "2 samples are named" in run("gof", table, table, "--out-dir", tmp_path / "out", status=2).err
    assert "would overwrite" in run("gof", table, "--out-dir", tmp_path, status=2).err


def test_names_stay_text(run, tmp_path):
    names = ["=1+1", '-a "b" $x^$ `c`', "t\tab \u00e9 \u6837\u672c"]
    (tmp_path / "names").write_text(json.dumps(names))
    files = [listing(tmp_path / "x", VALUES)] * 3
    run("gof", *files, "--names-file", tmp_path / "names", "--out-dir", tmp_path, "--model", "w2p")
    assert list(read(tmp_path / "gof.tsv")["sample"]) == ["'=1+1", "'" + names[1], "t ab \u00e9 \u6837\u672c"]


def test_a_terminal_gets_a_progress_bar(run, tmp_path, monkeypatch):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda self: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    run(
        "gof", listing(tmp_path / "a", VALUES), listing(tmp_path / "b", VALUES), "--out-dir", tmp_path, "--model", "w2p"
    )
    assert "0/2" in terminal.getvalue()


def test_the_function_refuses_what_is_not_a_column():
    with pytest.raises(DataError, match="2 dimensions"):
        cpgkit.gof(np.ones((30, 2)))
    with pytest.raises(DataError, match="not all numbers"):
        cpgkit.gof(np.array(["a", "b"]))
    with pytest.raises(UsageError, match="no sample"):
        cpgkit.gof([])
