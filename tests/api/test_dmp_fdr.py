"""dmp's default rule: what it finds where the truth is known, and what it refuses."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cpgkit
from cpgkit import DataError, DivergenceOptions, DmpOptions, GofOptions
from simulate.experiment import divergence_table, plan, read_coverage, thinned, with_spike_in

QUICK = GofOptions(model="w2p")


def table(reference, sample):
    return pd.DataFrame(divergence_table(reference, sample).to_dict(as_series=False))


def dmp(controls, treatments, options=None):
    """Without controls, the treatments are plain samples."""
    controls, treatments = (
        {f"{stem}{at}": table for at, table in enumerate(tables)}
        for stem, tables in (("c", controls), ("t", treatments))
    )
    given = {"controls": controls, "treatments": treatments} if controls else {"samples": treatments}
    return cpgkit.dmp(options=options, models=cpgkit.gof(controls | treatments, QUICK, threads=1), **given)


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize(("changed_genes", "changed_between"), [(0.06, 0), (0.9, 0.9)])
def test_planted_changes_are_found_at_the_false_discovery_rate(changed_genes, changed_between, grouped):
    experiment = plan(8000, 1, changed_genes=changed_genes, changed_between=changed_between)
    control, treated = (table(experiment.reads(0), experiment.reads(1, treated)) for treated in (False, True))
    planted = pd.DataFrame(experiment.sites.filter(pl.col("change") != 0).to_dict(as_series=False))
    called = dmp([control] if grouped else [], [treated]).dmps
    hits = called.merge(planted, on=["chrom", "pos"])
    assert len(hits) > 0.65 * len(planted)
    assert len(hits) > 0.94 * len(called)
    assert (np.sign(hits["change"]) == hits["direction"].map({"hyper": 1, "hypo": -1})).all()


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize("depths", [(30, 30, 30), (100, 10, 100), (30, 60, 10)])
def test_neither_depth_nor_a_spike_in_makes_dmps(depths, grouped):
    experiment = plan(8000, 2, changed_genes=0)
    reference, control, treated = (
        with_spike_in(experiment.reads(number, depth=depth), unconverted, number)
        for number, (depth, unconverted) in enumerate(zip(depths, (0.005, 0.006, 0.02), strict=True))
    )
    result = dmp([table(reference, control)] if grouped else [], [table(reference, treated)])
    assert "lambda" in set(result.potential_dmps["chrom"])
    assert len(result.dmps) <= 2


def test_a_gain_in_an_unmethylated_genome_is_found_from_a_short_table_of_controls():
    experiment = plan(20_000, 3, depth=15, change=0.8, changed_genes=0.3, methylated_share=0, low_level=0.005)
    control, treated = (table(experiment.reads(0), experiment.reads(1, treated)) for treated in (False, True))
    assert len(control) < 150
    assert dmp([control], [treated]).summary["hyper"][1] > 0.75 * 3000


def test_the_prior_and_the_model_change_no_call(test_data):
    def calls(options):
        sites = cpgkit.divergence(test_data / "reference.cov", test_data / "treatment1.cov", options)
        return dmp([], [sites]).dmps.drop(columns=["divergence", "wprob"])

    bayesian = calls(DivergenceOptions())
    assert len(bayesian) > 50
    assert bayesian.equals(calls(DivergenceOptions(plain_levels=True)))


def test_a_stricter_fdr_or_a_larger_change_keeps_fewer(test_data):
    sites = pd.read_table(test_data / "treatment1.tsv")
    usual = dmp([], [sites]).dmps
    strict, large = (dmp([], [sites], options).dmps for options in (DmpOptions(fdr=0.03), DmpOptions(tv_cut=0.6)))
    assert 0 < len(strict) == (usual["q_value"] <= 0.03).sum() < len(usual)
    assert large["TV"].abs().min() > 0.6 > usual["TV"].abs().min()


def summed(samples, how=pl.sum):
    return pl.concat(samples).group_by("chrom", "pos", maintain_order=True).agg(how("c", "t").round().cast(int))


@pytest.mark.parametrize("rule", ["fdr", "cut-point"])
@pytest.mark.parametrize("how", [pl.sum, pl.mean, pl.median])
def test_controls_pooled_as_the_reference_are_refused(how, rule):
    experiment = plan(2000, 4)
    *controls, treated = (experiment.reads(number) for number in range(4))
    reference = summed(controls, how)
    with pytest.raises(DataError, match=r"own reference.*'cpgkit diff'"):
        dmp([table(reference, control) for control in controls], [table(reference, treated)], DmpOptions(rule=rule))


def test_a_sparse_sample_in_its_own_reference_is_refused():
    experiment = plan(20_000, 5, methylated_share=0)
    samples = [experiment.reads(number) for number in range(3)]
    with pytest.raises(DataError, match="own reference"):
        dmp([], [table(summed(samples), samples[0])])


def test_a_reference_that_is_merely_deep_is_not_refused():
    experiment = plan(2000, 6, changed_genes=0)
    sites = table(experiment.reads(0, depth=20_000), experiment.reads(1, depth=8))
    assert ((sites["c2"] <= sites["c1"]) & (sites["t2"] <= sites["t1"])).all()
    assert dmp([], [sites]).dmps.empty


def test_tables_of_different_references_are_refused():
    experiment = plan(9000, 7)
    first, second = (table(experiment.reads(number), experiment.reads(number + 2)) for number in range(2))
    with pytest.raises(DataError, match="'c0' and 't0' were made against different references"):
        dmp([first], [second])
    with pytest.raises(DataError, match="no site in common"):
        dmp([first], [first.assign(chrom="other" + first["chrom"])])


def test_models_of_another_table_of_the_same_length_are_refused(test_data):
    control, treated = (
        pd.read_table(test_data / f"{name}1.tsv").query("hdiv > 0").head(1900) for name in ("control", "treatment")
    )
    with pytest.raises(DataError, match="same length, but with other values"):
        cpgkit.dmp({"x": treated}, models=cpgkit.gof({"x": control}, QUICK))


def test_met1_has_lost_nearly_all_and_the_imr90_replicates_agree(reference):
    def found(folder, first, second):
        files = (next((reference / "data" / folder).glob(f"{stem}*")) for stem in (first, second))
        return dmp([], [cpgkit.divergence(*files)]).summary.iloc[0]

    assert found("arabidopsis", "WT", "met1")["hypo"] > 5600
    assert found("imr90", "IMR90_r1", "IMR90_r2")["dmps"] <= 5


def test_untreated_oysters_have_no_dmps_at_any_depth(reference):
    files = sorted((reference / "data/replicates/oyster").iterdir())
    oysters = [read_coverage(files[at]) for at in np.random.default_rng(0).permutation(len(files))]
    pool = summed(oysters[:3])
    treated = [table(pool, oyster) for oyster in oysters[6:8]]
    for share in (1, 0.5):
        assert len(dmp([table(pool, thinned(oyster, share, 0)) for oyster in oysters[3:6]], treated).dmps) <= 5
