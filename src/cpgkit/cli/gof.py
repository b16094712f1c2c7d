"""Choose the noise model that fits each sample's divergences best.

Fits Weibull, gamma and generalised gamma distributions, and compares them by
AIC and cross-validation. Writes gof.tsv (the report), models.tsv (parameters
and statistics, for dmp) and gof.pdf or gof.png.
"""

import argparse
from typing import TYPE_CHECKING

from cpgkit.cli.arguments import Parser, names_from, options_from, progress
from cpgkit.core.defaults import DEFAULT_DIVERGENCE
from cpgkit.io.text.outputs import require_writable
from cpgkit.signal.options import METHODS, MODEL_NAMES, GofOptions

if TYPE_CHECKING:
    from cpgkit.api.result import Result


def configure(parser: Parser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a divergence table, any table, or a list of numbers")
    parser.add_names()
    parser.add_out_dir()
    parser.add_figure_format()
    parser.add_option(
        GofOptions, "--column", type=str, help=f"by name or number (default: {DEFAULT_DIVERGENCE}, or the only one)"
    )
    parser.add_option(GofOptions, "--absolute", help="fit the absolute values, as TV needs")
    parser.add_argument(
        "--model",
        nargs="+",
        action="extend",
        metavar="NAME",
        help=f"the models to fit, separated by spaces or commas (default: {' '.join(MODEL_NAMES)})",
    )
    parser.add_option(GofOptions, "--method", choices=METHODS, help="how the parameters are estimated")
    parser.add_option(GofOptions, "--r-cv", help="choose by the highest R.Cross.val, not the lowest AIC")
    parser.add_option(GofOptions, "--alt-models", help="add the other criterion's choice to gof.tsv, as altModel")
    parser.add_option(GofOptions, "--npoints", type=int, help="fit on this many quantiles (default: on all values)")
    parser.add_option(GofOptions, "--min-scale", help="reject a model with a smaller scale")
    parser.add_option(GofOptions, "--min-mu", help="flag a smaller mu, if it is also far from the smallest value")
    parser.add_option(
        GofOptions, "--mu-rel-err", help="the distance from the smallest value, as a share of it, above which mu is far"
    )
    parser.add_option(GofOptions, "--seed", help="for the halves of the cross-validation")


def run(arguments: argparse.Namespace) -> "Result":
    arguments.model = [name for names in arguments.model or GofOptions.model for name in names.split(",")]
    options = options_from(arguments, GofOptions)
    names = names_from(arguments, arguments.files)
    require_writable([], folder=arguments.out_dir)

    from cpgkit.api.gof import gof

    result = gof(arguments.files, options, names=names, threads=arguments.threads, progress=progress)
    result.save(arguments.out_dir, figure_format=arguments.figure_format)
    return result
