"""Find each sample's differentially methylated positions (DMPs), at a set false discovery rate.

Writes dmps.tsv, dmps.bed, summary.tsv, potential_dmps.tsv and a figure, and
with an annotation genes.tsv. Names are given in the order controls,
treatments, other samples. To compare groups, 'cpgkit diff' finds more.
"""

import argparse
from typing import TYPE_CHECKING

from cpgkit.cli.arguments import Parser, names_from, options_from, progress
from cpgkit.io.text.outputs import require_writable
from cpgkit.signal.options import RULES, DmpOptions

if TYPE_CHECKING:
    from cpgkit.api.result import Result


def configure(parser: Parser) -> None:
    parser.add_argument("samples", nargs="*", metavar="FILE", help="divergence tables that belong to neither group")
    parser.add_argument("--models", required=True, metavar="FILE", help="models.tsv, from gof on the same samples")
    parser.add_files("--control", help="the controls' divergence tables")
    parser.add_files("--treatment", help="the treatments' divergence tables")
    parser.add_argument("--annotation", metavar="FILE", help="genes as GFF3, GTF or BED")
    parser.add_names()
    parser.add_out_dir()
    parser.add_figure_format()
    parser.add_option(DmpOptions, "--fdr", help="the share of a sample's DMPs that may be false")
    parser.add_option(DmpOptions, "--rule", choices=RULES, help="cut-point is Methyl-IT's rule, which has no FDR")
    parser.add_option(DmpOptions, "--significance", help="a potential DMP has a smaller tail probability")
    parser.add_option(DmpOptions, "--tv-cut", type=float, help="report only changes of level above this, from 0 to 1")
    parser.add_option(DmpOptions, "--model", help="best, alternative, or one model's name for all samples")
    parser.add_option(DmpOptions, "--column", type=str, help="the divergence, if the models were fitted to bare lists")


def run(arguments: argparse.Namespace) -> "Result":
    options = options_from(arguments, DmpOptions)
    files = [*arguments.control, *arguments.treatment, *arguments.samples]
    names = names_from(arguments, files)
    require_writable([], folder=arguments.out_dir)

    from cpgkit.api.dmp import dmp

    result = dmp(
        arguments.samples,
        options,
        models=arguments.models,
        controls=arguments.control,
        treatments=arguments.treatment,
        annotation=arguments.annotation,
        names=names,
        threads=arguments.threads,
        progress=progress,
    )
    result.save(arguments.out_dir, figure_format=arguments.figure_format)
    return result
