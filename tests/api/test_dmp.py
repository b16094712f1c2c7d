"""dmp's inputs and outputs, and Methyl-IT's rule against a plain pandas and SciPy version of each step."""

import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cpgkit
from cpgkit import DataError, DmpOptions, GofOptions
from simulate.experiment import small_experiment

NAMES = ["control1", "control2", "treatment1", "treatment2"]
#: An exponential distribution, in the fewest columns that a table of models may have.
MODEL = "sample\tmodel\talpha\tscale\tpsi\tmu\tcolumn\nx\tGamma2P\t1\t1\t1\t0\thdiv\n"
CUT_POINT = DmpOptions(rule="cut-point")
SITES = "chrom\tpos\tTV\thdiv\n"


def read(path, **settings):
    return pd.read_csv(path, sep="\t", **settings)


def plain_potential(table, model, significance=0.05):
    sites = read(table)
    values = sites[model["column"]].abs()
    wprob = stats.gengamma(model["psi"], model["alpha"], model["mu"], model["scale"]).sf(values)
    return sites.assign(divergence=values, wprob=wprob, sample=model["sample"])[wprob < significance]


def keys(frame):
    return list(zip(frame["sample"], frame["chrom"], frame["pos"], strict=True))


@pytest.fixture
def groups(test_data):
    tables = [test_data / f"{name}.tsv" for name in NAMES]
    return ["--models", test_data / "models.tsv", "--control", *tables[:2], "--treatment", *tables[2:]]


@pytest.fixture
def small(tmp_path):
    """Write a table and its model, and give the command for them."""

    def write(sites=SITES + "1\t5\t0.5\t9\n1\t6\t0.1\t1\n", model=MODEL):
        for name, content in (("x.tsv", sites), ("models.tsv", model)):
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [
            "dmp",
            tmp_path / "x.tsv",
            "--models",
            tmp_path / "models.tsv",
            "--out-dir",
            tmp_path / "out",
            "--rule=cut-point",
        ]

    return write


def test_every_output_matches_the_plain_way(run, groups, test_data, tmp_path):
    run("dmp", *groups, "--rule=cut-point", "--annotation", test_data / "experiment_genes.gff3", "--out-dir", tmp_path)
    best = read(test_data / "models.tsv").query("choice == 'best'")
    expected = pd.concat(plain_potential(test_data / f"{model['sample']}.tsv", model) for _, model in best.iterrows())
    potential = read(tmp_path / "potential_dmps.tsv")
    assert keys(potential) == keys(expected)
    for column in ("wprob", "divergence", "TV", "c1", "t2"):
        assert list(potential[column]) == pytest.approx(list(expected[column]), rel=1e-9, abs=0)

    treated, values = expected["sample"].str.startswith("treatment"), expected["divergence"]
    cut = max(sorted(values)[::-1], key=lambda at: (values[treated] > at).mean() - (values[~treated] > at).mean())
    dmps, called = read(tmp_path / "dmps.tsv"), expected[values > cut]
    assert keys(dmps) == keys(called)
    assert list(dmps["direction"]) == list(np.where(called["TV"] > 0, "hyper", "hypo"))
    row = read(tmp_path / "cutpoint.tsv").iloc[0]
    assert cut <= row["cutpoint"] < called["divergence"].min()
    assert row["sensitivity"] == pytest.approx((values[treated] > cut).mean())
    assert row["specificity"] == pytest.approx((values[~treated] <= cut).mean())
    pairs = treated.sum() * (~treated).sum()
    assert row["auc"] == pytest.approx(stats.mannwhitneyu(values[treated], values[~treated]).statistic / pairs)

    summary = read(tmp_path / "summary.tsv", index_col="sample")
    assert list(summary["group"]) == ["control", "control", "treatment", "treatment"]
    assert dict(summary["dmps"]) == dict(called["sample"].value_counts())
    assert dict(summary["hypo"]) == dict(called.query("TV < 0")["sample"].value_counts())

    bed = read(tmp_path / "dmps.bed", header=None)
    assert sorted(zip(bed[3].str.split(":").str[0], bed[0], bed[1] + 1, strict=True)) == sorted(keys(called))
    assert bed.equals(bed.sort_values([0, 1], kind="stable"))

    genes = read(tmp_path / "genes.tsv")
    assert len(genes) == 4 * small_experiment().genes.height
    for gene in genes.itertuples():
        inside = (called["sample"] == gene.sample) & (called["chrom"] == gene.chrom)
        changes = called["TV"][inside & called["pos"].between(gene.start, gene.end)]
        assert (gene.hyper, gene.hypo) == ((changes > 0).sum(), (changes < 0).sum())
    assert (tmp_path / "roc.pdf").read_bytes().startswith(b"%PDF")


def test_the_chain_finds_planted_changes(run, test_data, tmp_path):
    tables = [tmp_path / f"{name}.tsv" for name in NAMES]
    for name, table in zip(NAMES, tables, strict=True):
        run(
            "divergence", "--reference", test_data / "reference.cov", "--sample", test_data / f"{name}.cov", "-o", table
        )
    cpgkit.gof(tables).save_models(tmp_path / "models.tsv")
    given = {"models": tmp_path / "models.tsv", "controls": tables[:2], "treatments": tables[2:]}
    result = cpgkit.dmp(**given)
    planted = pd.DataFrame(small_experiment().sites.to_dict(as_series=False)).query("change != 0")
    called = result.dmps.query("group == 'treatment'")
    hits = called.merge(planted, on=["chrom", "pos"])
    assert len(hits) > 0.75 * 2 * len(planted)
    assert len(hits) > 0.95 * len(called)
    assert set(result.dmps["group"]) == {"treatment"}
    assert result.dmps["q_value"].between(0, 0.05).all()
    assert result.cutpoint is None
    assert result.potential_dmps.equals(cpgkit.dmp(options=CUT_POINT, **given).potential_dmps)
    assert ((hits["change"] > 0) == (hits["direction"] == "hyper")).all()
    result.save_figure(tmp_path / "dmps.png")
    assert (tmp_path / "dmps.png").read_bytes().startswith(b"\x89PNG")


def test_samples_alone_have_no_cutpoint(run, test_data, tmp_path):
    table, models = test_data / "treatment1.tsv", test_data / "models.tsv"
    flags = ["--significance", 0.1, "--tv-cut", 0.3, "--model", "w2p", "--rule=cut-point"]
    err = run("dmp", table, "--models", models, "--out-dir", tmp_path, *flags).err
    expected = plain_potential(table, read(models).query("sample == 'treatment1'").iloc[0], 0.1)
    large = expected["TV"].abs() > 0.3
    assert keys(read(tmp_path / "dmps.tsv")) == keys(expected[large])
    assert f"{(~large).sum()} sites within the TV cut" in err
    assert not {"cutpoint.tsv", "roc.pdf"} & {path.name for path in tmp_path.iterdir()}


def test_other_samples_are_called_at_the_groups_cutpoint(test_data):
    control, _, treatment, other = (test_data / f"{name}.tsv" for name in NAMES)
    given = {"models": test_data / "models.tsv", "controls": control, "treatments": treatment, "options": CUT_POINT}
    result = cpgkit.dmp(other, **given)
    assert result.cutpoint.equals(cpgkit.dmp(**given).cutpoint)
    assert result.dmps.query("group == 'sample'")["divergence"].min() > result.cutpoint["cutpoint"][0]


def test_the_model_says_which_divergence_to_use(test_data, tmp_path):
    table = test_data / "treatment1.tsv"
    fitted = cpgkit.gof(table, GofOptions(model="w2p", column="TV", absolute=True))
    fitted.save_models(tmp_path / "models.tsv")
    dmps = cpgkit.dmp(table, CUT_POINT, models=tmp_path / "models.tsv").dmps
    assert keys(dmps) == keys(plain_potential(table, fitted.models.iloc[0]))
    assert set(dmps["direction"]) == {"hyper", "hypo"}
    with pytest.raises(DataError, match="fitted to 'TV', not 'hdiv'"):
        cpgkit.dmp(table, DmpOptions(column="hdiv"), models=tmp_path / "models.tsv")


def test_models_are_read_by_column_name(run, small, tmp_path):
    model = "choice;mu;new;psi;scale;alpha;model;sample\r\nbest;0;a;1;1,5;1;w2p;x\r\nalternative;0;b;1;0,1;1;g2p;x\r\n"
    for wish, count in (("best", 1), ("alternative", 2), ("Gamma2P", 2)):
        run(*small(model=model), "--column", "hdiv", "--model", wish)
        assert len(read(tmp_path / "out/dmps.tsv")) == count
    assert "Name it with --column" in run(*small(model=model), status=1).err
    assert "has no gg4p model" in run(*small(model=model), "--model", "gg4p", status=1).err


def test_a_sample_without_a_model_is_an_error(run, test_data, tmp_path):
    command = ["dmp", test_data / "control1.tsv", "--models", test_data / "models.tsv", "--out-dir", tmp_path / "out"]
    assert "no model for the sample(s) 'liver', only for 'control1'" in run(*command, "--name", "liver", status=1).err
    assert "Weibull3P was rejected (the best mu" in run(*command, "--model", "w3p", status=1).err
    assert not (tmp_path / "out").exists()
    assert "fitted to another table" in run(*command, "--name", "control2", status=1).err

    samples = {"flat": np.ones(30), "good": np.arange(1.0, 40)}
    cpgkit.gof(samples, GofOptions(model="w2p")).save_models(tmp_path / "models.tsv")
    with pytest.raises(DataError, match=r"'flat' has no usable model.*constant"):
        cpgkit.dmp(test_data / "control1.tsv", models=tmp_path / "models.tsv", names=["flat"])


@pytest.mark.parametrize(
    "name", ["=1+1", "-a", '"q" $x `y` it\'s', "t\tab \u00e9 \u6837\u672c", "NA", "007", "#1", "# 1", "a;b,c"]
)
def test_names_survive_from_gof_to_dmp(name, run, test_data, tmp_path):
    table = test_data / "treatment1.tsv"
    cpgkit.gof(table, GofOptions(model=("w2p", "g2p")), names=[name]).save_models(tmp_path / "models.tsv")
    (tmp_path / "names").write_text(json.dumps([name]))
    run("dmp", table, "--models", tmp_path / "models.tsv", "--names-file", tmp_path / "names", "--out-dir", tmp_path)
    cells = read(tmp_path / "dmps.tsv", dtype=str, keep_default_na=False)["sample"]
    assert set(cells) == {f"'{name}" if name.startswith(("=", "-", "# ")) else name.replace("\t", " ")}
    assert {len(line.split()) for line in (tmp_path / "dmps.bed").read_text().splitlines()} == {6}


def test_coordinates_at_the_edges_of_genes(run, small, tmp_path):
    far = 2**32
    rows = [(2, far + 11, 0.5), (2, far + 10, 0.5), (2, far + 20, -0.25), (2, far + 21, 1), (2, far + 15, 0), (3, 5, 1)]
    sites = SITES + "".join(f"{chrom}\t{pos}\t{change}\t9\n" for chrom, pos, change in rows) + "2\t1\t0.1\tNA\n"
    (tmp_path / "genes.bed").write_text(
        f"2\t{far + 10}\t{far + 20}\ta\t0\t-\n2\t0\t{far + 30}\tb\t0\t+\n1\t0\t{far + 30}\tc\t0\t+\n"
    )
    err = run(*small(gzip.compress(sites.encode())), "--annotation", tmp_path / "genes.bed").err
    genes = read(tmp_path / "out/genes.tsv", index_col="gene").sort_index()
    assert genes[["hyper", "hypo"]].to_numpy().tolist() == [[1, 1], [3, 1], [0, 0]]
    assert (genes["start"]["a"], genes["end"]["a"]) == (far + 11, far + 20)
    assert (tmp_path / "out/dmps.bed").read_text().splitlines()[2:4] == [
        f"2\t{far + 14}\t{far + 15}\tx:none\t0\t.",
        f"2\t{far + 19}\t{far + 20}\tx:hypo\t250\t.",
    ]
    assert "left out 1 sites without a value" in err


def test_the_annotations_spelling_is_matched_and_another_assembly_refused(run, small, tmp_path):
    (tmp_path / "genes.bed").write_text("chr1\t0\t10\ta\n")
    run(*small(), "--annotation", tmp_path / "genes.bed")
    assert list(read(tmp_path / "out/genes.tsv")["hyper"]) == [1]
    (tmp_path / "genes.bed").write_text("NC_000001.11\t0\t10\ta\n")
    err = run(*small(), "--annotation", tmp_path / "genes.bed", status=1).err
    assert "'1'" in err
    assert "'NC_000001.11'" in err


def test_the_default_rule_needs_counts(run, small):
    assert "line 2: there are no read counts" in run(*small(), "--rule=fdr", status=1).err


@pytest.mark.parametrize("separator", [",", " "])
def test_tables_as_r_saves_them(separator, test_data, tmp_path):
    """write.csv names the column of row numbers with an empty string, and write.table not at all."""
    for name in ("treatment1", "models"):
        table = read(test_data / f"{name}.tsv", dtype=str, keep_default_na=False)
        rows = [
            [*([""] if separator == "," else []), *table],
            *([str(at + 1), *row] for at, row in enumerate(table.values)),
        ]
        lines = (
            separator.join(
                cell if re.fullmatch(r"NA|Inf|-?\d[\d.e+-]*", cell) and at else f'"{cell}"'
                for at, cell in enumerate(row)
            )
            for row in rows
        )
        (tmp_path / f"{name}.txt").write_text("\n".join(lines) + "\n")
    saved = cpgkit.dmp(tmp_path / "treatment1.txt", models=tmp_path / "models.txt").dmps
    assert len(saved) > 50
    assert saved.equals(cpgkit.dmp(test_data / "treatment1.tsv", models=test_data / "models.tsv").dmps)


def test_names_may_differ_from_the_models_by_extensions(test_data):
    result = cpgkit.dmp({"treatment1.tsv.gz": test_data / "treatment1.tsv"}, models=test_data / "models.tsv")
    assert set(result.dmps["sample"]) == {"treatment1.tsv.gz"}


def test_no_dmps_is_a_result(run, small, tmp_path):
    (tmp_path / "genes.bed").write_text("1\t0\t10\ta\n")
    run(*small(), "--tv-cut", 0.9, "--annotation", tmp_path / "genes.bed")
    assert read(tmp_path / "out/dmps.tsv").empty
    assert read(tmp_path / "out/summary.tsv")["dmps"][0] == read(tmp_path / "out/genes.tsv")["hyper"][0] == 0


def test_a_table_of_many_blocks_gives_one_result_on_any_threads(small, tmp_path):
    values = np.random.default_rng(0).exponential(size=300_000)
    small(SITES + "".join(f"chr1\t{at}\t0.5\t{value}\n" for at, value in enumerate(values, 1)))
    one, two = (
        cpgkit.dmp(tmp_path / "x.tsv", CUT_POINT, models=tmp_path / "models.tsv", threads=n).dmps for n in (1, 2)
    )
    assert one.equals(two)
    assert list(one["pos"]) == list(np.flatnonzero(values > -np.log(0.05)) + 1)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"sites": ""}, "the file is empty"),
        ({"sites": SITES}, "no rows"),
        ({"sites": "chr1\t5\t5\t50\t1\t1\n"}, "not a divergence table"),
        ({"sites": "chrom\tpos\tTV\n1\t1\t0\n"}, "no column 'hdiv'"),
        ({"sites": SITES + "1\t5\t0.5\t9\n1\t0\t0.5\t9\n"}, "line 3: a site needs"),
        ({"sites": SITES + "1\t5\t0.5\t9\n1\t6\t0.5\t-9\n"}, "line 3: hdiv is negative"),
        ({"sites": "chrom\tpos\tc1\tt1\tTV\thdiv\n1\t5\t-4\t9\t0.5\t9\n"}, "line 2: each side needs a read"),
        ({"sites": SITES + "1\t5\t0.5\t9\n" * 2}, "line 3: the site 1:5 is listed twice"),
        ({"sites": SITES + "1\t5\t0.5\t1\n" * 9 + "1\t6"}, "cut off"),
        ({"sites": gzip.compress(SITES.encode())[:-9]}, "truncated"),
        ({"model": ""}, "the file is empty"),
        ({"model": "sample\tw2p_AIC\tbestModel\nx\t-5\tw2p\n"}, "not a table of models"),
        ({"model": MODEL.replace("\t1\t0", "\tNA\t0")}, "line 2: the model of 'x' needs alpha"),
        ({"model": MODEL + MODEL.splitlines(True)[1]}, "several rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_a_message_and_no_output(given, cause, run, small, tmp_path):
    err = run(*small(**given), status=1).err
    assert cause in err.replace(str(tmp_path), "")
    assert str(tmp_path / ("x.tsv" if "sites" in given else "models.tsv")) in err
    assert not (tmp_path / "out").exists()


def test_groups_that_cannot_be_compared(run, groups, test_data, tmp_path):
    out = ["--out-dir", tmp_path / "out"]
    assert "needs both" in run("dmp", *groups[:5], *out, status=2).err
    assert "no divergence table" in run("dmp", *groups[:2], *out, status=2).err
    assert "2 samples are named" in run("dmp", *groups, groups[3], *out, status=2).err
    assert (
        "controls have no potential DMPs"
        in run("dmp", *groups, "--rule=cut-point", "--significance", 1e-7, *out, status=1).err
    )
    mixed = read(test_data / "models.tsv")
    mixed.loc[mixed["sample"] == "control2", "column"] = "jdiv"
    mixed.to_csv(tmp_path / "mixed.tsv", sep="\t", index=False)
    assert "different divergences" in run("dmp", *groups, "--models", tmp_path / "mixed.tsv", *out, status=1).err


def test_groups_that_do_not_differ_get_a_warning(run, groups, tmp_path):
    flags = ["--control", groups[4], "--treatment", groups[3], "--out-dir", tmp_path, "--rule=cut-point"]
    assert "may well be noise" in run("dmp", *groups[:2], *flags).err


@pytest.mark.parametrize(
    "flags", [["--significance", 0], ["--tv-cut", 30], ["--fdr", 5], ["--rule", "x"], ["--model", "normal"]]
)
def test_bad_options_are_refused(flags, run, small):
    assert flags[0] in run(*small(), *flags, status=2).err
