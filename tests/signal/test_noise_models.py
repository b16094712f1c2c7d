"""The fitter and its statistics, against SciPy's distributions and optimisers on every value."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import cpgkit
from cpgkit import GofOptions
from cpgkit.signal import fitting, newton
from cpgkit.signal.distribution import PARAMETERS, Distribution
from cpgkit.signal.goodness import Goodness
from cpgkit.signal.objectives import LeastSquares, Likelihood
from cpgkit.signal.options import METHODS, MODEL_NAMES, MODELS, find_model
from cpgkit.signal.selection import ModelFit, choose
from cpgkit.signal.tally import Tally
from simulate.experiment import SHAPES, draw_noise


def fit(values, model=MODEL_NAMES, **settings):
    return cpgkit.gof(values, GofOptions(model=model, **settings), threads=1).models.set_index("model")


def frozen(row):
    return stats.gengamma(row["psi"], row["alpha"], row["mu"], row["scale"])


def ecdf(values):
    return stats.rankdata(values, "max") / values.size


def squares(values, row):
    return ((frozen(row).cdf(values) - ecdf(values)) ** 2).sum()


def plain_fit(values, target, start, model):
    free = list(find_model(model).parameters)

    def residuals(point):
        return frozen({**start, **dict(zip(free, point, strict=True))}).cdf(values) - target

    found = optimize.least_squares(residuals, [start[name] for name in free], bounds=(0, np.inf), max_nfev=40)
    return {**start, **dict(zip(free, found.x, strict=True))}


@pytest.mark.parametrize("shape", [(0.6, 1), (1, 0.3), (2.5, 7), (0.3, 40)])
def test_the_distribution_is_the_generalised_gamma(shape):
    alpha, psi = shape
    ours, theirs = Distribution(alpha, np.log(3), psi, 0.5), stats.gengamma(psi, alpha, 0.5, 3)
    x = theirs.isf([1 - 1e-3, 0.5, 0.05, 1e-30])
    assert ours.cdf(np.array([0, 0.5, *x])) == pytest.approx([0, 0, *theirs.cdf(x)])
    assert ours.survival(x) == pytest.approx(theirs.sf(x), rel=1e-9, abs=0)
    assert ours.log_density(x) == pytest.approx(theirs.logpdf(x))
    assert ours.critical_value(0.05) == pytest.approx(x[2])


def test_shapes_at_which_z_underflows_approach_the_uniform():
    uniform = Distribution(1e5, 0, 1e-5, 0)
    assert uniform.cdf(np.array([0.3])) == pytest.approx(0.3, rel=1e-4)
    assert uniform.survival(np.array([0.3])) == pytest.approx(0.7, rel=1e-4)
    assert uniform.critical_value(0.05) == pytest.approx(0.95, rel=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("scale", [0.001, 1, 1000])
@pytest.mark.parametrize("model", MODEL_NAMES)
def test_parameters_are_recovered(model, scale, ties, method):
    values = draw_noise(model, 100_000, scale, seed=MODEL_NAMES.index(model))
    if ties:  # about three significant digits, so that each value comes some 70 times
        values = np.exp(np.round(np.log(values) * 200) / 200)
    row = fit(values, model, method=method).loc[model]
    alpha, psi, mu = SHAPES[model]
    assert row["status"] == "ok"
    tolerance = 0.15 if model == "GGamma4P" else 0.04
    assert list(row[list(PARAMETERS)]) == pytest.approx([alpha, scale, psi, mu * scale], rel=tolerance)


@pytest.mark.parametrize("method", METHODS)
def test_a_change_of_units_changes_only_scale_and_mu(method):
    values = draw_noise("GGamma4P", 2000)
    small, large = (fit(values * unit, method=method, min_scale=0) for unit in (1e-6, 1e6))
    kept = large["status"] == "ok"
    assert list(small["status"]) == list(large["status"])
    for name, factor in zip(PARAMETERS, (1, 1e12, 1, 1e12), strict=True):
        assert list(small[name][kept] * factor) == pytest.approx(list(large[name][kept]), rel=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_no_other_start_finds_a_smaller_sum_of_squares(seed):
    random = np.random.default_rng(seed)
    values = draw_noise(MODEL_NAMES[seed], 300, seed=seed).round(1 if seed % 2 else 9) + 0.3
    for model, row in fit(values).query("status != 'rejected'").iterrows():
        for _ in range(2):
            mu = np.quantile(values, 0.1) * random.random() if row["mu"] else 0
            other = plain_fit(values, ecdf(values), {"alpha": 1, "scale": values.mean(), "psi": 1, "mu": mu}, model)
            assert values.size * np.log(squares(values, row) / squares(values, other)) < 0.05


@pytest.mark.parametrize("model", ["Weibull3P", "Gamma2P"])
def test_the_search_on_a_summary_reaches_the_optimum_of_all_values(model):
    values = draw_noise(model, 200_000, seed=8)
    row = fit(values, model).loc[model]
    polished = plain_fit(values, ecdf(values), dict(row[list(PARAMETERS)]), model)
    assert values.size * np.log(squares(values, row) / squares(values, polished)) < 0.05


@pytest.mark.parametrize("npoints", [None, 50])
@pytest.mark.parametrize("digits", [2, 15])
def test_statistics_are_those_of_all_values(digits, npoints):
    values = draw_noise("Gamma3P", 80_000, seed=3).round(digits)
    n, variance = values.size, ecdf(values).var(ddof=1)
    for model, row in fit(values, ("w2p", "g3p"), npoints=npoints).iterrows():
        k, rss = len(find_model(model).parameters), squares(values, row)
        adjusted = 1 - rss / ((n - k) * variance)
        expected = {
            "DEV": rss,
            "AIC": n * (1 + np.log(2 * np.pi * rss / n)) + 2 * (k + 1),
            "BIC": n * (1 + np.log(2 * np.pi * rss / n)) + np.log(n) * (k + 1),
            "Adj.R.Square": adjusted,
            "rho": 1 - (n - 1) / (n - k - 1) * (n - 2) / (n - k - 2) * (n + 1) / n * (1 - adjusted),
            "KS": stats.kstest(values, frozen(row).cdf, method="asymp").statistic,
            "critical_value": frozen(row).isf(0.05),
            "share_above": (values > frozen(row).isf(0.05)).mean(),
            "n": n,
        }
        assert dict(row[list(expected)]) == pytest.approx(expected, rel=1e-9)


def test_npoints_fits_that_many_quantiles():
    values = draw_noise("Gamma3P", 5000)
    points = np.quantile(values, (np.arange(32) + 0.5) / 32, method="inverted_cdf")
    target = (values <= points[:, None]).mean(axis=1)
    expected = plain_fit(points, target, {"alpha": 2, "scale": 4, "psi": 1, "mu": 0}, "w2p")
    assert dict(fit(values, "w2p", npoints=32).iloc[0][list(PARAMETERS)]) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("digits", [1, 15])
def test_cross_validation_matches_plain_refits(digits):
    values = draw_noise("GGamma4P", 20_001).round(digits)
    row = fit(values, "w2p", seed=5).iloc[0]
    halves = [np.repeat(half.values, half.weights.astype(int)) for half in Tally.of(values).halves(5)]
    assert [half.size for half in halves] == [10_000, 10_001]
    assert np.array_equal(np.sort(np.concatenate(halves)), np.sort(values))
    first, second = ((half, np.searchsorted(np.sort(values), half, "right") / values.size) for half in halves)
    expected = 0
    for training, (x, y) in ((first, second), (second, first)):
        refit = plain_fit(*training, dict(row[list(PARAMETERS)]), "w2p")
        expected += np.corrcoef(frozen(refit).cdf(x), y)[0, 1] * x.size / values.size
    assert row["R.Cross.val"] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_a_condensed_tally_keeps_sums_of_smooth_functions(seed):
    random = np.random.default_rng(seed)
    parts = [random.gamma(0.5, size=20_000), np.full(random.integers(9000), 0.7), random.normal(40, 1, 50 * seed)]
    values = np.concatenate(parts)
    short = Tally.of(values).condensed(384, whole_near=0.2 if seed % 2 else None)
    curve = stats.gamma(0.6).cdf
    assert short.values.size < 3000
    assert (np.diff(short.values) > 0).all()
    assert [short.weights @ short.values**power for power in range(4)] == pytest.approx(
        [(values**power).sum() for power in range(4)]
    )
    ours = short.weights @ (curve(short.values) - short.ecdf) ** 2 + short.scatter
    assert ours == pytest.approx(((curve(values) - ecdf(values)) ** 2).sum(), rel=1e-6)


@pytest.mark.parametrize("kind", [LeastSquares, Likelihood])
def test_derivatives_match_finite_differences(kind):
    data = Tally.of(draw_noise("Gamma3P", 200))
    objective, free = kind(data), np.ones(4, bool)
    point = np.array([1, 0.2, 0.5, 0.2 if kind is LeastSquares else -0.7])
    gradient, hessian = objective.evaluate(data, free, point)[1]()
    by_cost = optimize.approx_fprime(point, lambda at: objective.evaluate(data, free, at)[0])
    assert gradient == pytest.approx(by_cost, rel=1e-4)
    if kind is Likelihood:
        by_gradient = optimize.approx_fprime(point, lambda at: objective.evaluate(data, free, at)[1]()[0])
        assert hessian == pytest.approx(by_gradient, rel=1e-4)


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_likelihood_is_at_least_that_of_scipy(model):
    values = draw_noise(model, 4000, seed=2)
    row = fit(values, model, method="likelihood").loc[model]
    free = find_model(model).parameters
    alpha, psi, mu = SHAPES[model]
    fixed = {
        key: value for key, name, value in (("fa", "psi", 1), ("fc", "alpha", 1), ("floc", "mu", 0)) if name not in free
    }
    theirs = stats.gengamma(*stats.gengamma.fit(values, psi, alpha, loc=mu, scale=1, **fixed)).logpdf(values).sum()
    assert row["logLik"] == pytest.approx(frozen(row).logpdf(values).sum())
    assert theirs - 0.01 < row["logLik"] < theirs + 0.5
    assert row["AIC"] == pytest.approx(2 * len(free) - 2 * row["logLik"])


def test_an_unbounded_likelihood_stops_just_below_the_smallest_value():
    values = 2 + draw_noise("Gamma2P", 5000)
    row = fit(values, "g3p", method="likelihood").iloc[0]
    assert 1.999 < row["mu"] < values.min()
    assert row["psi"] == pytest.approx(0.6, rel=0.05)
    assert np.isnan(row["mu_se"])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("model", ["Weibull3P", "GGamma3P"])
def test_standard_errors_match_the_spread_over_samples(model, method):
    samples = [draw_noise(model, 1000, 5, seed) for seed in range(60)]
    rows = fit(samples, model, method=method)
    for name in find_model(model).parameters:
        assert rows[f"{name}_se"].median() == pytest.approx(rows[name].std(), rel=0.3)


def test_rejected_models_give_their_reasons():
    shifted_left = draw_noise("Gamma3P", 3000) - 2.2
    rows = fit(shifted_left[shifted_left > 0], ("w2p", "g3p"))
    assert list(rows.loc["Gamma3P", ["status", "AIC", "R.Cross.val"]]) == ["rejected", np.inf, 0]
    assert rows.loc["Gamma3P", "reason"] == "the best mu is not above 0"
    assert "scale is below" in fit(draw_noise("Weibull2P", 500, 1e-6), "w2p")["reason"].iloc[0]
    assert fit(draw_noise("Weibull2P", 500, 1e-6), "w2p", min_scale=1e-7)["status"].iloc[0] == "ok"
    assert "too few for 3 parameters" in fit(np.repeat([1.0, 2, 3], 10), "w3p")["reason"].iloc[0]


def test_a_search_that_does_not_end_is_rejected(monkeypatch):
    monkeypatch.setattr(newton, "MAX_STEPS", 0)
    assert fit(draw_noise("Gamma3P", 100), "w2p")["reason"].iloc[0] == "the fit did not converge"


def test_a_failing_model_leaves_the_others(monkeypatch):
    original = fitting.Fitter.fit

    def fail_once(self, model):
        if model.name == "Gamma2P":
            raise np.linalg.LinAlgError
        return original(self, model)

    monkeypatch.setattr(fitting.Fitter, "fit", fail_once)
    assert list(fit(draw_noise("Gamma3P", 100), ("w2p", "g2p"))["status"]) == ["ok", "rejected"]


def test_a_negligible_mu_is_flagged_and_gives_way():
    values = np.append(draw_noise("Gamma3P", 5000, 3e-4), 1e-6)
    rows = fit(values, ("g2p", "g3p"))
    assert rows.loc["Gamma3P", "AIC"] < rows.loc["Gamma2P", "AIC"]
    assert (rows.loc["Gamma3P", "status"], rows.loc["Gamma2P", "choice"]) == ("flagged", "best")
    for settings in ({"min_mu": 1e-4}, {"mu_rel_err": 1000}):
        assert list(fit(values, ("g2p", "g3p"), **settings).loc["Gamma3P", ["status", "choice"]]) == ["ok", "best"]
    assert fit(values, ("w2p", "g3p")).loc["Gamma3P", "choice"] == "best"


def test_criteria_that_disagree_give_an_alternative():
    def made(model, aic, r):
        return ModelFit(model, "ok", goodness=Goodness(aic, *[0] * 8), r_cross_val=r)

    low_aic, high_r = made(MODELS[0], -10, 0.9), made(MODELS[2], -5, 0.95)
    by_aic, by_r = (choose([low_aic, high_r], flag) for flag in (False, True))
    assert (by_aic.best, by_aic.alternative, by_r.best, by_r.alternative) == (low_aic, high_r, high_r, low_aic)
    assert choose([low_aic, made(MODELS[2], -5, 0.8)], False).alternative is None


AWKWARD = {
    "two values": np.repeat([1.0, 2.0], 20),
    "one huge tie": np.append(np.ones(5000), [0.5, 2, 3, 4, 5]),
    "outliers": np.append(draw_noise("Gamma2P", 500), [1e-90, 1e90]),
    "nearly constant": 1 + 1e-12 * np.arange(100),
    "uniform": np.linspace(0.01, 1, 100),
    "many decades": np.geomspace(1e-99, 1e99, 4000),
    "the fewest": draw_noise("Gamma3P", 21),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_samples_give_finite_fits_or_reasons(kind, method, tmp_path):
    result = cpgkit.gof(AWKWARD[kind], GofOptions(method=method))
    rejected = result.models["status"] == "rejected"
    assert result.models["reason"][rejected].notna().all()
    assert np.isfinite(result.models[~rejected][[*PARAMETERS, "AIC", "R.Cross.val", "critical_value"]]).all(axis=None)
    if method == METHODS[0]:
        result.save_figure(tmp_path / "figure.pdf")


def test_arabidopsis_fits_match_the_reference(reference):
    table = reference / "expected/methylit_divergence.arabidopsis.tsv.gz"
    expected = pd.read_csv(reference / "expected/gof.arabidopsis.tsv", sep="\t", index_col="model")
    rows = fit(table)
    assert rows.loc["GGamma4P", "choice"] == "best"
    assert "scale is below" in rows.loc["GGamma3P", "reason"]
    rows, expected = rows.drop("GGamma3P"), expected.drop("GGamma3P")
    assert list(rows["AIC"]) == pytest.approx(list(expected["least_squares_AIC"]), abs=0.5)
    assert (rows["AIC"] <= expected["methylit_AIC"] + 0.01).all()
    assert (rows["R.Cross.val"] >= expected["methylit_R_cross_val"] - 0.001).all()
    assert rows[list(PARAMETERS)].to_numpy() == pytest.approx(expected[list(PARAMETERS)].to_numpy(), rel=1e-3)
