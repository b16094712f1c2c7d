"""The settings of divergence, gof and dmp, with their defaults and limits."""

from dataclasses import dataclass
from typing import NamedTuple

from cpgkit.core.errors import UsageError, require_choice, require_range


class ModelFamily(NamedTuple):
    """A generalised gamma distribution in which only some parameters are fitted. Otherwise alpha = psi = 1, mu = 0."""

    name: str
    short: str
    parameters: tuple[str, ...]


MODELS = (
    ModelFamily("Weibull2P", "w2p", ("alpha", "scale")),
    ModelFamily("Weibull3P", "w3p", ("alpha", "scale", "mu")),
    ModelFamily("Gamma2P", "g2p", ("scale", "psi")),
    ModelFamily("Gamma3P", "g3p", ("scale", "psi", "mu")),
    ModelFamily("GGamma3P", "gg3p", ("alpha", "scale", "psi")),
    ModelFamily("GGamma4P", "gg4p", ("alpha", "scale", "psi", "mu")),
)
MODEL_NAMES = tuple(model.name for model in MODELS)
METHODS = ("least-squares", "likelihood")
BEST, ALTERNATIVE = CHOICES = ("best", "alternative")
OK, FLAGGED, REJECTED = "ok", "flagged", "rejected"
FDR_RULE, CUT_POINT_RULE = RULES = ("fdr", "cut-point")
SIGNIFICANCE = 0.05
MIN_VALUES = 21


def find_model(name: str) -> ModelFamily | None:
    """The model with this long or short name, in any letter case."""
    return next((model for model in MODELS if name.lower() in (model.name.lower(), model.short)), None)


@dataclass(frozen=True)
class GofOptions:
    """What ``gof`` fits, and how it chooses.

    model: the models to fit, by long or short name: Weibull2P (w2p), Weibull3P (w3p), Gamma2P (g2p), Gamma3P (g3p),
        GGamma3P (gg3p) and GGamma4P (gg4p).
    column: the column to fit, by name or 1-based number. By default it is hdiv, or else the only numeric one.
    absolute: fit the absolute values, as the differences TV and bay.TV need.
    method: "least-squares" fits the cumulative distribution, as Methyl-IT does. "likelihood" is maximum likelihood.
    alt_models: add the column altModel to the report: the other criterion's choice, where the two disagree.
    r_cv: choose the model with the highest R.Cross.val, not the one with the lowest AIC.
    npoints: fit on this many quantiles, in place of all values.
    min_scale: reject a model whose scale is smaller.
    min_mu: flag a model whose mu is smaller, if mu is also far from the smallest value.
    mu_rel_err: the distance between mu and the smallest value, as a share of that value, above which mu is far.
    seed: of the random halves in the cross-validation.
    """

    model: tuple[str, ...] = MODEL_NAMES
    column: str | int | None = None
    absolute: bool = False
    method: str = METHODS[0]
    alt_models: bool = False
    r_cv: bool = False
    npoints: int | None = None
    min_scale: float = 1e-5
    min_mu: float = 0.001
    mu_rel_err: float = 0.89
    seed: int = 1

    def __post_init__(self) -> None:
        if isinstance(self.model, str):
            object.__setattr__(self, "model", (self.model,))
        if not self.model:
            raise UsageError(f"no model is chosen. Give --model one or more of {', '.join(MODEL_NAMES)}.")
        for name in self.model:
            if not find_model(name):
                require_choice("--model", name, MODEL_NAMES)
        require_choice("--method", self.method, METHODS)
        if self.npoints is not None:
            require_range("--npoints", self.npoints, MIN_VALUES)
        require_range("--min-scale", self.min_scale, 0)
        require_range("--min-mu", self.min_mu, 0)
        require_range("--mu-rel-err", self.mu_rel_err, 0)
        require_range("--seed", self.seed, 0)

    @property
    def models(self) -> list[ModelFamily]:
        """The chosen models, in the report's order."""
        return [model for model in MODELS if model in map(find_model, self.model)]


@dataclass(frozen=True)
class DmpOptions:
    """Which sites ``dmp`` reports.

    significance: a potential DMP has a smaller tail probability under its sample's model.
    tv_cut: report only sites whose level differs from the reference's by more than this, from 0 to 1. By default a
        DMP needs more than 0.05 under the rule "fdr", and a potential DMP needs no change.
    model: "best", "alternative" (the other criterion's choice), or one model's name for all samples.
    column: the divergence that the models describe, if they were fitted to bare numbers.
    fdr: the share of a sample's DMPs that may be false, under the rule "fdr".
    rule: "fdr" tests the reads against sampling noise and the variation between individuals. "cut-point" is
        Methyl-IT's published rule, which keeps a few per cent of the sites whatever has happened.
    """

    significance: float = SIGNIFICANCE
    tv_cut: float | None = None
    model: str = CHOICES[0]
    column: str | None = None
    fdr: float = 0.05
    rule: str = FDR_RULE

    def __post_init__(self) -> None:
        for option, share in (("--significance", self.significance), ("--fdr", self.fdr)):
            if not 0 < share < 1:
                raise UsageError(f"{option} must be above 0 and below 1, not {share}.")
        require_choice("--rule", self.rule, RULES)
        if self.tv_cut is not None:
            require_range("--tv-cut", self.tv_cut, 0, 1)
        if not find_model(self.model):
            require_choice("--model", self.model, CHOICES + MODEL_NAMES)


POOLINGS = ("sum", "mean", "median")


@dataclass(frozen=True)
class DivergenceOptions:
    """Which sites ``divergence`` keeps, and how it estimates their levels.

    pool: how the counts of several reference files become one: "sum", or their rounded "mean" or "median".
    min_coverage: the reads that a site needs, in the reference and in the sample.
    min_methylated: the methylated reads that a site needs, in at least one of them.
    percentile: leave out sites whose coverage on either side is above this quantile of that side. 1 keeps all.
    plain_levels: use methylated over total reads, in place of Methyl-IT's Bayesian levels.
    """

    pool: str = POOLINGS[0]
    min_coverage: int = 4
    min_methylated: int = 4
    percentile: float = 0.9999
    plain_levels: bool = False

    def __post_init__(self) -> None:
        require_choice("--pool", self.pool, POOLINGS)
        require_range("--min-coverage", self.min_coverage, 1)
        require_range("--min-methylated", self.min_methylated, 0)
        require_range("--percentile", self.percentile, 0, 1)
