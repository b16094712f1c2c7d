"""How far a sample's methylation is from a reference, at each cytosine: the table that gof and dmp read."""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from cpgkit.cli.arguments import Parser, names_from, options_from
from cpgkit.cli.calls import add_calls_options
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.text.outputs import require_writable
from cpgkit.signal.options import POOLINGS, DivergenceOptions

if TYPE_CHECKING:
    from cpgkit.api.result import Result


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, DivergenceOptions)
    parser.add_files("--reference", help="per-cytosine calls; several files are pooled", required=True)
    parser.add_argument("--sample", required=True, metavar="FILE", help="per-cytosine calls")
    parser.add_names("the sample's name; also adds the column context, for the titles of gof and dmp")
    parser.add_output()
    option("--pool", choices=POOLINGS, help="how the reference files' counts are combined")
    option("--min-coverage", help="reads that a site needs, in the reference and in the sample")
    option("--min-methylated", help="methylated reads that a site needs, in at least one of them")
    option("--percentile", help="drop sites with coverage above this quantile; 1 keeps all")
    option("--plain-levels", help="use methylated over total reads, instead of Bayesian levels")
    add_calls_options(parser)


def run(arguments: argparse.Namespace) -> "Result":
    options, reading = options_from(arguments, DivergenceOptions), options_from(arguments, CallsOptions)
    name = names_from(arguments, [arguments.sample])[0] if arguments.name or arguments.names_file else None
    paths = {"sites": arguments.output, "notes": arguments.notes}
    require_writable(paths.values(), [*arguments.reference, arguments.sample])

    from cpgkit.api.divergence import stream_divergences

    result = stream_divergences(arguments.reference, arguments.sample, options, name, reading, arguments.threads)
    result.save(None, paths=paths)
    return result
