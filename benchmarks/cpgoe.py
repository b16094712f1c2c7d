"""``cpgoe`` against seqtk on transcripts, and against gffread with seqtk on a genome."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import CPGKIT, Case, Result, cached, measure
from simulate.genomes import gff3_text
from simulate.large import spread_genes, write_fasta
from simulate.sequences import write_text


def transcript_lengths(total: float, mean: int, seed: int) -> np.ndarray:
    return 1 + np.random.default_rng(seed).gamma(2, mean / 2, int(total / mean)).astype(int)


def targets(folder: Path) -> Iterator[Result]:
    cached(folder / "transcripts.fa", lambda path: write_fasta(path, transcript_lengths(380e6, 1500, 1), 1))
    ours = measure(f"{CPGKIT} cpgoe -f transcripts.fa -o ratios.tsv", folder)
    peer = measure("seqtk comp transcripts.fa > composition.tsv", folder)
    yield Result("cpgoe, 400 MB of transcripts", ours, "seqtk comp", peer.seconds, "at least 3x, under 250 MB")
    ours = measure(f"{CPGKIT} cpgoe -f transcripts.fa -h -o ratios.tsv", folder)
    yield Result("cpgoe -h, the same with codon evidence", ours, "seqtk comp", peer.seconds, "at least 1x")

    cached(folder / "one_line.fa", lambda path: write_fasta(path, np.array([10**9]), 2, width=3_000_000))
    yield Result(
        "cpgoe, one sequence of 1 GB", measure(f"{CPGKIT} cpgoe -f one_line.fa", folder), target="under 250 MB"
    )

    cached(folder / "genome.fa", lambda path: write_fasta(path, np.full(10, 10**8), 3))
    cached(folder / "genome.gff3", lambda path: write_text(path, gff3_text(spread_genes(20_000, 10, 10**8, 3))))
    unindexed = "rm -f genome.fa.fai; "
    ours = measure(f"{unindexed}{CPGKIT} cpgoe -f genome.fa --annotation genome.gff3 --feature cds -o cds.tsv", folder)
    peer = measure(f"{unindexed}gffread -g genome.fa -x cds.fa genome.gff3 && seqtk comp cds.fa > cds.comp", folder)
    job = "cpgoe, CDS of 20,000 genes in 1 GB"
    yield Result(job, ours, "gffread, then seqtk comp", peer.seconds, "at least 2x, under 1 GB")


def _sequences(name: str, total: float, mean: int, width: int = 70):
    def prepare(folder: Path, scale: float) -> None:
        cached(
            folder / name, lambda path: write_fasta(path, transcript_lengths(total * scale, mean, 41), 41, width=width)
        )

    return prepare


def _genome(name: str, sequences: int, bases: float, genes: int):
    def prepare(folder: Path, scale: float) -> None:
        count = max(int(sequences * scale), 1) if sequences > 1 else 1
        length = int(bases * scale / count)
        cached(folder / f"{name}.fa", lambda path: write_fasta(path, np.full(count, length), 42, width=80, masked=True))
        spread = spread_genes(int(genes * scale), count, length, 42, exons=4)
        cached(folder / f"{name}.gff3", lambda path: write_text(path, gff3_text(spread)))

    return prepare


def _case(job: str, size: str, prepare, fasta: str, flags: str = "", options: str = "", annotation: str = "") -> Case:
    command = f"cpgoe -f {fasta} -h -o ratios.tsv {flags}" + (f" --annotation {annotation}" if annotation else "")
    api = f"cpgkit.cpgoe({fasta!r}, cpgkit.CpgoeOptions({options}), annotation={annotation or None!r})"
    return Case(job, size, prepare, command, api)


_GZIPPED = _sequences("cdna.fa.gz", 60e6, 2000)
_CHROMOSOME = _genome("chromosome", 1, 100e6, 7000)

CASES = [
    _case("cpgoe, gzip", "60 Mb of transcripts", _GZIPPED, "cdna.fa.gz"),
    _case("cpgoe, short sequences", "500,000 of 250 bases", _sequences("ests.fa", 125e6, 250, 5000), "ests.fa"),
    _case(
        "cpgoe, four contexts and --shuffle",
        "60 Mb of transcripts",
        _GZIPPED,
        "cdna.fa.gz",
        "-c CpG,CpA,CpC,CpT --shuffle",
        "('CpG', 'CpA', 'CpC', 'CpT'), shuffle=True",
    ),
    _case(
        "cpgoe --feature cds, one chromosome",
        "100 Mb, 120,000 GFF3 lines",
        _CHROMOSOME,
        "chromosome.fa",
        "--feature cds",
        "feature='cds'",
        "chromosome.gff3",
    ),
    _case(
        "cpgoe --feature intron, scaffolds",
        "10,000 scaffolds and genes",
        _genome("scaffolds", 10_000, 60e6, 10_000),
        "scaffolds.fa",
        "--feature intron",
        "feature='intron'",
        "scaffolds.gff3",
    ),
    _case("cpgoe --repeats", "100 Mb, half masked", _CHROMOSOME, "chromosome.fa", "--repeats", "repeats=True"),
    _case(
        "cpgoe --window",
        "100 Mb, 1 kb every 500",
        _CHROMOSOME,
        "chromosome.fa",
        "--window 1000 --step 500",
        "window=1000, step=500",
    ),
]
