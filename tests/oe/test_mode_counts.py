"""Gaussian mixtures against R's mclust and the formulas, and Silverman's test against its plain form."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from cpgkit.oe.density import bin_values
from cpgkit.oe.mixtures import fit_mixtures, score
from cpgkit.oe.silverman import critical_bandwidth, share_with_more_modes, silverman_modes

MCLUST = """
if (!suppressMessages(require(mclust))) quit(status = 9)
set.seed(1)
x <- scan("stdin", quiet = TRUE)
for (g in 1:10) for (model in c("E", "V")) {
  fit <- Mclust(x, G = g, modelNames = model, verbose = FALSE)
  if (is.null(fit)) next
  p <- fit$parameters
  again <- estep(x, modelName = model, parameters = p)  # Mclust's own figures are from one step earlier
  if (g > 1) fit[c("loglik", "z")] <- again[c("loglik", "z")]
  fit$bic <- bic(model, fit$loglik, length(x), 1, g)
  numbers <- list(fit$loglik, fit$df, -fit$bic, -icl(fit), p$pro, p$mean, rep_len(sqrt(p$variance$sigmasq), g))
  cat(g, model, sapply(numbers, paste, collapse = " "), sep = ","); cat("\n")
}
"""

CLEAR_CASES = {
    "one": [(1000, 1, 0.2)],
    "two alike": [(400, 0.5, 0.12), (600, 1.1, 0.12)],
    "three unlike": [(400, 0.3, 0.03), (500, 0.9, 0.15), (100, 1.8, 0.08)],
}


def draw(parts, seed=1):
    random = np.random.default_rng(seed)
    return np.concatenate([random.normal(mean, sd, count) for count, mean, sd in parts])


def chosen(mixtures, criterion):
    best = min(mixtures, key=lambda mixture: getattr(mixture, criterion))
    return best.components, best.equal_variances or best.components == 1


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize("case", CLEAR_CASES)
def test_against_mclust(case):
    values = draw(CLEAR_CASES[case])
    finished = subprocess.run(
        ["Rscript", "-e", MCLUST], input="\n".join(map(str, values)), capture_output=True, text=True
    )
    if finished.returncode == 9:
        pytest.skip("mclust is not installed")
    assert finished.returncode == 0, finished.stderr
    columns = ["components", "model", "log_likelihood", "parameters", "bic", "icl", "weights", "means", "sds"]
    theirs = pd.read_csv(io.StringIO(finished.stdout), names=columns, dtype=dict.fromkeys(columns[-3:], str))
    theirs["equal_variances"] = theirs.model == "E"
    ours = {(mixture.components, mixture.equal_variances): mixture for mixture in fit_mixtures(values)}
    assert len(theirs) >= 18
    gains = []
    for row in theirs.itertuples():
        gains.append(ours[row.components, row.equal_variances].log_likelihood - row.log_likelihood)
        # Spare components with their own variances settle on chance clumps of a few values, and these differ.
        assert gains[-1] >= (-0.01 if row.equal_variances or row.components <= 6 else -5), row
        shape = (np.array(text.split(), float) for text in (row.weights, row.means, row.sds))
        same = score(values, np.ones(len(values)), *shape, row.equal_variances)
        assert (same.log_likelihood, same.aic, same.bic, same.icl) == pytest.approx(
            (row.log_likelihood, 2 * row.parameters - 2 * row.log_likelihood, row.bic, row.icl), abs=1e-6
        )
    assert np.mean(gains) > 0
    for criterion in ("bic", "icl"):
        assert chosen(ours.values(), criterion) == chosen(theirs.itertuples(), criterion)
        assert chosen(ours.values(), criterion)[0] == len(CLEAR_CASES[case])


def test_parameters_are_recovered_and_figures_are_those_of_all_the_values():
    values = draw([(12_000, 0.55, 0.1), (18_000, 1.1, 0.2)])
    mixtures = fit_mixtures(values)
    assert [(m.components, m.equal_variances) for m in mixtures] == [
        (k, e) for k in range(1, 11) for e in (True, False)
    ]
    best = min(mixtures, key=lambda mixture: mixture.bic)
    np.testing.assert_allclose([best.weights, best.means, best.sds], [[0.4, 0.6], [0.55, 1.1], [0.1, 0.2]], atol=0.006)
    for mixture in mixtures:
        logs = np.log(mixture.weights) + stats.norm.logpdf(values[:, None], mixture.means, mixture.sds)
        total = special.logsumexp(logs, axis=1).sum()
        assert mixture.log_likelihood == pytest.approx(total, abs=0.01)
        assert mixture.icl - mixture.bic == pytest.approx(2 * (total - logs.max(axis=1).sum()), abs=0.1)
        assert (np.diff(mixture.means) >= 0).all()


def test_the_order_of_the_values_does_not_matter():
    values = draw(CLEAR_CASES["two alike"])
    first, second = fit_mixtures(values), fit_mixtures(values[::-1])
    assert [mixture.bic for mixture in first] == [mixture.bic for mixture in second]


@pytest.mark.parametrize(
    "values",
    [[1], [1, 2], [1, 2, 4], [3] * 50, [1, 2] * 50, [1] * 99 + [2], range(12), [*np.linspace(0, 1, 5000), 1e6]],
    ids=lambda values: str(len(values)),
)
def test_degenerate_fits_are_left_out(values):
    values = np.array(values, float)
    mixtures, distinct = fit_mixtures(values), len(set(values))
    assert bool(mixtures) == (len(values) > 2 and distinct > 1)
    for mixture in mixtures:
        assert np.isfinite([mixture.aic, mixture.bic, mixture.icl]).all()
        assert mixture.sds.min() > 1e-4 * values.std()
    assert 1 <= silverman_modes(values, 1).modes <= min(distinct, 10)


def exact_modes(values, bandwidth):
    grid = np.linspace(values.min() - bandwidth, values.max() + bandwidth, 400)
    slopes = np.diff(np.exp(-(((grid[:, None] - values) / bandwidth) ** 2) / 2).sum(axis=1))
    return np.count_nonzero((slopes[:-1] > 0) & (slopes[1:] <= 0))


@pytest.mark.parametrize("modes", [1, 2, 3])
def test_silverman_equals_its_plain_form(modes):
    values, random = draw([(40, 0, 1), (40, 2.8, 1)], seed=modes), np.random.default_rng(1)
    bandwidth = critical_bandwidth(bin_values(values, 0.01, 4), modes)
    assert exact_modes(values, 1.01 * bandwidth) <= modes < exact_modes(values, 0.99 * bandwidth)
    samples = random.choice(values, (2500, 80)) + random.normal(0, bandwidth, (2500, 80))
    samples /= np.sqrt(1 + bandwidth**2 / values.var(ddof=1))
    expected = np.mean([exact_modes(sample, bandwidth) > modes for sample in samples])
    found = np.mean([share_with_more_modes(values, bandwidth, modes, seed) for seed in range(4)])
    assert found == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("modes", [1, 2, 3])
def test_silverman_counts_clear_modes(modes):
    values = draw([(500, mean, 0.1) for mean in (0.3, 1.4, 0.8)[:modes]])
    found = silverman_modes(values, 1)
    assert found.modes == modes
    assert found.p_value >= 0.05
    assert found == silverman_modes(values, 1)


def test_silverman_seldom_invents_a_mode():
    assert sum(silverman_modes(draw(CLEAR_CASES["one"], seed), seed).modes > 1 for seed in range(40)) <= 3


def test_more_modes_than_are_tried(monkeypatch):
    monkeypatch.setattr("cpgkit.oe.silverman.MAX_MODES", 1)
    found = silverman_modes(draw(CLEAR_CASES["two alike"]), 1)
    assert found.modes == 1
    assert found.p_value < 0.05
