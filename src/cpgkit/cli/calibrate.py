"""Check o/e ratios against measured methylation, and find the best cut-off for this species.

cpgkit calibrate TABLE --ratio-column NAME --level-column NAME
cpgkit calibrate RATIOS --levels TABLE
cpgkit calibrate RATIOS --calls FILE... --annotation FILE
"""

import argparse
import math
from functools import partial
from pathlib import Path

from cpgkit.cli.arguments import Parser, options_from
from cpgkit.cli.calls import add_calls_options
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.text.outputs import Outputs
from cpgkit.oe.options import CalibrateOptions


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, CalibrateOptions)
    parser.add_argument("table", metavar="TABLE", help="ratios, with or without a column of levels")
    option("--ratio-column", help="by name or number, where it is not evident")
    option("--level-column", help="the measured levels, as fractions or percentages")
    parser.add_argument("--levels", metavar="TABLE", help="a second table that holds the levels, joined by id")
    parser.add_files("--calls", help="per-cytosine calls, from which each gene's level is measured")
    parser.add_argument(
        "--annotation", metavar="FILE", help="GFF3, GTF or BED, with the ratios' gene or transcript ids"
    )
    parser.add_out_dir()
    parser.add_figure_format()
    option("--threshold", help="a gene counts as methylated at or above this level")
    option("--min-coverage", help="reads that a cytosine needs")
    option("--min-sites", help="cytosines that a gene needs")
    add_calls_options(parser)


def run(arguments: argparse.Namespace) -> None:
    options, reading = options_from(arguments, CalibrateOptions), options_from(arguments, CallsOptions)
    names = ("calibration.tsv", "genes.tsv", f"calibration.{arguments.figure_format}")
    summary, genes, figure = (Path(arguments.out_dir, name) for name in names)
    inputs = [arguments.table, arguments.levels, arguments.annotation, *arguments.calls]
    with Outputs([summary, genes, figure], inputs) as outputs:
        from cpgkit.api.calibrate import calibrate
        from cpgkit.io.text.writer import write_table

        result = calibrate(
            arguments.table,
            options,
            levels=arguments.levels,
            calls=arguments.calls,
            annotation=arguments.annotation,
            reading=reading,
            threads=arguments.threads,
        )
        write_table(result.summary_table, outputs[summary])
        write_table(result.gene_table, outputs[genes])
        result.draw(outputs[figure], arguments.figure_format)
    found = result.calibration
    advice = f"Give kde --cutoff {found.best_cutoff:.3g}."
    if math.isnan(found.best_cutoff):
        advice = "Low ratios do not mark methylated genes here, so there is no cut-off."
    agreement = f"Spearman's rho {found.spearman:.3f}, area under the ROC curve {found.roc.area:.3f}"
    print(f"{len(found.ratios):,} genes: {agreement}. {advice}")
