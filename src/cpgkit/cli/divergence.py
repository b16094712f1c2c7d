"""How far a sample's methylation is from a reference, at each cytosine: the table that gof and dmp read."""

import argparse
from functools import partial

from cpgkit.cli.arguments import Parser, options_from
from cpgkit.cli.calls import add_calls_options
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.text.outputs import require_writable
from cpgkit.signal.options import POOLINGS, DivergenceOptions


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, DivergenceOptions)
    parser.add_files("--reference", help="per-cytosine calls; several files are pooled", required=True)
    parser.add_argument("--sample", required=True, metavar="FILE", help="per-cytosine calls")
    parser.add_output()
    option("--pool", choices=POOLINGS, help="how the reference files' counts are combined")
    option("--min-coverage", help="reads that a site needs, in the reference and in the sample")
    option("--min-methylated", help="methylated reads that a site needs, in at least one of them")
    option("--percentile", help="drop sites with coverage above this quantile; 1 keeps all")
    option("--plain-levels", help="use methylated over total reads, instead of Bayesian levels")
    add_calls_options(parser)


def run(arguments: argparse.Namespace) -> None:
    options, reading = options_from(arguments, DivergenceOptions), options_from(arguments, CallsOptions)
    paths = {"sites": arguments.output, "notes": arguments.notes}
    require_writable(paths.values(), [*arguments.reference, arguments.sample])

    from cpgkit.api.divergence import stream_divergences

    stream_divergences(arguments.reference, arguments.sample, options, reading, arguments.threads).save(
        None, paths=paths
    )
