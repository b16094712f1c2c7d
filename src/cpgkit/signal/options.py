"""The settings of divergence, gof and dmp, with their defaults and limits."""

from dataclasses import dataclass
from typing import NamedTuple

from cpgkit.core.errors import UsageError, require_choice, require_range


class Model(NamedTuple):
    """A generalised gamma distribution in which only some parameters are fitted. Otherwise alpha = psi = 1, mu = 0."""

    name: str
    short: str
    parameters: tuple[str, ...]


MODELS = (
    Model("Weibull2P", "w2p", ("alpha", "scale")),
    Model("Weibull3P", "w3p", ("alpha", "scale", "mu")),
    Model("Gamma2P", "g2p", ("scale", "psi")),
    Model("Gamma3P", "g3p", ("scale", "psi", "mu")),
    Model("GGamma3P", "gg3p", ("alpha", "scale", "psi")),
    Model("GGamma4P", "gg4p", ("alpha", "scale", "psi", "mu")),
)
MODEL_NAMES = tuple(model.name for model in MODELS)
METHODS = ("least-squares", "likelihood")
CHOICES = ("best", "alternative")
DEFAULT_DIVERGENCE = "hdiv"
SIGNIFICANCE = 0.05
MIN_VALUES = 21


def find_model(name: str) -> Model | None:
    """The model with this long or short name, in any letter case."""
    return next((model for model in MODELS if name.lower() in (model.name.lower(), model.short)), None)


@dataclass(frozen=True)
class GofOptions:
    """``column`` is a name or a 1-based number. Without it, ``hdiv`` or the only numeric column is fitted."""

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
    def models(self) -> list[Model]:
        """The chosen models, in the report's order."""
        return [model for model in MODELS if model in map(find_model, self.model)]


@dataclass(frozen=True)
class DmpOptions:
    """``model`` is ``best``, ``alternative`` or a model's name. ``column`` is for models fitted to bare numbers."""

    significance: float = SIGNIFICANCE
    tv_cut: float | None = None
    model: str = CHOICES[0]
    column: str | None = None

    def __post_init__(self) -> None:
        if not 0 < self.significance < 1:
            raise UsageError(f"--significance must be above 0 and below 1, not {self.significance}.")
        if self.tv_cut is not None:
            require_range("--tv-cut", self.tv_cut, 0, 1)
        if not find_model(self.model):
            require_choice("--model", self.model, CHOICES + MODEL_NAMES)


POOLINGS = ("sum", "mean", "median")


@dataclass(frozen=True)
class DivergenceOptions:
    pool: str = POOLINGS[0]  # how several reference files become one
    min_coverage: int = 4  # in the reference and in the sample
    min_methylated: int = 4  # in at least one of them
    percentile: float = 0.9999
    plain_levels: bool = False

    def __post_init__(self) -> None:
        require_choice("--pool", self.pool, POOLINGS)
        require_range("--min-coverage", self.min_coverage, 1)
        require_range("--min-methylated", self.min_methylated, 0)
        require_range("--percentile", self.percentile, 0, 1)
