from io import StringIO

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy import optimize, stats

import cpgkit
from cpgkit import DivergenceOptions
from cpgkit.core.frequencies import Frequencies
from cpgkit.methylome import spool
from cpgkit.signal import prior
from simulate.sequences import write_text


def random_calls(random, path):
    places = random.choice(1800, 1400, replace=False)
    total = 1 + random.negative_binomial(3, 0.2, len(places))
    methylated = random.binomial(total, random.beta(2, 1.5, len(places)))
    calls = pd.DataFrame(
        {"chrom": places % 3 + 1, "pos": places // 3 * 10**7 + 1, "c": methylated, "t": total - methylated}
    )
    calls.assign(strand="+", context="CG")[["chrom", "pos", "strand", "c", "t", "context"]].to_csv(
        path, sep="\t", header=False, index=False
    )
    return calls.set_index(["chrom", "pos"])


def slow_prior(c, n):
    x = ((c + 1) / (n + 2)).to_numpy()
    shares = stats.ecdf(x).cdf.evaluate(x)
    return optimize.curve_fit(stats.beta.cdf, x, shares, p0=(1, 1))[0]


def slow_divergence(references, sample, options):
    reference = pd.concat(references).groupby(["chrom", "pos"]).agg(options.pool).round()
    table = reference.add_suffix("1").join(sample.add_suffix("2"), how="inner")
    n1, n2 = table.c1 + table.t1, table.c2 + table.t2
    table = table.assign(n1=n1, n2=n2)[
        (n1 >= 4)
        & (n2 >= 4)
        & ((table.c1 >= 4) | (table.c2 >= 4))
        & (n1 <= n1.quantile(options.percentile))
        & (n2 <= n2.quantile(options.percentile))
    ]
    for side in "12":
        c, n = table[f"c{side}"], table[f"n{side}"]
        a, b = (0, 0) if options.plain_levels else slow_prior(c, n)
        table[f"p{side}"] = (a + c) / (a + b + n)
    p1, p2, n1, n2 = table.p1, table.p2, table.n1, table.n2
    table["TV"], table["bay.TV"] = table.c2 / n2 - table.c1 / n1, p2 - p1
    squares = (p1**0.5 - p2**0.5) ** 2 + ((1 - p1) ** 0.5 - (1 - p2) ** 0.5) ** 2
    table["hdiv"] = 2 * (n1 + 1) * (n2 + 1) / (n1 + n2 + 2) * squares
    with np.errstate(all="ignore"):
        table["jdiv"] = (
            ((p1 - p2) / 2 * np.log2(p1 * (1 - p2) / (p2 * (1 - p1)))).mask(p1 == p2, 0).replace(np.inf, np.nan)
        )
    return table.drop(columns=["n1", "n2"])


@pytest.mark.parametrize("seed", range(12))
def test_the_table_equals_a_plain_scripts(seed, tmp_path, monkeypatch):
    random = np.random.default_rng(seed)
    if seed % 4:
        monkeypatch.setattr(spool, "_MARK_EVERY", 16)
        monkeypatch.setattr(spool, "RANGE_SITES", 500)
        monkeypatch.setattr(spool, "RUN_SITES", 100)
        monkeypatch.setattr("cpgkit.io.calls.reader.CallsFile.__init__.__defaults__", (1, 4000))
    paths = [tmp_path / str(number) for number in range(random.integers(2, 6))]
    *references, sample = (random_calls(random, path) for path in paths)
    options = DivergenceOptions(("sum", "mean", "median")[seed % 3], percentile=0.97, plain_levels=seed >= 8)
    table = cpgkit.divergence(paths[:-1], paths[-1], options, threads=1 + seed % 2)
    assert table.groupby("chrom")["pos"].is_monotonic_increasing.all()
    table = table.astype({"chrom": int}).set_index(["chrom", "pos"]).drop(columns="strand").sort_index()
    pd.testing.assert_frame_equal(
        table, slow_divergence(references, sample, options), check_dtype=False, rtol=1e-3, atol=1e-5
    )


def test_the_prior_of_very_deep_coverage():
    random = np.random.default_rng(1)
    total = pd.Series(random.integers(500, 5000, 30_000))
    methylated = pd.Series(random.binomial(total, random.beta(0.8, 2, len(total))))
    tally = Frequencies()
    tally.add(*np.unique(prior.smoothed_levels(methylated.to_numpy(), total.to_numpy()), return_counts=True))
    assert prior.fit_prior(tally) == pytest.approx(slow_prior(methylated, total), rel=1e-3)


def test_arabidopsis_equals_methyl_it(reference, run):
    wild, mutant = (reference / f"data/arabidopsis/{name}.Chr3_1Mb.CX_report.txt.gz" for name in ("WT", "met1-3"))
    ours = pd.read_table(StringIO(run("divergence", "--reference", wild, "--sample", mutant, "--percentile", 1).out))
    theirs = pd.read_table(reference / "expected/methylit_divergence.arabidopsis.tsv.gz")
    assert " ".join(ours.columns) == "chrom pos strand c1 t1 c2 t2 p1 p2 TV bay.TV hdiv jdiv"
    assert len(ours) == 5973
    pd.testing.assert_frame_equal(ours[theirs.columns], theirs, rtol=1e-3)


def test_each_filter_is_counted(run, tmp_path):
    def calls(name, *sites):
        return write_text(tmp_path / name, "".join(f"c\t{at}\t+\t{c}\t{t}\tCG\n" for at, c, t in sites))

    reference = calls("a", (1, 9, 0), (2, 1, 2), (3, 3, 9), (4, 9, 90), (5, 5, 5), (9, 5, 5))
    sample = calls("b", (1, 0, 9), (2, 9, 0), (3, 3, 6), (4, 9, 0), (6, 5, 4), (7, 5, 4), (9, 5, 0))
    finished = run("divergence", "--reference", reference, "--sample", sample, "--plain-levels")
    counts = [line.split()[2] for line in finished.err.splitlines() if line.startswith("Left out")]
    assert counts == ["1", "2", "1", "1", "1"]
    assert finished.out.splitlines()[1] == "c\t1\t+\t9\t0\t0\t9\t1.0\t0.0\t-1.0\t-1.0\t20.0\tNA"
    assert "--plain-levels" in run("divergence", "--reference", reference, "--sample", sample, status=1).err


def test_levels_without_counts(tmp_path):
    references = [write_text(tmp_path / "a", "c\t0\t1\t10\n"), write_text(tmp_path / "b", "c\t0\t1\t62\n")]
    (row,) = cpgkit.divergence(references, write_text(tmp_path / "c", "c\t0\t1\t64\n")).to_dict("records")
    assert (row["p1"], row["p2"], row["hdiv"]) == pytest.approx((0.36, 0.64, 0.2**2 + 0.2**2))
    assert np.isnan([row["c1"], row["t2"]]).all()


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        ("other\t5\t5\t50\t9\t9\n", "share no sequence name"),
        ("chr1\t6\t6\t50\t9\t9\n", "share no site"),
        ("chr1\t5\t5\t50\t1\t1\n", "no site passes"),
        ("chr1\t4\t6\t50\t9\t9\n", "--merge-strands"),
    ],
)
def test_files_that_do_not_pair(run, tmp_path, sample, message):
    files = write_text(tmp_path / "a", "chr1\t5\t5\t50\t9\t9\n"), write_text(tmp_path / "b", sample)
    assert message in run("divergence", "--reference", files[0], "--sample", files[1], status=1).err


def test_a_name_and_the_context_reach_the_titles(run, test_data, tmp_path):
    files = ["--reference", test_data / "reference.cov", "--sample", test_data / "treatment1.cov"]
    frame = cpgkit.divergence(files[1], files[3], name="liver")
    finished = run("divergence", *files, "--name", "liver", "-o", tmp_path / "liver.tsv")
    assert f"liver: divergences from the reference at {len(frame):,} CG sites" in finished.err
    for table in (tmp_path / "liver.tsv", frame):
        fitted = cpgkit.gof(table, cpgkit.GofOptions(model="w2p"))
        assert any(text.get_text().startswith("liver, CG sites: ") for text in fitted.figure().findobj(Text))
        assert cpgkit.dmp(table, models=fitted).figure().get_suptitle().startswith("CG DMPs")


def test_a_sample_in_its_own_reference(run, test_data, tmp_path):
    copy = tmp_path / "renamed"
    copy.write_bytes((test_data / "control1.cov").read_bytes())
    command = ["divergence", "--reference", test_data / "control1.cov", test_data / "control2.cov", "--sample", copy]
    assert "'cpgkit dmp' will refuse it" in run(*command).err
    assert "in its own reference" in run(*command, "--pool", "median", status=1).err
