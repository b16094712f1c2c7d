"""Observed/expected ratios of CpG, or any other motif, for each sequence of a FASTA file.

With --annotation, --repeats or --window the file is a genome, and the ratios are those of its parts.
"""

import argparse
import logging
from functools import partial

from cpgkit.cli.arguments import Parser, options_from
from cpgkit.io.text.outputs import require_writable
from cpgkit.oe.options import FORMULAS, UNIT_FORMULAS, CpgoeOptions


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, CpgoeOptions)
    parser.add_argument("-f", "--fasta", default="-", help="plain or gzipped (default: standard input)")
    parser.add_output()
    parser.add_argument(
        "-c",
        "--context",
        dest="contexts",
        action="append",
        metavar="MOTIF",
        help=f"CpG, CpA, CHG or another motif; several with commas (default: {CpgoeOptions.contexts[0]})",
    )
    option("-a", "--algorithm", dest="formula", choices=FORMULAS, help="the formula; 1 and 2 give 1 on random DNA")
    option("-m", "--min-length", help="skip sequences with fewer A, C, G and T")
    option("-d", "--detailed", help="also write the length and the counts")
    parser.add_argument("-h", "--header", action="store_true", help="write a header line")
    parser.add_argument("-v", "--verbose", action="store_true", help="name each skipped sequence")
    option("--shuffle", help="add a control: each ratio after shuffling the sequence's bases")
    option("--seed", help="for the shuffle")
    parser.add_argument("--annotation", metavar="FILE", help="GFF3, GTF or BED")
    option("--feature", help="cds, transcript, gene, intron, promoter, region or a GFF type (default: cds, if any)")
    option("--all-isoforms", help="keep every isoform, not only each gene's longest")
    option("--promoter-length", help="bases upstream of the transcript")
    option("--repeats", help="use the genome's soft-masked (lower-case) stretches")
    option("--window", type=int, help="write a bedGraph of windows this wide")
    option("--step", type=int, help="from one window's start to the next (default: their width)")


def run(arguments: argparse.Namespace) -> None:
    arguments.contexts = arguments.contexts or CpgoeOptions.contexts
    options = options_from(arguments, CpgoeOptions)
    if arguments.verbose:
        logging.getLogger("cpgkit").setLevel(logging.DEBUG)
    # Without its header, kde would misread these tables.
    needs_header = options.formula not in UNIT_FORMULAS or len(options.motifs) > 1 or options.shuffle
    header = arguments.header or needs_header

    paths = {"ratios": arguments.output, "notes": arguments.notes}
    require_writable(paths.values(), [arguments.fasta, arguments.annotation])

    from cpgkit.api.cpgoe import stream_ratios

    stream_ratios(arguments.fasta, options, arguments.annotation, arguments.threads, header=header).save(
        None, paths=paths
    )
