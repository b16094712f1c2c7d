"""``kde`` against a bootstrap in R. The honey bee's ratios come from the folder in CPGKIT_REFERENCE."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from benchmarks.timing import BASELINES, CPGKIT, Case, Result, cached, measure, reference_data, side_by_side
from simulate.coding import MOSAIC, coding_sequences
from simulate.sequences import SPECIES, fasta_text, ratio_table, write_text

_MANY = 100


def _species(folder: Path, count: int, values: int, seed: int) -> list[str]:
    names = [f"species{seed}_{number}.tsv" for number in range(count)]
    for number, name in enumerate(names):
        kind = list(SPECIES)[number % 3]
        cached(folder / name, lambda path: write_text(path, ratio_table(kind, values, seed + number)))  # noqa: B023
    return names


def targets(folder: Path) -> Iterator[Result]:
    bee = pl.read_csv(reference_data() / "ratios/Apis_mellifera.oe_and_wgbs.csv", columns=["gene", "CG_OE"])
    bee.write_csv(folder / "bee.tsv", separator="\t", include_header=False)
    baseline = f"Rscript '{BASELINES / 'kde_baseline.R'}'"
    ours, plain = side_by_side([f"{CPGKIT} kde -B bee.tsv --out-dir kde", f"{baseline} bee.tsv"], folder, 7)
    yield Result("kde -B, 22,438 honey bee ratios", ours, "kde_baseline.R", plain.seconds, "at least 15x")

    (large,) = _species(folder, 1, 300_000, 1000)
    for flag in (" -B", ""):
        commands = [f"{CPGKIT} kde{flag} {ratios} --out-dir kde" for ratios in ("bee.tsv", large)]
        small, ours = side_by_side(commands, folder, 7)
        yield Result(
            f"kde{flag}, 300,000 ratios", ours, "itself, on the bee", small.seconds, "at most 1.5 times as long"
        )

    names = _species(folder, _MANY, 20_000, 2000)
    ours = measure(f"{CPGKIT} kde -B {' '.join(names)} --out-dir kde", folder)
    peer = measure(f"tail -n +2 {names[0]} > headless.tsv; {baseline} headless.tsv", folder).seconds
    job = f"kde -B, {_MANY} species of 20,000 ratios"
    yield Result(job, ours, f"kde_baseline.R on one, times {_MANY}", _MANY * peer, "at least 40x")

    names = _species(folder, 600, 15_000, 4000)
    ours = measure(f"{CPGKIT} kde -B {' '.join(names)} --out-dir kde", folder, 1)
    yield Result("kde -B, 600 species of 15,000 ratios", ours, target="at most 44 s")

    _transcripts(folder, 1)
    ours = measure(f"{CPGKIT} kde coding.fa --out-dir kde", folder)
    yield Result("kde, 40 MB of transcripts", ours, target="at most 3 s")


def _transcripts(folder: Path, scale: float) -> None:
    def write(path: Path) -> None:
        kind = replace(MOSAIC, codons=(100, 700), untranslated=300)
        write_text(path, fasta_text(coding_sequences(kind, int(26_000 * scale), 52).items()))

    cached(folder / "coding.fa", write)


def _one(folder: Path, scale: float) -> None:
    cached(folder / "ratios.txt", lambda path: write_text(path, ratio_table("mosaic", int(50_000 * scale), 51)))


def _many(folder: Path, scale: float) -> None:
    (folder / "species").mkdir(exist_ok=True)
    _species(folder / "species", max(int(60 * scale), 2), 15_000, 3000)


CASES = [
    Case(
        "kde --classes, from FASTA",
        "40 MB of transcripts",
        _transcripts,
        "kde coding.fa --classes --out-dir out",
        "cpgkit.kde('coding.fa', cpgkit.KdeOptions(classes=True)).table('classes')",
    ),
    Case("kde", "50,000 ratios", _one, "kde ratios.txt --out-dir out", "cpgkit.kde('ratios.txt').methylation"),
    Case(
        "kde -B --classes",
        "50,000 ratios",
        _one,
        "kde ratios.txt -B --classes --out-dir out",
        "cpgkit.kde('ratios.txt', cpgkit.KdeOptions(bootstrap=True, classes=True)).table('classes')",
    ),
    Case(
        "kde -B, many species",
        "60 of 15,000 ratios",
        _many,
        "kde species/*.tsv -B --out-dir out",
        "import glob; cpgkit.kde(glob.glob('species/*.tsv'), cpgkit.KdeOptions(bootstrap=True)).methylation",
    ),
]
