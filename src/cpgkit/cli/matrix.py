"""Line up methylation levels around boundaries, as the matrix that compare reads."""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from cpgkit.boundary.options import BOUNDARIES, MatrixOptions
from cpgkit.cli.arguments import Parser, given_names, options_from
from cpgkit.cli.calls import add_calls_options
from cpgkit.core.errors import UsageError
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.text.outputs import require_writable

if TYPE_CHECKING:
    from cpgkit.api.result import Result


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, MatrixOptions)
    parser.add_files("--calls", help="per-cytosine calls; the counts of replicates are summed", required=True)
    parser.add_argument("--annotation", required=True, metavar="FILE", help="GFF3, GTF, BED12 or BED")
    parser.add_names("the sample's name, or one for each file (default: the file's)")
    parser.add_output()
    parser.add_argument("--separate", action="store_true", help="make a matrix for each file, as DIR/NAME.tsv")
    parser.add_argument("--out-dir", default=argparse.SUPPRESS, metavar="DIR", help="where those go (default: here)")
    option("--boundary", choices=BOUNDARIES, metavar="KIND", help=", ".join(BOUNDARIES))
    option("--feature", type=str, metavar="TYPE", help="in place of transcripts: gene, transposon, or any GFF type")
    option("--flank", help="bases on each side")
    option("--bin-size", help="bases in each column")
    option("--min-coverage", help="reads that a cytosine needs")
    option("--pool-unlike", help="sum the files even if they are plainly not replicates")
    add_calls_options(parser)


def run(arguments: argparse.Namespace) -> "Result":
    options, reading = options_from(arguments, MatrixOptions), options_from(arguments, CallsOptions)
    names = given_names(arguments)
    if arguments.separate and arguments.output != "-":
        raise UsageError("--separate makes several files. Give --out-dir in place of --output.")
    if "out_dir" in arguments and not arguments.separate:
        raise UsageError("--out-dir is for a matrix of each file. Add --separate, or give --output.")
    folder = getattr(arguments, "out_dir", ".") if arguments.separate else None
    paths = {"notes": arguments.notes} if arguments.separate else {"matrix": arguments.output, "notes": arguments.notes}
    require_writable(paths.values(), [*arguments.calls, arguments.annotation, arguments.names_file], folder)

    from cpgkit.api.matrix import pooled_matrix, separate_matrices

    build = separate_matrices if arguments.separate else pooled_matrix
    result = build(arguments.calls, arguments.annotation, options, reading, names, arguments.threads)
    result.save(folder, paths=paths)
    return result
