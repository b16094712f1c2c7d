"""Find the modes of observed/expected ratios, and call each sample's methylation type.

  cpgkit kde [OPTIONS] FILE...
  cpgkit kde [OPTIONS] NAME... FILE...     all the names, then as many files

A file is FASTA, cpgoe's output, a list of numbers, or a table with a header. The first, and cpgoe's output with a
header, carry evidence from codons, which makes a far safer call than ratios alone.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cpgkit.cli.arguments import Parser, names_from, options_from, progress
from cpgkit.cli.figures import plots_standing_by
from cpgkit.core import ledger
from cpgkit.io.text.names import has_data_extension
from cpgkit.io.text.outputs import require_writable
from cpgkit.oe.files import FIGURE_FILES, TABLE_FILES
from cpgkit.oe.options import KdeOptions

if TYPE_CHECKING:
    from cpgkit.api.result import Result

_FEW_FILES = 7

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
    option("-B", "--bootstrap", help="add confidence intervals, and the stability of the number of modes")
    option("--classes", help="write each gene's class, low or high")
    option("--cutoff", type=float, help="genes below this ratio are low, as calibrate finds it (default: fitted)")
    option("--id-column", help="the genes' names (default: the column that tells most apart)")
    option("--keep-copies", help="count each of several near-identical sequences")
    option("--mode-cutoff", help="modes below this ratio are read as depleted")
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


def run(arguments: argparse.Namespace) -> "Result":
    options = options_from(arguments, KdeOptions)
    files = _split_off_names(arguments)
    names = names_from(arguments, files)
    given = {result: getattr(arguments, f"{result}_file") for result in FILE_FLAGS}
    paths = {result: Path(arguments.out_dir, name) for result, name in given.items() if name}
    if not options.bootstrap:
        paths.pop("bootstrap", None)
    require_writable(paths.values(), [*files, arguments.names_file], arguments.out_dir)

    with plots_standing_by("density", "cleaning", threads=arguments.threads if len(files) <= _FEW_FILES else 1):
        from cpgkit.api.kde import kde

        result = kde(files, options, names=names, threads=arguments.threads, progress=progress)
        result.save(arguments.out_dir, figure_format=arguments.figure_format, paths=paths)
    return result


def _split_off_names(arguments: argparse.Namespace) -> list[str]:
    """KDEanalysis.r takes the names first. They are told from files by not looking like any."""
    words: list[str] = arguments.inputs
    half = len(words) // 2
    first, second = words[:half], words[half:]
    if len(first) != len(second) or arguments.name or arguments.names_file:
        return words
    if first != second and any(map(_looks_like_a_file, first)):
        return words
    for name, file in zip(first, second, strict=True):
        if name != file:
            ledger.assumed(file, f"{name!r} is no file, so it is taken for this sample's name")
    arguments.name = first
    return second


def _looks_like_a_file(word: str) -> bool:
    path = Path(word)
    in_a_folder = "/" in word and (word.startswith(("/", "./", "../")) or path.parent.is_dir())
    return word == "-" or has_data_extension(word) or in_a_folder or (path.exists() and not path.is_dir())
