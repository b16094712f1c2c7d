"""Try to break kde's call, for the table in docs/methods/ratios.rst: ``python -m benchmarks.call_accuracy``.

A call is right if it agrees on whether genes are methylated. The real species come from the folder in CPGKIT_REFERENCE.
"""

import gzip
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np

import cpgkit
from benchmarks.timing import reference_data
from cpgkit.io.text.streams import InMemory
from simulate.coding import MOSAIC, UNMETHYLATED, coding_sequences, misread, noncoding
from simulate.sequences import fasta_text

RUNS, GENES = 10, 1500
WITHOUT_METHYLATION = ("Drosophila", "Plasmodium", "Saccharomyces", "Schizosaccharomyces", "Tetrahymena", "Yarrowia")
Change = Callable[[list[str], np.random.Generator], list[str]]

SIMULATED = {
    "Even composition": {},
    "GC3 from 20% to 80% between genes": {"gc_spread": 0.7},
    "GC3 of 85%, varying": {"gc": 0.85, "gc_spread": 0.7},
    "GC3 of 15%, varying": {"gc": 0.15, "gc_spread": 0.5},
    "Codon usage varies between genes": {"usage": 0.7},
    "Both vary, GC3 of 70%, with untranslated ends": {"gc": 0.7, "gc_spread": 0.7, "usage": 0.7, "untranslated": 400},
}


def _isoforms(genes: list[str], random: np.random.Generator) -> list[str]:
    """A tenth of the genes get 20 more, each without a stretch of 30 codons."""
    cuts = [(gene, cut) for gene in genes[::10] for cut in random.integers(len(gene), size=20)]
    return genes + [gene[:cut] + gene[cut + 90 :] for gene, cut in cuts]


def _ests(genes: list[str], random: np.random.Generator) -> list[str]:
    """A few genes give most of the reads."""
    shares = 1 / np.arange(1, len(genes) + 1)
    picks = random.permutation(len(genes))[random.choice(len(genes), 5000, p=shares / shares.sum())]
    return [misread(genes[pick], 700, 0.01, random) for pick in picks]


CHANGES: dict[str, Change] = {
    "As they are": lambda genes, _: genes,
    "Only 300 sequences": lambda genes, random: [genes[pick] for pick in random.permutation(len(genes))[:300]],
    "20 isoforms for a tenth of the genes": _isoforms,
    "5,000 redundant ESTs of 700 bases, 1% errors": _ests,
    "Contigs of 500 bases": lambda genes, random: [misread(gene, 500, 0, random) for gene in genes],
    "Contigs of 300 bases": lambda genes, random: [misread(gene, 300, 0, random) for gene in genes],
    "500 untranslated bases at each end": lambda genes, random: [
        noncoding(500, 0.45, random) + gene + noncoding(500, 0.4, random) for gene in genes
    ],
    "As many non-coding sequences, 40% to 70% GC": lambda genes, random: (
        genes + [noncoding(1500, random.uniform(0.4, 0.7), random) for _ in genes]
    ),
}


def call_of(sequences: Iterable[str]) -> str:
    text = fasta_text((f"s{number}", bases) for number, bases in enumerate(sequences)).encode()
    options = cpgkit.KdeOptions(no_warning_few_seqs=True)
    return cpgkit.kde({"x": InMemory("x", lambda: [text])}, options, threads=1).analyses[0].call.call


def tally(calls: Iterable[str], *right: str) -> str:
    kinds = Counter("right" if call in right else call if call == "inconclusive" else "wrong" for call in calls)
    return f"{kinds['right']} / {kinds['inconclusive']} / {kinds['wrong']}"


def real_species() -> tuple[list[list[str]], list[list[str]]]:
    """Up to 2,000 sequences of each species without methylated genes, and of each with them."""
    without, methylated = [], []
    for path in sorted([*reference_data().glob("species/*.fa.gz"), *reference_data().glob("fasta/*.fa.gz")]):
        records = gzip.decompress(path.read_bytes()).decode().split("\n>")[:2000]
        genes = ["".join(record.splitlines()[1:]).upper() for record in records]
        (without if path.name.startswith(WITHOUT_METHYLATION) else methylated).append([gene for gene in genes if gene])
    return without, methylated


def rows() -> Iterator[tuple[str, str, str]]:
    def row(title: str, without: Iterable[Iterable[str]], methylated: Iterable[Iterable[str]]) -> tuple[str, str, str]:
        return (
            title,
            tally(map(call_of, without), "unmethylated"),
            tally(map(call_of, methylated), "mosaic", "methylated"),
        )

    for title, settings in SIMULATED.items():
        kinds = replace(UNMETHYLATED, **settings), replace(MOSAIC, **settings)
        yield row(title, *([coding_sequences(kind, GENES, seed).values() for seed in range(RUNS)] for kind in kinds))
    species, random = real_species(), np.random.default_rng(1)
    for title, change in CHANGES.items():
        yield row(title, *([change(genes, random) for genes in group] for group in species))
    without, methylated = species
    yield row("Two species of one kind", *((a + b for a, b in combinations(group, 2)) for group in species))
    yield row(
        "With a tenth from a species of the other kind",
        (a + b[: len(a) // 10] for a, b in product(without, methylated)),
        (b + a[: len(b) // 10] for a, b in product(without, methylated)),
    )


if __name__ == "__main__":
    print("Sequences\tUnmethylated: right / inconclusive / wrong\tMethylated")
    for cells in rows():
        print(*cells, sep="\t", flush=True)
