"""Protein-coding sequences whose GC content, codon usage and loss of CpG vary between genes as asked."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simulate.sequences import SPECIES, fasta_text, write_text

_A, _C, _G, _T = range(4)
_CODONS = np.array(np.unravel_index(np.arange(64), (4, 4, 4))).T
_STOPS = [48, 50, 56]  # TAA, TAG and TGA
#: How far each position of a codon follows the gene's GC content at the third.
_FOLLOWS_GC = (0.35, 0.25, 1.0)


@dataclass(frozen=True)
class Transcriptome:
    """``groups`` has the share of genes, and the mean and spread of the CpG o/e that methylation leaves them."""

    groups: tuple[tuple[float, float, float], ...] = ((1.0, 1.0, 0.0),)
    gc: float = 0.5  # at third positions
    gc_spread: float = 0.0  # between genes, in log odds
    usage: float = 0.0  # the spread of the log preferences for codons, which each gene follows to its own degree
    codons: tuple[int, int] = (150, 450)
    untranslated: int = 0  # the most bases at each end
    either_strand: bool = False


MOSAIC = Transcriptome(tuple(SPECIES["mosaic"]))
METHYLATED = Transcriptome(((1.0, 0.35, 0.16),))
UNMETHYLATED = Transcriptome()


def coding_sequences(kind: Transcriptome, count: int, seed: int) -> dict[str, str]:
    random = np.random.default_rng(seed)
    shares, means, spreads = np.array(kind.groups).T
    groups = random.choice(len(shares), count, p=shares)
    ratios = np.maximum(random.normal(means[groups], spreads[groups]), 0.05)
    gc = 1 / (1 + (1 / kind.gc - 1) * np.exp(random.normal(0, kind.gc_spread, count)))
    preferences = random.normal(0, kind.usage, 64)
    sequences = {}
    for gene in range(count):
        weights = np.exp(preferences * random.uniform(0, 2))
        for position, follows in enumerate(_FOLLOWS_GC):
            weights *= _composition(0.5 + follows * (gc[gene] - 0.5))[_CODONS[:, position]]
        weights[_STOPS] = 0
        codons = _CODONS[random.choice(64, random.integers(*kind.codons), p=weights / weights.sum())]
        body = _with_ratio(codons.ravel(), ratios[gene], random)
        left, right = (noncoding(random.integers(kind.untranslated + 1), 0.45, random) for _ in range(2))
        bases = f"{left}ATG{_text(body)}TAA{right}"
        sequences[f"gene{gene + 1}"] = reverse_complement(bases) if kind.either_strand and gene % 2 else bases
    return sequences


def noncoding(length: int, gc: float, random: np.random.Generator) -> str:
    return _text(random.choice(4, length, p=_composition(gc)))


def reverse_complement(bases: str) -> str:
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def misread(bases: str, length: int, errors: float, random: np.random.Generator) -> str:
    """A stretch of a transcript as an EST gives it: from either strand, and with this share of wrong bases."""
    start = random.integers(max(len(bases) - length, 0) + 1)
    letters = list(bases[start : start + length])
    for place in np.flatnonzero(random.random(len(letters)) < errors):
        letters[place] = random.choice([base for base in "ACGT" if base != letters[place]])
    return reverse_complement("".join(letters)) if random.random() < 0.5 else "".join(letters)


def _composition(gc: float) -> np.ndarray:
    return np.array([1 - gc, gc, gc, 1 - gc]) / 2


def _text(bases: np.ndarray) -> str:
    return np.frombuffer(b"ACGT", np.uint8)[bases].tobytes().decode()


def _with_ratio(bases: np.ndarray, ratio: float, random: np.random.Generator) -> np.ndarray:
    """CpGs mutate in ways that make no stop codon. For a ratio above 1, third positions gain them instead."""
    before_g = np.flatnonzero(bases[1:] == _G)
    lost = (1 - ratio) / (1 - ratio / 4)  # more than 1 - ratio, since C and G become rarer too
    hit = before_g[random.random(len(before_g)) < (lost if ratio < 1 else -3 * lost)]
    if ratio >= 1:
        bases[hit[(hit % 3 == 2) & (bases[hit] == _T)]] = _C
        return bases
    hit = hit[bases[hit] == _C]
    bases[hit[hit % 3 == 0]] = _A
    bases[hit[hit % 3 == 1] + 1] = _A
    bases[hit[hit % 3 == 2]] = _T
    return bases


def write_test_data(folder: Path) -> None:
    species = {"mosaic": (MOSAIC, 1500), "methylated": (METHYLATED, 600), "unmethylated": (UNMETHYLATED, 600)}
    for seed, (name, (kind, count)) in enumerate(species.items()):
        write_text(folder / f"{name}.fa.gz", fasta_text(coding_sequences(kind, count, seed).items()))
