"""Check o/e ratios against measured methylation, and find the cut-off that best sorts this species' genes.

cpgkit calibrate TABLE --ratio-column NAME --level-column NAME
cpgkit calibrate RATIOS --levels TABLE [--annotation FILE]
cpgkit calibrate RATIOS --calls FILE... --annotation FILE
"""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from cpgkit.cli.arguments import Parser, names_from, options_from
from cpgkit.cli.calls import add_calls_options
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.text.outputs import require_writable
from cpgkit.oe.options import CalibrateOptions

if TYPE_CHECKING:
    from cpgkit.api.result import Result


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, CalibrateOptions)
    parser.add_argument("table", metavar="TABLE", help="ratios, with or without a column of levels")
    option("--ratio-column", help="by name or number, where it is not evident")
    option("--level-column", help="the measured levels, as fractions or percentages")
    parser.add_argument("--levels", metavar="TABLE", help="a second table that holds the levels, joined by id")
    option("--id-column", help="the ratios' gene ids (default: the column that joins best, or tells most genes apart)")
    option("--levels-id-column", help="the same, in the table of --levels")
    parser.add_files("--calls", help="per-cytosine calls, from which each gene's level is measured")
    parser.add_argument(
        "--annotation", metavar="FILE", help="GFF3, GTF or BED, with the ratios' gene or transcript ids"
    )
    parser.add_names("the sample's name (default: the table's)")
    parser.add_out_dir()
    parser.add_figure_format()
    option("--threshold", help="a gene counts as methylated at or above this level")
    option("--min-coverage", help="reads that a cytosine needs")
    option("--min-sites", help="cytosines that a gene needs")
    add_calls_options(parser)


def run(arguments: argparse.Namespace) -> "Result":
    options, reading = options_from(arguments, CalibrateOptions), options_from(arguments, CallsOptions)
    require_writable([], folder=arguments.out_dir)

    from cpgkit.api.calibrate import calibrate

    result = calibrate(
        arguments.table,
        options,
        levels=arguments.levels,
        calls=arguments.calls,
        annotation=arguments.annotation,
        reading=reading,
        name=names_from(arguments, [arguments.table])[0],
        threads=arguments.threads,
    )
    result.save(arguments.out_dir, figure_format=arguments.figure_format)
    return result
