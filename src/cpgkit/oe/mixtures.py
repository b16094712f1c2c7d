"""Gaussian mixtures of 1 to 10 components, with the criteria that choose among them."""

import math
from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats
from cpgkit.oe.em import LEAST_LOG, LEAST_VARIANCE, Bins, Fit, MixtureForm, bin_runs, bin_sorted, climb

MAX_COMPONENTS = 10

_SEARCH_BINS, _SEARCH_CYCLES = 100, 20
_FINISH_BINS, _FINISH_CYCLES = 400, 30
_SCORING_BINS = 4000


@dataclass(frozen=True)
class Mixture:
    """Components are in order of their means. For each criterion, lower is better."""

    components: int
    equal_variances: bool
    weights: Floats
    means: Floats
    sds: Floats
    log_likelihood: float
    aic: float
    bic: float
    icl: float


def fit_mixtures(values: Floats) -> list[Mixture]:
    """By components, with equal variances first. Fits that collapse, or have too few values, are left out."""
    forms = [
        MixtureForm(components, equal)
        for components in range(1, MAX_COMPONENTS + 1)
        for equal in (True, False)
        if _parameter_count(components, equal) < len(values)
    ]
    if not forms or not np.ptp(values):
        return []
    ordered = np.sort(values)
    centre, scale = float(ordered.mean()), float(ordered.std())
    ordered = (ordered - centre) / scale

    coarse = bin_sorted(ordered, _SEARCH_BINS)
    fits = climb({form: _plain_starts(ordered, form) for form in forms}, coarse, _SEARCH_CYCLES)
    best = {form: _best(found).parameters for form, found in fits.items()}
    refits = climb({form: _neighbours(form, best) for form in forms}, coarse, _SEARCH_CYCLES)
    # Coarse bins can misjudge a start, so the first is always finished, beside the best of the others.
    finalists = {
        form: [first.parameters, _best(others + refits[form]).parameters] for form, (first, *others) in fits.items()
    }
    finished = climb(finalists, bin_sorted(ordered, _FINISH_BINS), _FINISH_CYCLES)

    points, counts = _quadrature(bin_sorted(ordered, _SCORING_BINS))
    mixtures = []
    for form, found in finished.items():
        (log_weights, means, log_variances), reached = _best(found)
        if math.isfinite(reached):
            shape = np.exp(log_weights), centre + scale * means, scale * np.exp(log_variances / 2)
            mixtures.append(score(centre + scale * points, counts, *shape, form.equal_variances))
    return mixtures


def fit_two_groups(ordered: Floats) -> tuple[Floats, Floats, float]:
    """The weights and means of two components, and their one variance. The fit starts from the values' two halves."""
    centre, scale = float(ordered.mean()), float(ordered.std())
    standard, form = (ordered - centre) / scale, MixtureForm(2, equal_variances=True)
    by_size = _plain_starts(standard, form)[0]
    (fit,) = climb({form: [by_size]}, bin_sorted(standard, _SEARCH_BINS), _SEARCH_CYCLES)[form]
    log_weights, means, log_variances = fit.parameters[:, np.argsort(fit.parameters[1])]
    return np.exp(log_weights), centre + scale * means, scale**2 * math.exp(log_variances[0])


def score(points: Floats, counts: Floats, weights: Floats, means: Floats, sds: Floats, equal: bool) -> Mixture:
    """A mixture with its criteria, for points that each stand for a count of values."""
    logs = np.log(weights / sds / math.sqrt(2 * math.pi))[:, None] - ((points - means[:, None]) / sds[:, None]) ** 2 / 2
    top = logs.max(axis=0)
    # Minus the log of each point's largest membership.
    doubt = np.log(np.exp(np.maximum(logs - top, LEAST_LOG)).sum(axis=0))
    log_likelihood = float(counts @ (top + doubt))
    parameters, order = _parameter_count(len(weights), equal), np.argsort(means)
    bic = parameters * math.log(counts.sum()) - 2 * log_likelihood
    return Mixture(
        components=len(weights),
        equal_variances=equal,
        weights=weights[order],
        means=means[order],
        sds=sds[order],
        log_likelihood=log_likelihood,
        aic=2 * parameters - 2 * log_likelihood,
        bic=bic,
        icl=bic + 2 * float(counts @ doubt),
    )


def _parameter_count(components: int, equal: bool) -> int:
    return 2 * components if equal else 3 * components - 1


def _best(fits: list[Fit]) -> Fit:
    return max(fits, key=lambda fit: fit.log_likelihood)


def _quadrature(bins: Bins) -> tuple[Floats, Floats]:
    """Two points with each bin's mean and variance: a sum over them is that over the values, to third order."""
    sds = np.sqrt(bins.variances)
    return np.append(bins.means - sds, bins.means + sds), np.tile(bins.counts / 2, 2)


def _plain_starts(ordered: Floats, form: MixtureForm) -> list[Floats]:
    """Groups of equal size, as mclust starts; components evenly spread, which finds small far groups; and a blend."""
    components = form.components
    groups = bin_runs(ordered, np.arange(components) * len(ordered) // components)
    variances = np.full(components, groups.variances.mean()) if form.equal_variances else groups.variances
    log_weights = np.log(groups.counts / len(ordered))
    by_size = np.stack([log_weights, groups.means, np.log(np.maximum(variances, 100 * LEAST_VARIANCE))])
    width = (ordered[-1] - ordered[0]) / components
    centres = ordered[0] + width * (np.arange(components) + 0.5)
    by_place = np.stack([log_weights, centres, np.full(components, 2 * math.log(width / 2))])
    return [by_size, by_place, (by_size + by_place) / 2]


def _neighbours(form: MixtureForm, best: dict[MixtureForm, Floats]) -> list[Floats]:
    """Starts from the best fits one size down, with a heavy component split, and one size up, less the lightest."""
    starts = []
    if (smaller := best.get(form._replace(components=form.components - 1))) is not None:
        for heavy in np.argsort(-smaller[0])[:2]:
            halves = smaller[:, [heavy, heavy]] - [[math.log(2)], [0], [0]]
            halves[1] += np.exp(halves[2] / 2) * [-0.5, 0.5]
            starts.append(np.hstack([np.delete(smaller, heavy, axis=1), halves]))
    if (larger := best.get(form._replace(components=form.components + 1))) is not None:
        starts.append(np.delete(larger, larger[0].argmin(), axis=1))
    return starts or [best[form]]
