"""A genome with spliced genes of known CpG o/e, and soft-masked repeats that have lost CpA."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simulate.sequences import bases_with_ratios, fasta_text, true_ratios, write_text

REPEAT_CPA_RATIO = 0.47
UTR_LENGTH = 120


@dataclass
class Gene:
    name: str
    chrom: str
    strand: str
    exons: list[tuple[int, int]]  # 0-based, half-open, left to right
    ratio: float

    @property
    def start(self) -> int:
        return self.exons[0][0]

    @property
    def end(self) -> int:
        return self.exons[-1][1]

    def isoforms(self) -> dict[str, list[tuple[int, int]]]:
        """Genes of four exons also have a shorter isoform, which skips one."""
        shorter = {f"{self.name}.2": self.exons[:1] + self.exons[2:]} if len(self.exons) == 4 else {}
        return {f"{self.name}.1": self.exons, **shorter}

    def coding(self, exons: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [(max(start, self.start + UTR_LENGTH), min(end, self.end - UTR_LENGTH)) for start, end in exons]


@dataclass
class Genome:
    sequences: dict[str, str]
    genes: list[Gene]
    repeats: list[tuple[str, int, int]]


def make_genome(genes: int, seed: int, species: str = "mosaic", chromosomes: int = 4, spacer: int = 150) -> Genome:
    random = np.random.default_rng(seed)
    genome = Genome({}, [], [])
    for chrom in (f"chr{number}" for number in range(1, chromosomes + 1)):
        here, repeats, position = [], [], spacer
        for ratio in true_ratios(species, genes // chromosomes, random):
            exons = []
            for _ in range(random.integers(3, 5)):
                exons.append((position, position + int(random.integers(240, 360))))
                position = exons[-1][1] + int(random.integers(110, 200))
            here.append(Gene(f"gene{len(genome.genes) + len(here) + 1}", chrom, "+-"[random.integers(2)], exons, ratio))
            repeats.append((position, position + int(random.integers(400, 600))))
            position = repeats[-1][1] + spacer
        ratios = np.ones(position)
        for gene in here:
            ratios[gene.start : gene.end] = gene.ratio
        bases = bases_with_ratios(ratios, random)
        masked = np.concatenate([np.arange(*repeat) for repeat in repeats])
        bases[masked] = bases_with_ratios(np.full(len(masked), REPEAT_CPA_RATIO), random, "CA") | 0x20
        genome.sequences[chrom] = bases.tobytes().decode()
        genome.genes += here
        genome.repeats += [(chrom, *repeat) for repeat in repeats]
    return genome


def gff3_text(genes: list[Gene]) -> str:
    lines = ["##gff-version 3\n"]
    for gene in genes:
        rows = [("gene", gene.start, gene.end, f"ID={gene.name}")]
        for name, exons in gene.isoforms().items():
            rows.append(("mRNA", gene.start, gene.end, f"ID={name};Parent={gene.name}"))
            rows += [("exon", *exon, f"Parent={name}") for exon in exons]
            rows += [("CDS", *part, f"ID={name}.cds;Parent={name}") for part in gene.coding(exons)]
        lines += [_line(gene, *row) for row in rows]
    return "".join(lines)


def gtf_text(genes: list[Gene]) -> str:
    return "".join(
        _line(gene, kind, *part, f'gene_id "{gene.name}"; transcript_id "{name}";')
        for gene in genes
        for name, exons in gene.isoforms().items()
        for kind, parts in (("exon", exons), ("CDS", gene.coding(exons)))
        for part in parts
    )


def bed12_text(genes: list[Gene]) -> str:
    return "".join(
        f"{gene.chrom}\t{gene.start}\t{gene.end}\t{name}\t0\t{gene.strand}\t{gene.start + UTR_LENGTH}\t"
        f"{gene.end - UTR_LENGTH}\t0\t{len(exons)}\t{''.join(f'{end - start},' for start, end in exons)}\t"
        f"{''.join(f'{start - gene.start},' for start, _ in exons)}\n"
        for gene in genes
        for name, exons in gene.isoforms().items()
    )


def _line(gene: Gene, kind: str, start: int, end: int, attributes: str) -> str:
    return f"{gene.chrom}\tsimulated\t{kind}\t{start + 1}\t{end}\t.\t{gene.strand}\t.\t{attributes}\n"


def example_genome() -> Genome:
    return make_genome(600, seed=11)


def write_test_data(folder: Path) -> None:
    genome = example_genome()
    write_text(folder / "genome.fa.gz", fasta_text(genome.sequences.items()))
    write_text(folder / "genome.gff3.gz", gff3_text(genome.genes))
    write_text(folder / "genome.bed", bed12_text(genome.genes))
    write_text(
        folder / "genome_repeats.bed", "".join(f"{chrom}\t{start}\t{end}\n" for chrom, start, end in genome.repeats)
    )
    write_text(folder / "other_assembly.gtf", gtf_text(genome.genes[:3]).replace("chr1\t", "1\t"))
