import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import cpgkit
from cpgkit import KdeOptions
from simulate.sequences import SPECIES, ratio_table, true_ratios, write_text

REAL_SAMPLES = [
    "Apis_mellifera",
    "Acropora_palmata",
    "Acropora_palmata_annotated",
    "Limnephilus_shuffled",
    "Saccharomyces_cerevisiae",
    "Homo_sapiens",
    "Solenopsis_invicta",
]
AWKWARD_NAMES = ['it\'s "quoted"', "$HOME $x^2$", "`id`", "a\tb", "Abeille é", "蜜蜂", "-x", "=1+1", "# one", "_hidden"]


def pdf_text(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("sample", REAL_SAMPLES)
def test_tables_and_calls_equal_those_of_notos(reference, run, tmp_path, sample):
    expected = pd.read_table(reference / "expected/notos_kde.tsv", index_col="sample").loc[sample]
    path = reference / "data" / expected.pop("input")
    if path.parent.name == "fasta":
        run("cpgoe", "-f", path, "-o", path := tmp_path / "ratios")
    column = ["--column", "CG_OE"] if sample == "Apis_mellifera" else []
    run("kde", sample, path, "--out-dir", tmp_path, *column)
    tables = ("outliers_cutoff.csv", "modes_basic_stats.csv", "methylation.tsv")
    ours = pd.concat([pd.read_table(tmp_path / name, index_col=0).loc[sample] for name in tables])
    for column, value in expected.items():
        if pd.isna(value):
            assert pd.isna(ours[column]), column
        elif isinstance(value, str):
            assert ours[column] == value
        else:
            # Mode skewness is a peak's position over the standard deviation, so its error is that much larger.
            loose = re.search("Peak|Mass|[Mm]ode skewness", column)
            assert ours[column] == pytest.approx(value, abs=0.002 if loose else 1e-5), column


def test_from_sequences_to_the_true_type(run, test_data, tmp_path):
    for species in SPECIES:
        run("cpgoe", "-f", test_data / f"{species}.fa.gz", "-d", "-o", tmp_path / f"{species}.tsv")
    finished = run("kde", *(tmp_path / f"{species}.tsv" for species in SPECIES), "-B", "--out-dir", tmp_path / "out")
    assert [line.split(" (")[0] for line in finished.out.splitlines()] == [f"{name}: {name}" for name in SPECIES]
    modes = pd.read_table(tmp_path / "out/modes.tsv")
    assert list(modes["position"]) == pytest.approx([0.45, 1.05, 0.35, 1], abs=0.05)
    assert list(modes["mass"]) == pytest.approx([0.45, 0.55, 1, 1], abs=0.04)
    assert (modes["position"].between(modes["ci_low"], modes["ci_high"])).all()
    assert list(pd.read_table(tmp_path / "out/valleys.csv")["Name"]) == ["mosaic"]
    figure = pdf_text(tmp_path / "out/KDE.pdf")
    assert all(f"{name}: {name}" in figure for name in SPECIES)
    assert figure.count("95% interval") == 3


def test_every_flag_of_notos(run, test_data, tmp_path):
    files = {flag: tmp_path / f"file{flag}" for flag in ("-C", "-p", "-s", "-u", "-v", "-H")} | {
        "-k": tmp_path / "k.png"
    }
    settings = ["-o", "0.05", "-d", "0.9", "-c", "0.9", "-m", "0.05", "-b", "1", "-B", "-r", "30", "-f", "--out-dir"]
    run("kde", *settings, tmp_path, *(word for pair in files.items() for word in pair), "bee", test_data / "mosaic.tsv")
    assert files["-k"].read_bytes().startswith(b"\x89PNG")
    assert files["-H"].read_bytes().startswith(b"%PDF")
    summary = pd.read_table(files["-u"]).iloc[0]
    assert list(summary[["Name", "Modes", "Modes too close"]]) == ["bee", 2, "Modes too close"]
    assert summary["SD"] == pytest.approx(pd.read_table(test_data / "mosaic.tsv")["CpG_oe"].std())
    assert pd.read_table(files["-s"])["no. of samples with same NM"][0] == 30
    assert not (tmp_path / "overview.pdf").exists()


def test_too_few_resamples_give_no_interval_and_say_so(test_data):
    result = cpgkit.kde(test_data / "mosaic.tsv", KdeOptions(bootstrap=True, bootstrap_reps=20))
    assert result.modes["ci_low"].isna().all()
    assert "40 are needed" in result.table("bootstrap")["Warning CI"][0]


def test_every_sequence_gets_a_class(run, tmp_path):
    text = ratio_table("mosaic", 1000, 4) + "zero\t0\nnone\tNA\nfar\t9\n"
    finished = run("kde", write_text(tmp_path / "x", text), "--classes", "--out-dir", tmp_path)
    for reason in ("missing", "zero", "outlying"):
        assert f"left out 1 {reason} values" in finished.err
    classes = pd.read_table(tmp_path / "classes.tsv", index_col="name")
    present = classes.drop("none")
    assert list(present["class"]) == list(np.where(present["ratio"] < 0.74, "low", "high"))
    assert list(present["probability"] > 0.5) == list(present["class"] == "low")
    assert list(classes.index[~classes["in_density"]]) == ["zero", "none", "far"]
    assert classes.loc["none", ["class", "mode", "probability"]].isna().all()


def test_only_the_cutoff_for_modes_changes_the_call(test_data):
    def call(**options):
        return cpgkit.kde(test_data / "unmethylated.tsv", KdeOptions(**options)).methylation["call"][0]

    assert (call(mode_cutoff=1.2), call(cutoff=1.2)) == ("methylated", "unmethylated")


@pytest.mark.parametrize(
    ("flags", "reason"),
    [("-a 3", "formula 3"), ("-a 4", "formula 4"), ("-c TpA", "no cytosine"), ("-c GpC", "no cytosine")],
)
def test_ratios_that_the_cutoff_does_not_fit_get_no_call(run, test_data, tmp_path, flags, reason):
    run("cpgoe", "-f", test_data / "methylated.fa.gz", *flags.split(), "-o", tmp_path / "x")
    assert "x: no call" in run("kde", tmp_path / "x", "--out-dir", tmp_path).out
    row = pd.read_table(tmp_path / "methylation.tsv").iloc[0]
    assert row[["call", "paper_call"]].isna().all()
    assert reason in row["reason"]


def test_the_figure_names_the_context_and_shows_the_control(run, test_data, tmp_path):
    run("cpgoe", "-f", test_data / "methylated.fa.gz", "-c", "CpA", "--shuffle", "-o", tmp_path / "x")
    run("kde", tmp_path / "x", "--out-dir", tmp_path)
    text = pdf_text(tmp_path / "KDE.pdf")
    assert "CpA o/e" in text
    assert "Shuffled control" in text
    assert "CpG" not in text


def test_other_ways_to_count_modes(run, test_data, tmp_path):
    run("kde", test_data / "mosaic.tsv", "--mode-counts", "--out-dir", tmp_path)
    row = pd.read_table(tmp_path / "mode_counts.tsv").iloc[0]
    assert list(row[["Silverman", "BIC", "ICL", "KDE"]]) == [2, 2, 2, 2]
    assert list(row["weight1":"sd2"]) == pytest.approx(np.ravel(SPECIES["mosaic"]), abs=0.04)
    assert pd.read_table(tmp_path / "mixtures.tsv")["components"].max() == 10


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0.5\n" * 20 + "-0.1\n", "line 21: the value is negative"),
        ("a\t0.5\n" * 20 + "b\thigh\n", "line 21: 'high' in column 2 is not a number"),
        ("0.5\n" * 600, "the values are constant"),
        ("0.5\n0.7\n0\n", "too few values: 2"),
        ("gene\tkind\na\tb\nc\td\n", "no column holds numbers"),
        ("gene,CG_OE,GC_OE\na,0.5,0.6\n", "'CG_OE', 'GC_OE'. Choose one with --column"),
        (">a\nACGT\n", "no sequence is left"),
        (">a\nMKVLE\n", "looks like protein"),
        ("", "the file is empty"),
    ],
)
def test_a_bad_sample_fails_alone_but_not_among_others(run, test_data, tmp_path, text, cause):
    bad = write_text(tmp_path / "wasp.txt", text)
    alone = run("kde", bad, "--out-dir", tmp_path / "alone", status=1)
    assert "sample 'wasp'" in alone.err
    assert cause in alone.err
    assert not (tmp_path / "alone").exists()
    result = cpgkit.kde([bad, test_data / "mosaic.tsv"])
    assert list(result.methylation["call"]) == ["failed", "mosaic"]
    assert cause in result.methylation["reason"][0]
    assert cause in result.table("statistics")["Problem"][0]


@pytest.mark.parametrize("path", ["typo.tsv", "./typo"])
def test_a_mistyped_file_stops_the_run(run, test_data, tmp_path, path):
    finished = run("kde", path, test_data / "mosaic.tsv", "--out-dir", tmp_path / "out", status=1)
    assert f"{path}: cannot be read" in finished.err
    assert not (tmp_path / "out").exists()


def test_a_word_that_is_taken_for_a_name_is_noted(run, test_data, tmp_path):
    finished = run("kde", "missing_file", test_data / "mosaic.tsv", "--out-dir", tmp_path)
    assert "'missing_file' is no file, so it is taken for this sample's name" in finished.err


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("control1.cov", "a file of methylation calls"),
        ("control1.tsv", "a divergence table"),
        ("matrix.tsv", "a boundary matrix"),
        ("models.tsv", "a table of models"),
        ("genome.bed", "an annotation"),
    ],
)
def test_other_kinds_of_file_are_refused_whatever_the_column(run, test_data, tmp_path, name, kind):
    for command in (["kde", "--column", 4], ["calibrate", "--ratio-column", 4, "--level-column", 5]):
        assert f"this is {kind}" in run(*command, test_data / name, "--out-dir", tmp_path, status=1).err


def test_fasta_through_a_pipe(test_data, tmp_path):
    command = [sys.executable, "-m", "cpgkit", "kde", "-", "--out-dir", tmp_path]
    finished = subprocess.run(command, input=(test_data / "methylated.fa.gz").read_bytes(), capture_output=True)
    assert finished.stdout.startswith(b"stdin: methylated (codon spread")


@pytest.mark.parametrize("words", [["--name=-x"], ["--", "-x"]])
def test_a_name_that_looks_like_a_flag(run, test_data, tmp_path, words):
    assert run("kde", "--out-dir", tmp_path, *words, test_data / "mosaic.tsv").out.startswith("-x: mosaic")


def test_a_progress_bar_on_a_terminal_only(run, test_data, tmp_path, monkeypatch):
    arguments = ["kde", test_data / "mosaic.tsv", test_data / "methylated.tsv", "--out-dir", tmp_path]
    assert "0/2" not in run(*arguments).err
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert run(*arguments).err.count("0/2") == 2  # the reading and the analysis


def test_two_samples_with_one_name(run, test_data, tmp_path):
    copy = shutil.copy(test_data / "mosaic.tsv", tmp_path)
    assert "2 samples are named 'mosaic'" in run("kde", copy, test_data / "mosaic.tsv", status=2).err


def test_awkward_names_stay_text(run, test_data, tmp_path):
    names = write_text(tmp_path / "names.json", json.dumps(AWKWARD_NAMES))
    run("kde", *[test_data / "mosaic.tsv"] * len(AWKWARD_NAMES), "--names-file", names, "--out-dir", tmp_path)
    written = list(pd.read_table(tmp_path / "methylation.tsv")["sample"])
    assert written == [*AWKWARD_NAMES[:3], "a b", *AWKWARD_NAMES[4:6], "'-x", "'=1+1", "'# one", "_hidden"]
    for figure in ("KDE.pdf", "outliers_hist.pdf", "overview.pdf"):
        text = pdf_text(tmp_path / figure)
        assert all(name in text for name in ("$HOME $x^2$", "`id`", "Abeille é", "=1+1", "_hidden"))
        assert "蜜蜂" in text or "[U+871C][U+8702]" in text


def test_results_do_not_depend_on_threads_or_other_samples(run, test_data, tmp_path):
    files = [test_data / f"{species}.tsv" for species in SPECIES]
    for threads in (1, 2):
        run("kde", *files, "-B", "--threads", threads, "--out-dir", tmp_path / str(threads))
    assert all(path.read_bytes() == (tmp_path / "2" / path.name).read_bytes() for path in (tmp_path / "1").iterdir())
    alone = cpgkit.kde(files[2], KdeOptions(bootstrap=True)).modes
    assert alone["ci_low"][0] == pytest.approx(pd.read_table(tmp_path / "1/modes.tsv")["ci_low"][3], rel=1e-6)


@pytest.mark.parametrize("count", [30, 120])
def test_the_overview_of_many_samples(tmp_path, count):
    random = np.random.default_rng(1)
    samples = {f"species{number}": true_ratios(list(SPECIES)[number % 3], 600, random) for number in range(count)}
    cpgkit.kde(samples).figure("overview").save_figure(tmp_path / "overview.pdf")
    text = pdf_text(tmp_path / "overview.pdf")
    assert f"mosaic ({count // 3})" in text
    assert ("species29" in text) == (count <= 80)


def test_figures_from_the_second_process_equal_those_from_the_first(test_data, tmp_path):
    for threads in "12":
        flags = ["--threads", threads, "--out-dir", tmp_path / threads]
        subprocess.run([sys.executable, "-m", "cpgkit", "kde", test_data / "mosaic.tsv", *flags], check=True)
    for name in ("KDE.pdf", "outliers_hist.pdf"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()
    assert all(tick in pdf_text(tmp_path / "2/KDE.pdf").split() for tick in ("0.4", "1.2", "o/e"))
