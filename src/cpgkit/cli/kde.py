"""Find the modes of observed/expected ratios, and call each sample's methylation type.

  cpgkit kde [OPTIONS] FILE...
  cpgkit kde [OPTIONS] NAME... FILE...     all the names, then as many files

A file is cpgoe's output, a list of numbers, or a table with a header.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Final

from cpgkit.cli.arguments import Parser, names_from, options_from, progress
from cpgkit.io.text.names import has_data_extension
from cpgkit.io.text.outputs import Outputs, figure_format_of
from cpgkit.oe.options import KdeOptions

#: For each result: its flags, if it has any, and its file's default name.
FILES = {
    "cleaning": (["-H", "--outlier-hist-file"], "outliers_hist"),
    "density": (["-k", "--kde-file"], "KDE"),
    "overview": (["--overview-file"], "overview"),
    "cutoffs": (["-C", "--cutoff-file"], "outliers_cutoff.csv"),
    "statistics": (["-p", "--peak-file"], "modes_basic_stats.csv"),
    "bootstrap": (["-s", "--bootstrap-file"], "modes_bootstrap.csv"),
    "summary": (["-u", "--summary-file"], "summary.csv"),
    "valleys": (["-v", "--valley-file"], "valleys.csv"),
    "modes": (["--modes-file"], "modes.tsv"),
    "methylation": (["--methylation-file"], "methylation.tsv"),
    "classes": ([], "classes.tsv"),
    "mode_counts": ([], "mode_counts.tsv"),
    "mixtures": ([], "mixtures.tsv"),
}
FIGURES: Final = ("cleaning", "density", "overview")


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
    for result, (flags, default) in FILES.items():
        if flags:
            shown = f"{default}.pdf or .png" if result in FIGURES else default
            parser.add_argument(*flags, dest=f"{result}_file", metavar="FILE", help=f"(default: DIR/{shown})")


def run(arguments: argparse.Namespace) -> None:
    options = options_from(arguments, KdeOptions)
    files = _split_off_names(arguments)
    names = names_from(arguments, files)
    paths = _output_paths(arguments, options)

    with Outputs(paths.values(), [*files, arguments.names_file]) as outputs:
        from cpgkit.api.kde import kde
        from cpgkit.io.text.writer import write_blocks

        result = kde(files, options, names=names, threads=arguments.threads, progress=progress)
        if len(result.samples) == 1 and not arguments.overview_file:
            outputs.withdraw(paths.pop("overview"))
        for figure in FIGURES:
            if path := paths.pop(figure, None):
                figure_format = figure_format_of(path, arguments.figure_format)
                result.figure(figure, progress).draw(outputs[path], figure_format)
        for table, path in paths.items():
            write_blocks(result.table_blocks(table), outputs[path])
    for analysis in result.analyses:
        print(f"{analysis.name}: {analysis.call.call or 'no call'} ({analysis.call.reason})")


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


def _output_paths(arguments: argparse.Namespace, options: KdeOptions) -> dict[str, Path]:
    wanted = {"bootstrap": options.bootstrap, "classes": options.classes}
    wanted |= dict.fromkeys(("mode_counts", "mixtures"), options.mode_counts)
    paths = {}
    for result, (_, default) in FILES.items():
        if wanted.get(result, True):
            name = f"{default}.{arguments.figure_format}" if result in FIGURES else default
            paths[result] = Path(arguments.out_dir, getattr(arguments, f"{result}_file", None) or name)
    return paths
