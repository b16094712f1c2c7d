"""Large inputs for the benchmarks, written quickly and in bounded memory."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pyBigWig
from xopen import xopen

from simulate.genomes import Gene
from simulate.sequences import bases_with_ratios

_POOL_BASES = 4_000_000
_BLOCK_SITES = 2_000_000


def write_fasta(path: Path, lengths: np.ndarray, seed: int, *, width: int = 60, masked: bool = False) -> None:
    """Sequences ``seq1``, ``seq2``... cut at random from one pool of bases, with long, Ensembl-like headers."""
    random = np.random.default_rng(seed)
    pool = bases_with_ratios(np.repeat(random.uniform(0.2, 1.2, _POOL_BASES // 2000), 2000), random)
    if masked:
        pool |= np.repeat(random.choice(np.uint8([0, 0x20]), _POOL_BASES // 250), 250)
    lines = pool[: len(pool) // width * width].reshape(-1, width)
    wrapped = np.column_stack((lines, np.full(len(lines), 10, np.uint8))).tobytes()
    twice = wrapped * 2
    with xopen(path, "wb", compresslevel=1, threads=0) as stream:
        for number, (length, line) in enumerate(
            zip(lengths.tolist(), random.integers(0, len(lines), len(lengths)).tolist(), strict=True), 1
        ):
            stream.write(b">seq%d cdna gene:G%07d gene_biotype:protein_coding\n" % (number, number))
            start, size = line * (width + 1), length + (length - 1) // width
            for done in range(0, size, len(wrapped)):
                stream.write(twice[start : start + min(size - done, len(wrapped))])
            stream.write(b"\n")


def spread_genes(count: int, sequences: int, length: int, seed: int, exons: int = 8) -> list[Gene]:
    """Genes at even distances along ``seq1``, ``seq2``..., which each have ``length`` bases."""
    random = np.random.default_rng(seed)
    each = -(-count // sequences)
    edges = np.cumsum(random.integers(200, 400, (count, 2 * exons)), axis=1)
    edges += (np.arange(count) % each * (length // each))[:, None]
    return [
        Gene(
            f"gene{number}",
            f"seq{number // each + 1}",
            "+-"[number % 2],
            list(zip(row[::2], row[1::2], strict=True)),
            1,
        )
        for number, row in enumerate(edges.tolist())
    ]


def site_blocks(count: int, sequences: int, length: int, seed: int, level: float = 0.6) -> Iterator[pl.DataFrame]:
    """``chrom``, 1-based ``pos``, ``c`` and ``t``. Places and true levels do not depend on the seed, but reads do."""
    shared, own = np.random.default_rng(count), np.random.default_rng(seed)
    each = -(-count // sequences)
    spacing = length // each
    for first in range(0, count, _BLOCK_SITES):
        number = np.arange(first, min(first + _BLOCK_SITES, count))
        total = 1 + own.poisson(12, len(number))
        levels = shared.choice(shared.beta(level, 1 - level, 1000), len(number))
        methylated = own.binomial(total, levels)
        position = number % each * spacing + shared.integers(0, spacing, len(number)) + 1
        block = pl.DataFrame({"chrom": number // each + 1, "pos": position, "c": methylated, "t": total - methylated})
        yield block.with_columns(chrom=pl.format("seq{}", "chrom"))


def write_calls(
    path: Path, blocks: Iterator[pl.DataFrame], *, context: str | None = None, shuffled: bool = False
) -> None:
    """A Bismark coverage file or, with a context, a cytosine report."""
    percent = (100 * pl.col("c") / (pl.col("c") + pl.col("t"))).round(4).alias("percent")
    strand = pl.when(pl.col("pos") % 2 == 0).then(pl.lit("+")).otherwise(pl.lit("-")).alias("strand")
    coverage = ("chrom", "pos", pl.col("pos").alias("end"), percent, "c", "t")
    report = ("chrom", "pos", strand, "c", "t", pl.lit(context).alias("context"), pl.lit("CTT").alias("bases"))
    with xopen(path, "wb", compresslevel=1, threads=0) as stream:
        for block in blocks:
            rows = block.sample(fraction=1, shuffle=True, seed=1) if shuffled else block
            stream.write(
                rows.select(report if context else coverage).write_csv(separator="\t", include_header=False).encode()
            )


def write_levels(path: Path, blocks: Iterator[pl.DataFrame], sequences: int, length: int) -> None:
    """The same sites as a bigWig."""
    with pyBigWig.open(str(path), "w") as track:
        track.addHeader([(f"seq{number}", length + 1) for number in range(1, sequences + 1)], maxZooms=0)
        for block in blocks:
            level = pl.col("c") / (pl.col("c") + pl.col("t"))
            by_sequence = block.group_by("chrom", maintain_order=True).agg(pl.col("pos") - 1, level)
            for chrom, starts, levels in by_sequence.iter_rows():
                track.addEntries(chrom, starts, values=levels, span=1)


def write_bed6(path: Path, genes: Iterable[Gene]) -> None:
    path.write_text("".join(f"{g.chrom}\t{g.start}\t{g.end}\t{g.name}\t0\t{g.strand}\n" for g in genes))
