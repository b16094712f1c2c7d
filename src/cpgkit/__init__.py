"""Predict, compare and model DNA methylation. Each tool is one function, with one class of options."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from cpgkit.api.annotation import read_annotation as read_annotation
    from cpgkit.api.calibrate import calibrate as calibrate
    from cpgkit.api.compare import compare as compare
    from cpgkit.api.cpgoe import cpgoe as cpgoe
    from cpgkit.api.diff import diff as diff
    from cpgkit.api.divergence import divergence as divergence
    from cpgkit.api.dmp import dmp as dmp
    from cpgkit.api.gof import gof as gof
    from cpgkit.api.kde import kde as kde
    from cpgkit.api.levels import levels as levels
    from cpgkit.api.matrix import matrix as matrix
    from cpgkit.api.profile import profile as profile
    from cpgkit.api.read_calls import read_calls as read_calls
    from cpgkit.boundary.options import CompareOptions as CompareOptions
    from cpgkit.boundary.options import MatrixOptions as MatrixOptions
    from cpgkit.core.errors import DataError as DataError
    from cpgkit.core.errors import UsageError as UsageError
    from cpgkit.differential.options import DiffOptions as DiffOptions
    from cpgkit.io.calls.options import CallsOptions as CallsOptions
    from cpgkit.oe.options import CalibrateOptions as CalibrateOptions
    from cpgkit.oe.options import CpgoeOptions as CpgoeOptions
    from cpgkit.oe.options import KdeOptions as KdeOptions
    from cpgkit.signal.options import DivergenceOptions as DivergenceOptions
    from cpgkit.signal.options import DmpOptions as DmpOptions
    from cpgkit.signal.options import GofOptions as GofOptions
    from cpgkit.survey.options import LevelsOptions as LevelsOptions
    from cpgkit.survey.options import ProfileOptions as ProfileOptions

# Imports are most of a small job's time, so each name is loaded when first used.
_TOOLS = ("cpgoe", "kde", "calibrate", "levels", "profile", "matrix", "compare", "diff", "divergence", "gof", "dmp")
_HOMES = {
    **{name: f"api.{name}" for name in (*_TOOLS, "read_calls")},
    **dict.fromkeys(("CpgoeOptions", "KdeOptions", "CalibrateOptions"), "oe.options"),
    **dict.fromkeys(("LevelsOptions", "ProfileOptions"), "survey.options"),
    **dict.fromkeys(("MatrixOptions", "CompareOptions"), "boundary.options"),
    **dict.fromkeys(("DivergenceOptions", "GofOptions", "DmpOptions"), "signal.options"),
    **dict.fromkeys(("DataError", "UsageError"), "core.errors"),
    "read_annotation": "api.annotation",
    "DiffOptions": "differential.options",
    "CallsOptions": "io.calls.options",
}

if not TYPE_CHECKING:  # type checkers should still report a misspelt name
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'cpgkit' has no attribute {name!r}")
        return getattr(import_module(f"cpgkit.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
