"""Line up methylation levels around boundaries, as the matrix that compare reads."""

import argparse
from functools import partial

from cpgkit.boundary.options import BOUNDARIES, MatrixOptions
from cpgkit.cli.arguments import Parser, options_from
from cpgkit.cli.calls import add_calls_options
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.text.outputs import require_writable


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, MatrixOptions)
    parser.add_files("--calls", help="per-cytosine calls; the counts of several files are summed", required=True)
    parser.add_argument("--annotation", required=True, metavar="FILE", help="GFF3, GTF, BED12 or BED")
    parser.add_output()
    option("--boundary", choices=BOUNDARIES, metavar="KIND", help=", ".join(BOUNDARIES))
    option("--flank", help="bases on each side")
    option("--bin-size", help="bases in each column")
    option("--min-coverage", help="reads that a cytosine needs")
    add_calls_options(parser)


def run(arguments: argparse.Namespace) -> None:
    options, reading = options_from(arguments, MatrixOptions), options_from(arguments, CallsOptions)
    paths = {"matrix": arguments.output, "notes": arguments.notes}
    require_writable(paths.values(), [*arguments.calls, arguments.annotation])

    from cpgkit.api.matrix import build_matrix

    build_matrix(arguments.calls, arguments.annotation, options, reading, arguments.threads).save(None, paths=paths)
