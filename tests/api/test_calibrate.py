import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cpgkit
from cpgkit import CalibrateOptions
from simulate.genomes import example_genome
from simulate.methylomes import METHYLATED_BELOW
from simulate.sequences import write_text


@pytest.mark.parametrize("seed", range(8))
def test_figures_equal_plain_ones(seed, tmp_path):
    random = np.random.default_rng(seed)
    ratio = random.uniform(0.1, 1.5, 300).round(1)
    level = np.clip(0.6 - ratio / 2 + random.normal(0, 0.15, 300), 0, 1).round(2)
    pd.DataFrame({"ratio": ratio, "level": level * (100 if seed % 2 else 1)}).round(2).to_csv(
        tmp_path / "x", index=False
    )
    row = cpgkit.calibrate(tmp_path / "x", CalibrateOptions("ratio", "level", threshold=0.205)).summary.iloc[0]
    methylated = level >= 0.205

    def youden(cutoff):
        return (ratio[methylated] < cutoff).mean() + (ratio[~methylated] >= cutoff).mean() - 1

    assert row["spearman"] == pytest.approx(stats.spearmanr(ratio, level)[0])
    assert row["auc"] == pytest.approx((1 + np.sign(ratio[~methylated, None] - ratio[methylated]).mean()) / 2)
    assert youden(row["best_cutoff"]) == pytest.approx(max(map(youden, ratio)))
    assert row["sensitivity"] + row["specificity"] - 1 == pytest.approx(youden(row["best_cutoff"]))
    assert row["ppv_at_0.75"] == pytest.approx(methylated[ratio < 0.75].mean())
    assert row["npv_at_0.75"] == pytest.approx(1 - methylated[ratio >= 0.75].mean())


def test_the_honey_bee(reference, run, tmp_path):
    table = reference / "data/ratios/Apis_mellifera.oe_and_wgbs.csv"
    run("calibrate", table, "--ratio-column", "CG_OE", "--level-column", "Gene_body_methylation", "--out-dir", tmp_path)
    row = pd.read_table(tmp_path / "calibration.tsv").iloc[0]
    assert (row["n"], round(row["spearman"], 3), row["n_incomplete"]) == (19_374, -0.767, 22_438 - 19_374)


@pytest.mark.parametrize("suffix", ["", ".1"])
def test_levels_from_calls_by_gene_or_transcript_id(run, test_data, tmp_path, suffix):
    genes = example_genome().genes
    text = "".join(f"{gene.name}{suffix}\t{gene.ratio}\n" for gene in genes) + "stranger\t0.5\n"
    inputs = ["--calls", test_data / "calls.cov.gz", "--annotation", test_data / "genome.gff3.gz"]
    finished = run(
        "calibrate", write_text(tmp_path / "x", text), *inputs, "--out-dir", tmp_path, "--figure-format", "png"
    )
    assert "left out 1 of 601 ids" in finished.err
    row = pd.read_table(tmp_path / "calibration.tsv").iloc[0]
    assert (row["auc"], row["n_unjoined"]) == (1, 1)
    assert row["best_cutoff"] == pytest.approx(METHYLATED_BELOW, abs=0.1)
    assert (tmp_path / "calibration.png").read_bytes().startswith(b"\x89PNG")

    calls = pd.read_table(test_data / "calls.cov.gz", names=["chrom", "pos", "end", "percent", "c", "t"]).query(
        "c + t >= 3"
    )
    measured = pd.read_table(tmp_path / "genes.tsv", index_col="name")
    for gene in genes[:20]:
        inside = calls[(calls["chrom"] == gene.chrom) & calls["pos"].between(gene.start + 1, gene.end)]
        expected = inside["c"].sum() / (inside["c"] + inside["t"]).sum(), len(inside)
        assert tuple(measured.loc[gene.name + suffix, ["level", "sites"]]) == pytest.approx(expected)


def test_two_tables_give_the_result_of_one(test_data):
    joined = cpgkit.calibrate(test_data / "gene_ratios.tsv", levels=test_data / "gene_levels.tsv")
    whole = cpgkit.calibrate(test_data / "gene_table.tsv", CalibrateOptions("ratio", "level"))
    pd.testing.assert_frame_equal(joined.genes, whole.genes)
    assert len(whole.genes) == 600


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ("LOC1\t0.5\nLOC2\t0.1\n", "has 'gene1', 'gene2', 'gene3', ..., and"),
        ("gene1\t0.5\ngene1\t0.1\n", "line 2: this name occurs above"),
        ("gene1\t0.5\ngene2\t0.1\n", "only 2 genes"),
        ("gene1\t0.5\ngene2\t700\n", "line 2: the level is neither"),
        ("".join(f"gene{number}\t0.01\n" for number in range(30)), "no gene is methylated"),
        ("0.5\n0.1\n", "no names to join by"),
    ],
    ids=range(6),
)
def test_levels_that_cannot_be_used(run, test_data, tmp_path, levels, message):
    path = write_text(tmp_path / "levels", levels)
    assert (
        message
        in run("calibrate", test_data / "gene_ratios.tsv", "--levels", path, "--out-dir", tmp_path, status=1).err
    )
    assert [file.name for file in tmp_path.iterdir()] == ["levels"]


def _genes(seed=1, count=400):
    random = np.random.default_rng(seed)
    ratio = random.uniform(0.2, 1.4, count).round(4)
    level = np.clip(0.6 - ratio / 2 + random.normal(0, 0.05, count), 0, 1).round(4)
    return pd.DataFrame({"gene": [f"g{number}" for number in range(count)], "oe": ratio, "level": level})


@pytest.mark.parametrize("seed", range(10))
def test_no_advice_where_the_ratios_do_no_better_than_chance(seed):
    genes = _genes(seed, 60 if seed % 2 else 2000)
    genes["level"] = np.random.default_rng(seed).permutation(genes["level"])
    result = cpgkit.calibrate(genes, CalibrateOptions("oe", "level"))
    assert np.isnan(result.summary["best_cutoff"][0])
    assert "--cutoff" not in result.answer


def test_ids_are_those_that_join_or_are_chosen():
    genes = _genes().assign(alias=lambda table: "x" + table["gene"], chrom="chr1")
    ratios, levels = genes[["chrom", "gene", "alias", "oe"]], genes[["chrom", "alias", "level"]]
    assert list(cpgkit.calibrate(ratios, levels=levels).genes["name"]) == list(genes["alias"])
    assert list(cpgkit.calibrate(genes, CalibrateOptions("oe", "level")).genes["name"]) == list(genes["gene"])
    chosen = cpgkit.calibrate(genes, CalibrateOptions("oe", "level", id_column="alias"))
    assert list(chosen.genes["name"]) == list(genes["alias"])
    with pytest.raises(cpgkit.DataError, match="no id joins"):
        cpgkit.calibrate(ratios, CalibrateOptions(id_column="gene", levels_id_column="alias"), levels=levels)


def test_a_ratio_is_never_taken_for_the_level(run, test_data, tmp_path):
    genes = _genes()
    ratios = genes[["gene", "oe"]]
    assert list(cpgkit.calibrate(ratios, levels=genes).genes["level"]) == list(genes["level"])
    wrong = {
        "holds o/e ratios, not measured levels": ratios,
        "like o/e ratios and unlike measured levels": ratios.rename(columns={"oe": "value"}),
        "this is a table of ratios": test_data / "mosaic.tsv",
    }
    for message, levels in wrong.items():
        with pytest.raises(cpgkit.DataError, match=message):
            cpgkit.calibrate(ratios, levels=levels)
    with pytest.raises(cpgkit.DataError, match="'GC_OE' holds o/e ratios"):
        cpgkit.calibrate(genes.assign(GC_OE=genes["oe"] / 2), CalibrateOptions("oe", "GC_OE"))


def test_percentages_under_one_are_not_silently_fractions():
    genes = _genes()
    result = cpgkit.calibrate(genes, CalibrateOptions("oe", "level"))
    assert result.notes["what"].str.contains("read as fractions. If they are percentages, give --level-unit").any()
    with pytest.raises(cpgkit.DataError, match="no gene is methylated"):
        cpgkit.calibrate(genes.rename(columns={"level": "percent_meth"}), CalibrateOptions("oe", "percent_meth"))
    options, reading = CalibrateOptions("oe", "level", 0.001), cpgkit.CallsOptions(level_unit="percent")
    assert list(cpgkit.calibrate(genes, options, reading=reading).genes["level"]) == pytest.approx(genes["level"] / 100)


def test_one_fraction_rounded_past_one_makes_no_percentages():
    genes = _genes()
    genes.loc[0, "level"] = 1.0001
    assert list(cpgkit.calibrate(genes, CalibrateOptions("oe", "level")).genes["level"]) == [1, *genes["level"][1:]]


@pytest.mark.parametrize(("column", "factor"), [(None, 0.75), ("WT", 1), ("mutant_CG", 0.5)])
def test_a_table_of_genes_by_samples(column, factor):
    genes = _genes()
    levels = genes[["gene"]].assign(WT_CG=genes["level"], WT_CHH=0.01, mutant_CG=genes["level"] / 2)
    result = cpgkit.calibrate(genes[["gene", "oe"]], CalibrateOptions(level_column=column), levels=levels)
    assert list(result.genes["level"]) == pytest.approx(factor * genes["level"])


def test_ratios_of_transcripts_join_the_table_that_levels_makes(test_data):
    annotation, calls = test_data / "genome.gff3.gz", test_data / "calls.cov.gz"
    ratios = cpgkit.cpgoe(test_data / "genome.fa.gz", annotation=annotation)
    levels = cpgkit.levels([calls], annotation=annotation)
    with pytest.raises(cpgkit.DataError, match="give --annotation"):
        cpgkit.calibrate(ratios, levels=levels)
    joined = cpgkit.calibrate(ratios, levels=levels, annotation=annotation).genes.dropna()
    measured = cpgkit.calibrate(ratios, calls=calls, annotation=annotation).genes.dropna()
    assert list(joined["name"]) == list(measured["name"])
    assert list(joined["level"]) == pytest.approx(list(measured["level"]), abs=0.03)
