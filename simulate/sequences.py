"""Transcripts whose CpG o/e ratios are known."""

import gzip
from collections.abc import Iterable
from pathlib import Path

import numpy as np

#: For each kind of species: the share of genes, and the mean and spread of their ratios.
SPECIES = {
    "mosaic": [(0.45, 0.45, 0.08), (0.55, 1.05, 0.1)],
    "methylated": [(1.0, 0.35, 0.07)],
    "unmethylated": [(1.0, 1.0, 0.06)],
}


def true_ratios(species: str, count: int, random: np.random.Generator) -> np.ndarray:
    shares, means, spreads = np.array(SPECIES[species]).T
    kinds = random.choice(len(shares), count, p=shares)
    return np.abs(random.normal(means[kinds], spreads[kinds]))


def bases_with_ratios(ratios: np.ndarray, random: np.random.Generator, pair: str = "CG") -> np.ndarray:
    """One base for each entry. All four are equally common, and ``pair`` occurs at the entry's o/e ratio.

    The bases are a Markov chain. What the first base loses towards the second goes towards a third, and the reverse
    from a fourth, which leaves the composition even.
    """
    first, second = ("ACGT".index(base) for base in pair)
    other_first, other_second = (first + 2) % 4, (second + 2) % 4
    # Many short chains advance together. Their joins are rare enough not to matter.
    run = 500
    strength = np.resize(ratios, (-(-len(ratios) // run), run)).T - 1
    codes = random.integers(0, 4, strength.shape, np.uint8)
    for place in range(1, run):
        pull = strength[place] * ((codes[place - 1] == first).astype(int) - (codes[place - 1] == other_first))
        moved = random.random(len(pull)) < np.abs(pull)
        source, target = np.where(pull < 0, second, other_second), np.where(pull < 0, other_second, second)
        codes[place] = np.where(moved & (codes[place] == source), target, codes[place])
    return np.frombuffer(b"ACGT", np.uint8)[codes.T.ravel()[: len(ratios)]]


def transcripts(species: str, count: int, seed: int, length: int = 900) -> dict[str, str]:
    random = np.random.default_rng(seed)
    lengths = random.integers(length // 2, length * 3 // 2, count)
    bases = bases_with_ratios(np.repeat(true_ratios(species, count, random), lengths), random)
    pieces = np.split(bases, np.cumsum(lengths)[:-1])
    return {f"gene{number}": piece.tobytes().decode() for number, piece in enumerate(pieces, 1)}


def fasta_text(sequences: Iterable[tuple[str, str]], width: int = 60) -> str:
    return "".join(
        f">{name}\n" + "".join(bases[start : start + width] + "\n" for start in range(0, len(bases), width))
        for name, bases in sequences
    )


def write_text(path: Path, text: str) -> Path:
    path.write_bytes(gzip.compress(text.encode(), mtime=0) if path.suffix == ".gz" else text.encode())
    return path


def ratio_table(species: str, count: int, seed: int) -> str:
    ratios = true_ratios(species, count, np.random.default_rng(seed))
    return "#name\tCpG_oe\n" + "".join(f"gene{number}\t{ratio:.6f}\n" for number, ratio in enumerate(ratios, 1))


def write_test_data(folder: Path) -> None:
    for seed, species in enumerate(SPECIES):
        write_text(folder / f"{species}.tsv", ratio_table(species, 1000, seed))
    # Ratios that can be worked out on paper: formula 2 gives 4, 0 and 2.
    known = {"all_cpg a description": "ACGT" * 60, "no_cpg": "AGCT" * 60, "half": "ACGTAGCT" * 30}
    skipped = {"short": "ACGT" * 10, "empty": "", "biomart": "Sequence unavailable"}
    write_text(folder / "known.fa", fasta_text((known | skipped).items()))
    write_text(folder / "protein.fa", fasta_text([("peptide", "MKVLEEFIQPLLSDGRW" * 15)]))
    write_text(folder / "negative.tsv", ratio_table("mosaic", 30, 9) + "gene31\t-0.5\n")
