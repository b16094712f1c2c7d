"""How methylated each sample is, and whether the samples agree.

Each file is a sample of its own, and all contexts are read at once. Writes
samples.tsv, distribution.tsv, windows.tsv, tracks/ and levels.pdf; with an
annotation or regions, features.tsv and gene_levels.tsv; and with several
samples, correlation.tsv and pca.tsv.
"""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from cpgkit.cli.arguments import Parser, names_from, options_from
from cpgkit.cli.calls import add_calls_options
from cpgkit.cli.groups import add_groups, groups_from
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.text.names import sample_names
from cpgkit.io.text.outputs import require_writable
from cpgkit.survey.options import LEVELS_CONTEXT, LevelsOptions

if TYPE_CHECKING:
    from cpgkit.api.result import Result


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, LevelsOptions)
    parser.add_files("--calls", help="per-cytosine calls, a file for each sample", required=True)
    parser.add_names()
    add_groups(parser, "to colour the figure and to find swapped labels")
    parser.add_argument("--annotation", metavar="FILE", help="genes, as GFF3, GTF, BED12 or BED")
    several = partial(parser.add_argument, nargs="+", action="extend", default=[])
    several("--feature", metavar="TYPE", help="further kinds of region in the annotation, such as transposon")
    parser.add_files("--regions", help="further regions, a file for each kind")
    parser.add_argument("--regions-name", action="append", metavar="NAME", help="once for each (default: the file's)")
    several("--control-sequence", metavar="NAME", help="unmethylated, or 'none' (default: lambda, the chloroplast)")
    parser.add_out_dir()
    parser.add_figure_format()
    option("--window", type=int, help="bases in each window of the tracks (default: 1, 10 or 100 kb, by genome size)")
    option("--promoter-length", help="bases before a gene")
    option("--min-coverage", help="reads that a cytosine needs for its own level to count")
    option("--min-sites", help="such cytosines that a gene needs for a level")
    add_calls_options(parser)
    parser.set_defaults(context=LEVELS_CONTEXT)


def run(arguments: argparse.Namespace) -> "Result":
    options, reading = options_from(arguments, LevelsOptions), options_from(arguments, CallsOptions)
    names, groups = names_from(arguments, arguments.calls), groups_from(arguments)
    regions = dict(zip(sample_names(arguments.regions, arguments.regions_name), arguments.regions, strict=True))
    require_writable([], folder=arguments.out_dir)

    from cpgkit.api.levels import levels

    result = levels(
        arguments.calls,
        arguments.annotation,
        options,
        regions=regions,
        names=names,
        groups=groups,
        reading=reading,
        threads=arguments.threads,
    )
    result.save(arguments.out_dir, figure_format=arguments.figure_format)
    return result
