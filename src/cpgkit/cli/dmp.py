"""Find differentially methylated positions (DMPs) under each sample's noise model.

Writes potential_dmps.tsv, dmps.tsv, dmps.bed and summary.tsv. With controls
and treatments it also finds the cut-point between them (cutpoint.tsv, and
roc.pdf or roc.png), and with an annotation it counts DMPs in genes (genes.tsv).
Names are given in the order controls, treatments, other samples.
"""

import argparse
from typing import TYPE_CHECKING

from cpgkit.cli.arguments import Parser, names_from, options_from, progress
from cpgkit.io.text.outputs import require_writable
from cpgkit.signal.options import DmpOptions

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
    parser.add_option(DmpOptions, "--significance", help="a potential DMP has a smaller tail probability")
    parser.add_option(DmpOptions, "--tv-cut", type=float, help="and a larger |TV|, from 0 to 1 (default: any)")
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
