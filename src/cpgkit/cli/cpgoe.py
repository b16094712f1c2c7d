"""Observed/expected ratios of CpG, or any other motif, for each sequence of a FASTA file.

With --annotation, --repeats or --window the file is a genome, and the ratios are those of its parts.
"""

import argparse
import logging
from functools import partial
from typing import TYPE_CHECKING

from cpgkit.cli.arguments import Parser, names_from, options_from
from cpgkit.io.text.outputs import require_writable
from cpgkit.oe.options import FORMULAS, CpgoeOptions

if TYPE_CHECKING:
    from cpgkit.api.result import Result


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, CpgoeOptions)
    parser.add_argument("-f", "--fasta", default="-", help="plain or gzipped (default: standard input)")
    parser.add_output()
    parser.add_names("the sample's name, for the closing message (default: the file's)")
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
    parser.add_argument(
        "-h",
        "--header",
        action="store_true",
        help="write a header line and, for CpG, the codon evidence that kde needs",
    )
    option("--no-codons", dest="codons", help="leave that evidence out")
    parser.add_argument("-v", "--verbose", action="store_true", help="name each skipped sequence")
    option("--shuffle", help="add a control: each ratio after shuffling the sequence's bases")
    option("--seed", help="for the shuffle")
    parser.add_argument("--annotation", metavar="FILE", help="GFF3, GTF or BED")
    option(
        "--feature",
        help="cds, transcript, gene, intron, promoter, region or a GFF type (default: cds, if there is any)",
    )
    option("--all-isoforms", help="keep every isoform, not only each gene's longest")
    option("--promoter-length", help="bases upstream of the transcript")
    option("--repeats", help="use the genome's soft-masked (lower-case) stretches")
    option("--window", type=int, help="write a bedGraph of windows this wide")
    option("--step", type=int, help="from one window's start to the next (default: their width)")


def run(arguments: argparse.Namespace) -> "Result":
    arguments.contexts = arguments.contexts or CpgoeOptions.contexts
    options = options_from(arguments, CpgoeOptions)
    if arguments.verbose:
        logging.getLogger("cpgkit").setLevel(logging.DEBUG)
    (name,) = names_from(arguments, [arguments.fasta])
    paths = {"ratios": arguments.output, "notes": arguments.notes}
    require_writable(paths.values(), [arguments.fasta, arguments.annotation])

    from cpgkit.api.cpgoe import stream_ratios

    header = arguments.header or options.needs_header
    result = stream_ratios(arguments.fasta, options, arguments.annotation, arguments.threads, header=header, name=name)
    result.save(None, paths=paths)
    return result
