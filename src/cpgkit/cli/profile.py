"""Mean methylation along genes, transposons or any regions.

Bodies are scaled to one length, between fixed flanks. The naive curve stands
beside one corrected for unevenly missing sites. Each file is a sample of its
own. Writes profile.tsv, profile.pdf, heatmap.pdf and profile_matrix.gz (for
deepTools); with groups, also profile_groups.tsv.
"""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from cpgkit.cli.arguments import Parser, names_from, options_from
from cpgkit.cli.calls import add_calls_options
from cpgkit.cli.groups import add_groups, groups_from
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.text.outputs import require_writable
from cpgkit.survey.options import ProfileOptions

if TYPE_CHECKING:
    from cpgkit.api.result import Result


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, ProfileOptions)
    parser.add_files("--calls", help="per-cytosine calls, a file for each sample", required=True)
    parser.add_names()
    add_groups(parser, "to draw the groups' means")
    parser.add_argument("--annotation", required=True, metavar="FILE", help="GFF3, GTF, BED12 or BED")
    option(
        "--feature", type=str, metavar="TYPE", help="such as transposon or a GFF type (default: gene, or a BED's rows)"
    )
    parser.add_out_dir()
    parser.add_figure_format()
    option("--flank", help="bases on each side")
    option("--bin-size", help="bases in each bin of a flank")
    option("--body-bins", type=int, help="bins that each region is scaled to (default: 10, 20 or 40, by their lengths)")
    option("--full-flanks", help="let flanks run on into neighbouring regions")
    option("--min-coverage", help="reads that a cytosine needs")
    parser.add_argument(
        "--classes", metavar="FILE", help="names and classes, such as kde's classes.tsv: a curve for each"
    )
    option("--class-column", type=str, help="the classes' column in the BED file or in --classes, or a GFF attribute")
    add_calls_options(parser)


def run(arguments: argparse.Namespace) -> "Result":
    options, reading = options_from(arguments, ProfileOptions), options_from(arguments, CallsOptions)
    names, groups = names_from(arguments, arguments.calls), groups_from(arguments)
    require_writable([], folder=arguments.out_dir)

    from cpgkit.api.profile import profile

    result = profile(
        arguments.calls,
        arguments.annotation,
        options,
        classes=arguments.classes,
        names=names,
        groups=groups,
        reading=reading,
        threads=arguments.threads,
    )
    result.save(arguments.out_dir, figure_format=arguments.figure_format)
    return result
