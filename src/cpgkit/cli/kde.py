"""Find the modes of observed/expected ratios, and call each sample's methylation type.

  cpgkit kde [OPTIONS] FILE...
  cpgkit kde [OPTIONS] NAME... FILE...     all the names, then as many files

A file is cpgoe's output, a list of numbers, or a table with a header.
"""

import argparse
from functools import partial
from pathlib import Path

from cpgkit.cli.arguments import Parser, names_from, options_from, progress
from cpgkit.io.text.names import has_data_extension
from cpgkit.io.text.outputs import require_writable
from cpgkit.oe.files import FIGURE_FILES, TABLE_FILES
from cpgkit.oe.options import KdeOptions

FILE_FLAGS = {
    "cleaning": ["-H", "--outlier-hist-file"],
    "density": ["-k", "--kde-file"],
    "overview": ["--overview-file"],
    "cutoffs": ["-C", "--cutoff-file"],
    "statistics": ["-p", "--peak-file"],
    "bootstrap": ["-s", "--bootstrap-file"],
    "summary": ["-u", "--summary-file"],
    "valleys": ["-v", "--valley-file"],
    "modes": ["--modes-file"],
    "methylation": ["--methylation-file"],
}


def configure(parser: Parser) -> None:
    option = partial(parser.add_option, KdeOptions)
    parser.add_argument("inputs", nargs="+", metavar="FILE")
    option("--column", help="the ratios' column, by name or number, where it is not evident")
    parser.add_names()
    parser.add_out_dir()
    parser.add_figure_format()
    option("--cutoff", help="modes below this are read as methylated; calibrate finds one for a species")
    option("-B", "--bootstrap", help="add confidence intervals, and the stability of the number of modes")
    option("--classes", help="write each sequence's mode and class")
    option("--mode-counts", help="also count modes by Silverman's test and by Gaussian mixtures")
    option("-o", "--frac-outl", help="the largest share of values to drop as outliers")
    option("-d", "--min-dist", help="closer modes count as one")
    option("-m", "--mode-mass", help="lighter modes are folded into a neighbour")
    option("-b", "--band-width", help="the factor in Scott's bandwidth; larger is smoother")
    option("-r", "--bootstrap-reps", help="resamples")
    option("-c", "--conf-level", help="of the intervals")
    option("--seed", help="for the resamples")
    option("-f", "--no-warning-few-seqs", help="do not warn of samples with few values")
    for result, flags in FILE_FLAGS.items():
        default = TABLE_FILES.get(result) or f"{FIGURE_FILES[result]}.pdf"
        parser.add_argument(*flags, dest=f"{result}_file", metavar="FILE", help=f"(default: DIR/{default})")


def run(arguments: argparse.Namespace) -> None:
    options = options_from(arguments, KdeOptions)
    files = _split_off_names(arguments)
    names = names_from(arguments, files)
    given = {result: getattr(arguments, f"{result}_file") for result in FILE_FLAGS}
    paths = {result: Path(arguments.out_dir, name) for result, name in given.items() if name}
    if not options.bootstrap:
        paths.pop("bootstrap", None)
    require_writable(paths.values(), [*files, arguments.names_file], arguments.out_dir)

    from cpgkit.api.kde import kde

    result = kde(files, options, names=names, threads=arguments.threads, progress=progress)
    result.save(arguments.out_dir, figure_format=arguments.figure_format, paths=paths)
    print(result.answer)


def _split_off_names(arguments: argparse.Namespace) -> list[str]:
    """KDEanalysis.r takes the names first. They are told from files by not looking like any."""
    words: list[str] = arguments.inputs
    half = len(words) // 2
    first, second = words[:half], words[half:]
    if len(first) != len(second) or arguments.name or arguments.names_file:
        return words
    if first != second and any(
        w == "-" or has_data_extension(w) or (Path(w).exists() and not Path(w).is_dir()) for w in first
    ):
        return words
    arguments.name = first
    return second
