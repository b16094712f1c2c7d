"""Compare methylation on the two sides of a boundary, free of the false step that unevenly missing CpGs make.

Writes summary.tsv, profile.tsv, sides.tsv, cross_validation.tsv, regions.tsv, conclusion.txt and the figure
compare.pdf, and prints the conclusion.
"""

from argparse import Namespace
from functools import partial

from cpgkit.boundary.options import CompareOptions
from cpgkit.cli.arguments import Parser, names_from, options_from
from cpgkit.io.text.outputs import require_writable


def configure(parser: Parser) -> None:
    add = partial(parser.add_option, CompareOptions)
    parser.add_argument("matrix", metavar="MATRIX", help="from 'cpgkit matrix', deepTools' computeMatrix or elsewhere")
    parser.add_names("the sample's name, for the figure and a last column of each table")
    parser.add_out_dir()
    parser.add_figure_format()
    parser.add_argument("--completed", metavar="FILE", help="also write the completed matrix, as a table")
    parser.add_argument("--completed-deeptools", metavar="FILE", help="also write it for deepTools' plotHeatmap")
    add("--upstream-name", help="that side's name in the conclusion and the figure, such as intron")
    add("--downstream-name", help="the other side's")
    add("--boundary", type=int, help="the number of columns upstream, if they are not named by position")
    add("--percent", help="the levels run from 0 to 100")
    add("--sample", type=str, help="which sample of a deepTools matrix, by label or number")
    add("--group", type=str, help="which of its groups of regions (default: all)")
    add("--block-size", type=int, help="predict a cell only from those within N columns (default: the whole side)")
    add("--min-values", help="complete only columns with this many values")
    add("--permutations", help="permuted matrices that measure the bias of completion")
    add("--conf-level", help="the level of the intervals")
    add("--seed", help="for the permutations and the cross-validation")


def run(arguments: Namespace) -> None:
    options = options_from(arguments, CompareOptions)
    name = names_from(arguments, [arguments.matrix])[0] if arguments.name or arguments.names_file else None

    paths = {"completed": arguments.completed, "completed_deeptools": arguments.completed_deeptools}
    require_writable(paths.values(), [arguments.matrix, arguments.names_file], arguments.out_dir)

    from cpgkit.api.compare import compare

    result = compare(arguments.matrix, options, name=name, threads=arguments.threads)
    result.save(arguments.out_dir, figure_format=arguments.figure_format, paths=paths)
    if "-" not in paths.values():
        print(result.answer)
