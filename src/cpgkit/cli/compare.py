"""Compare methylation on the two sides of a boundary, free of the false step that unevenly missing CpGs make.

For one matrix, writes summary.tsv, profile.tsv, shape.tsv, sides.tsv, cross_validation.tsv and regions.tsv.
For --control and --treatment, tests whether their steps differ, and writes contrast.tsv, summary.tsv and profile.tsv.
Both write the figure compare.pdf, and conclusion.txt, which is also printed.
"""

from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING

from cpgkit.boundary.options import COMPLETIONS, CompareOptions
from cpgkit.cli.arguments import Parser, names_from, options_from
from cpgkit.core.errors import UsageError
from cpgkit.io.text.outputs import require_writable

if TYPE_CHECKING:
    from cpgkit.api.result import Result


def configure(parser: Parser) -> None:
    add = partial(parser.add_option, CompareOptions)
    parser.add_argument(
        "matrix", nargs="?", metavar="MATRIX", help="from 'cpgkit matrix', deepTools' computeMatrix or elsewhere"
    )
    parser.add_files("--control", help="in place of MATRIX, a matrix for each control sample")
    parser.add_files("--treatment", help="and one for each treated sample")
    parser.add_names("a sample's name, once for each matrix, the controls first (default: the one that it carries)")
    parser.add_out_dir()
    parser.add_figure_format()
    parser.add_argument("--completed", metavar="FILE", help="also write the completed matrix, as a table")
    parser.add_argument("--completed-deeptools", metavar="FILE", help="also write it for deepTools' plotHeatmap")
    add("--upstream-name", type=str, help="that side's name, such as intron (default: after the matrix's boundary)")
    add("--downstream-name", type=str, help="the other side's")
    add("--control-name", type=str, help="that group's name (default: control, or that of its only sample)")
    add("--treatment-name", type=str, help="the other group's")
    add("--boundary", type=int, help="the number of columns upstream, if they are not named by position")
    add("--percent", help="the levels run from 0 to 100")
    add("--zeros-are-levels", help="accept a matrix with no missing cell and mostly zeros")
    add("--sample", type=str, help="which sample of a deepTools matrix, by label or number")
    add("--group", type=str, help="which of its groups of regions (default: all)")
    add("--completion", choices=COMPLETIONS, help="let sparse columns borrow from their side, or fit each as published")
    add("--block-size", type=int, help="predict a cell only from those within N columns (default: the whole side)")
    add("--min-values", help="leave out columns with fewer values; in sparse matrices the default is lowered")
    add("--permutations", help="permuted matrices that measure the bias of completion")
    add("--conf-level", help="the level of the intervals")
    add("--seed", help="for the permutations and the cross-validation")


def run(arguments: Namespace) -> "Result":
    options = options_from(arguments, CompareOptions)
    paths = {"completed": arguments.completed, "completed_deeptools": arguments.completed_deeptools}
    grouped = [*arguments.control, *arguments.treatment]
    is_one = arguments.matrix is not None and not grouped
    if not is_one and (arguments.matrix is not None or not arguments.control or not arguments.treatment):
        raise UsageError("compare takes either one matrix, or two groups. Give MATRIX, or --control and --treatment.")
    if grouped and any(paths.values()):
        raise UsageError("a completed matrix is written for one sample at a time. Give it as MATRIX.")
    names = names_from(arguments, grouped or [arguments.matrix]) if arguments.name or arguments.names_file else None
    require_writable(paths.values(), [arguments.matrix, *grouped, arguments.names_file], arguments.out_dir)

    from cpgkit.api.compare import compare

    result: Result
    if is_one:
        result = compare(arguments.matrix, options, name=names[0] if names else None, threads=arguments.threads)
    else:
        result = compare(
            control=arguments.control,
            treatment=arguments.treatment,
            options=options,
            names=names,
            threads=arguments.threads,
        )
    result.save(arguments.out_dir, figure_format=arguments.figure_format, paths=paths)
    return result
