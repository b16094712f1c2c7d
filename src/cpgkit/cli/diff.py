"""Find the sites, regions and genes that differ between groups of samples.

Give --control and --treatment, or a sample sheet with --samples and --test.
Writes regions.tsv, regions.bed, sites.tsv, samples.tsv, diff.pdf and, with an
annotation, genes.tsv.
"""

import argparse
from typing import TYPE_CHECKING

from cpgkit.cli.arguments import Parser, options_from
from cpgkit.cli.calls import add_calls_options
from cpgkit.cli.figures import plots_standing_by
from cpgkit.differential.options import DiffOptions
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.text.names import read_names
from cpgkit.io.text.outputs import require_writable

if TYPE_CHECKING:
    from cpgkit.api.result import Result


def configure(parser: Parser) -> None:
    parser.add_files("--control", help="per-cytosine calls, a file for each sample")
    parser.add_files("--treatment", help="the same for the other group")
    parser.add_argument("--paired", action="store_true", help="the two groups list partners in the same order")
    parser.add_argument("--samples", metavar="SHEET", help="instead, a table with a row for each sample")
    parser.add_argument("--test", metavar="COLUMN", help="its column of groups, two or more")
    _add_words(parser, "--adjust", "COLUMN", "its columns of covariates, such as batch, individual or age")
    parser.add_argument("--control-level", metavar="GROUP", help="(default: one named like 'control', or the first)")
    parser.add_files("--calls", help="the sheet's samples, matched by name (default: its column 'file')")
    parser.add_names("a sample's name, once for each file, controls first (default: the file's)")
    parser.add_argument("--annotation", metavar="FILE", help="genes as GFF3, GTF or BED12, or any regions as BED")
    parser.add_option(
        DiffOptions, "--feature", metavar="TYPE", help="test these, such as promoter (default: the genes)"
    )
    parser.add_option(DiffOptions, "--promoter-length", help="bases before a transcript")
    parser.add_out_dir()
    parser.add_figure_format()
    parser.add_option(DiffOptions, "--fdr", help="the false discovery rate")
    parser.add_option(DiffOptions, "--min-difference", help="the smallest change of level that counts, from 0 to 1")
    parser.add_option(DiffOptions, "--max-gap", help="the most bases between neighbouring sites of a region")
    parser.add_option(DiffOptions, "--all-sites", help="also write every tested site, as all_sites.tsv.gz")
    _add_words(parser, "--exclude-sequences", "NAME", "leave out these sequences, such as spike-ins and organelles")
    parser.add_files("--exclude-positions", help="leave out the positions in these BED or VCF files")
    add_calls_options(parser)
    parser.add_option(DiffOptions, "--seed", help="chooses among the ways to relabel many samples")


def run(arguments: argparse.Namespace) -> "Result":
    options, reading = options_from(arguments, DiffOptions), options_from(arguments, CallsOptions)
    require_writable([], folder=arguments.out_dir)

    with plots_standing_by("diff", threads=arguments.threads):
        from cpgkit.api.diff import diff

        result = diff(
            arguments.control,
            arguments.treatment,
            options,
            paired=arguments.paired,
            samples=arguments.samples,
            test=arguments.test,
            adjust=arguments.adjust,
            control_level=arguments.control_level,
            calls=arguments.calls,
            names=read_names(arguments.names_file) if arguments.names_file else arguments.name,
            annotation=arguments.annotation,
            exclude_sequences=arguments.exclude_sequences,
            exclude_positions=arguments.exclude_positions,
            reading=reading,
            threads=arguments.threads,
        )
        result.save(arguments.out_dir, figure_format=arguments.figure_format)
    return result


def _add_words(parser: Parser, flag: str, metavar: str, help: str) -> None:
    parser.add_argument(flag, nargs="+", action="extend", default=[], metavar=metavar, help=help)
