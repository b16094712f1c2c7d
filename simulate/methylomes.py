"""Bisulfite counts on a simulated genome, written in each format of per-cytosine calls."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyBigWig

from simulate.genomes import Genome, example_genome
from simulate.sequences import write_text

METHYLATED_BELOW = 0.7  # genes with a lower CpG o/e are methylated
EXON_LEVEL, INTRON_LEVEL, BACKGROUND_LEVEL = 0.8, 0.6, 0.02


class Site(NamedTuple):
    chrom: str
    start: int  # 0-based
    strand: str
    around: str  # five bases of the forward strand
    methylated: int
    total: int

    @property
    def bases(self) -> str:
        return self.around[2:] if self.strand == "+" else self.around[2::-1].translate(str.maketrans("ACGT", "TGCA"))

    @property
    def context(self) -> str:
        return "CG" if self.bases[1] == "G" else "CHG" if self.bases[2] == "G" else "CHH"

    @property
    def percent(self) -> float:
        return 100 * self.methylated / max(self.total, 1)


def make_methylome(genome: Genome, seed: int, length: int, depth: float = 8) -> list[Site]:
    """Every cytosine of each chromosome's first ``length`` bases."""
    random = np.random.default_rng(seed)
    sites = []
    for chrom, sequence in genome.sequences.items():
        bases = sequence[:length].upper()
        levels = np.full(len(sequence), BACKGROUND_LEVEL)
        for gene in genome.genes:
            if gene.chrom == chrom and gene.ratio < METHYLATED_BELOW:
                levels[gene.start : gene.end] = INTRON_LEVEL
                for start, end in gene.exons:
                    levels[start:end] = EXON_LEVEL
        for start in range(2, len(bases) - 2):
            if bases[start] in "CG":
                site = Site(chrom, start, "+-"[bases[start] == "G"], bases[start - 2 : start + 3], 0, 0)
                total = int(random.poisson(depth))
                level = levels[start] if site.context == "CG" else BACKGROUND_LEVEL
                sites.append(site._replace(methylated=int(random.binomial(total, level)), total=total))
    return sites


def _bedmethyl(site: Site, name: str) -> list[object]:
    span = [site.start, site.start + 1]
    return [site.chrom, *span, name, site.total, site.strand, *span, "255,0,0", site.total, f"{site.percent:.2f}"]


def _counts(site: Site) -> list[int]:
    return [site.methylated, site.total - site.methylated]


def _atcgmap(site: Site) -> list[object]:
    methylated, unmethylated = _counts(site)
    forward, reverse = [0, unmethylated, methylated, 0, 0], [0, 0, 7, 0, 0]
    if site.strand == "-":
        forward, reverse = [0, 0, 0, 7, 0], [unmethylated, 0, 0, methylated, 0]
    place = [site.chrom, site.around[2], site.start + 1, site.context, site.bases[:2]]
    return [*place, *forward, *reverse, f"{site.percent / 100:.2f}"]


def _modbam2bed(site: Site) -> list[object]:
    """With three reads that have no call."""
    span, coverage = [site.start, site.start + 1], site.total + 3
    cells = [site.chrom, *span, "5mC", 1000 * site.total // coverage, site.strand, *span, "0,0,0", coverage]
    return [*cells, f"{site.percent:.2f}", *_counts(site)[::-1], 3]


def _dnmtools(site: Site) -> list[object]:
    context = {"CG": "CpG", "CHG": "CCG" if site.bases == "CCG" else "CXG", "CHH": "CHH"}[site.context]
    return [site.chrom, site.start, site.strand, context, f"{site.percent / 100:g}", site.total]


#: For each format: its header, whether it names contexts, and a site's cells.
FORMATS: dict[str, tuple[str, bool, Callable[[Site], list[object]]]] = {
    "bismark.cov": ("", False, lambda s: [s.chrom, s.start + 1, s.start + 1, f"{s.percent:g}", *_counts(s)]),
    "zero_based.cov": ("", False, lambda s: [s.chrom, s.start, s.start + 1, f"{s.percent:g}", *_counts(s)]),
    "methyldackel.bedGraph": (
        'track type="bedGraph" description="CpG methylation levels"\n',
        False,
        lambda s: [s.chrom, s.start, s.start + 1, int(s.percent), *_counts(s)],
    ),
    "CX_report.txt": ("", True, lambda s: [s.chrom, s.start + 1, s.strand, *_counts(s), s.context, s.bases]),
    "encode.bed": ("", False, lambda s: _bedmethyl(s, ".")),
    "modkit.bed": ("", False, lambda s: [*_bedmethyl(s, "m"), *_counts(s), 0, 0, 0, 0, 0]),
    "CGmap": (
        "",
        True,
        lambda s: [s.chrom, s.around[2], s.start + 1, s.context, s.bases[:2], f"{s.percent / 100:.2f}", *s[-2:]],
    ),
    "allc.tsv": ("", True, lambda s: [s.chrom, s.start + 1, s.strand, s.bases, *s[-2:], 1]),
    "methylKit.txt": (
        "chrBase\tchr\tbase\tstrand\tcoverage\tfreqC\tfreqT\n",
        False,
        lambda s: [
            *(f"{s.chrom}.{s.start + 1}", s.chrom, s.start + 1, "FR"[s.strand == "-"], s.total),
            *(f"{s.percent:6.2f}", f"{100 - s.percent:6.2f}"),
        ],
    ),
    "methratio.txt": (
        "chr\tpos\tstrand\tcontext\tratio\teff_CT_count\tC_count\tCT_count\trev_G_count\trev_GA_count\tCI_lower\tCI_upper\n",
        True,
        lambda s: [
            s.chrom,
            s.start + 1,
            s.strand,
            s.around,
            f"{s.percent / 100:.3f}",
            f"{s.total:.2f}",
            *s[-2:],
            0,
            0,
            0,
            1,
        ],
    ),
    "ATCGmap": ("", True, _atcgmap),
    "modbam2bed.bed": ("", False, _modbam2bed),
    "biscuit.bed": ("", False, lambda s: [s.chrom, s.start, s.start + 1, f"{s.percent / 100:.3f}", s.total]),
    "biscuit_contexts.bed": (
        "",
        True,
        lambda s: [
            *(s.chrom, s.start, s.start + 1, s.around[2], s.context, s.bases[:2], s.around),
            *(f"{s.percent / 100:.3f}", s.total),
        ],
    ),
    "dnmtools.counts": ("", True, _dnmtools),
    "dss.txt": ("chr\tpos\tN\tX\n", False, lambda s: [s.chrom, s.start + 1, s.total, s.methylated]),
    "methylit.txt": (
        "seqnames\tstart\tstrand\tmC\tuC\n",
        False,
        lambda s: [s.chrom, s.start + 1, s.strand, *_counts(s)],
    ),
    "methylKit_counts.txt": ("", False, lambda s: [s.chrom, s.start + 1, s.start + 1, s.strand, s.total, *_counts(s)]),
    "named.tsv": (
        "total\tcontext\tpos\tchrom\tmethylated\n",
        True,
        lambda s: [s.total, s.context, s.start + 1, s.chrom, s.methylated],
    ),
    "fractions.bedGraph": ("", False, lambda s: [s.chrom, s.start, s.start + 1, f"{s.percent / 100:.8f}"]),
    "percent.bedGraph": ("", False, lambda s: [s.chrom, s.start, s.start + 1, f"{s.percent:.6f}"]),
}


def calls_text(sites: list[Site], form: str) -> str:
    """Formats that name no contexts get the CG sites alone. Only the cytosine report lists sites without reads."""
    header, has_contexts, cells = FORMATS[form]
    listed = (s for s in sites if (has_contexts or s.context == "CG") and (s.total or form == "CX_report.txt"))
    return header + "".join("\t".join(map(str, cells(site))) + "\n" for site in listed)


#: The same for formats whose rows are whole CpGs.
MERGED_FORMATS: dict[str, tuple[str, Callable[[Site], list[object]]]] = {
    "merged.bedGraph": ("", lambda s: [s.chrom, s.start, s.start + 2, int(s.percent), *_counts(s)]),
    "merged.modkit.bed": ("", lambda s: [*_bedmethyl(s._replace(strand="."), "m"), *_counts(s), 0, 0, 0, 0, 0]),
    "merged.biscuit.bed": ("", lambda s: [s.chrom, s.start, s.start + 2, f"{s.percent / 100:.3f}", s.total, "C:.:0"]),
    "pacbio.bed": (
        "",
        lambda s: [s.chrom, s.start, s.start + 1, 50, "Total", s.total, *_counts(s), f"{s.percent:.1f}"],
    ),
    "nanopolish.tsv": (
        "chromosome\tstart\tend\tnum_motifs_in_group\tcalled_sites\tcalled_sites_methylated\tmethylated_frequency"
        "\tgroup_sequence\n",
        lambda s: [s.chrom, s.start, s.start, 1, s.total, s.methylated, f"{s.percent / 100:.3f}", "split-group"],
    ),
}


def merged_cpgs(sites: list[Site]) -> list[Site]:
    """Each CpG that has reads, at its first cytosine."""
    merged: dict[tuple[str, int], Site] = {}
    for site in sites:
        if site.context == "CG" and site.total:
            start = site.start - (site.strand == "-")
            so_far = merged.get((site.chrom, start), Site(site.chrom, start, "+", "NNCGN", 0, 0))
            merged[site.chrom, start] = so_far._replace(
                methylated=so_far.methylated + site.methylated, total=so_far.total + site.total
            )
    return list(merged.values())


def merged_text(sites: list[Site], form: str) -> str:
    header, cells = MERGED_FORMATS[form]
    return header + "".join("\t".join(map(str, cells(site))) + "\n" for site in merged_cpgs(sites))


def write_bigwig(path: Path, sites: list[Site]) -> Path:
    listed = sorted(site for site in sites if site.context == "CG" and site.total)
    rows = [(site.chrom, site.start, site.start + 1, site.percent / 100) for site in listed]
    chroms, starts, ends, levels = map(list, zip(*rows, strict=True))
    with pyBigWig.open(str(path), "w") as track:
        track.addHeader(list(dict(zip(chroms, ends, strict=True)).items()))
        track.addEntries(chroms, starts, ends=ends, values=levels)
    return path


def write_test_data(folder: Path) -> None:
    genome = example_genome()
    write_text(folder / "calls.cov.gz", calls_text(make_methylome(genome, 21, 80_000), "bismark.cov"))
    first = replace(genome, sequences={"chr1": genome.sequences["chr1"]})
    write_text(
        folder / "calls_chr1.cov.gz", calls_text(make_methylome(first, 24, len(first.sequences["chr1"])), "bismark.cov")
    )
    few = make_methylome(genome, 22, 8_000)
    write_text(folder / "calls.CX_report.txt.gz", calls_text(few, "CX_report.txt"))
    # Beside each 5mC row, a 5hmC row that claims the reads which are not 5mC.
    rest = [site._replace(methylated=site.total - site.methylated) for site in few]
    hydroxy = calls_text(rest, "modkit.bed").replace("\tm\t", "\th\t")
    rows = zip(hydroxy.splitlines(True), calls_text(few, "modkit.bed").splitlines(True), strict=True)
    write_text(folder / "calls.modkit.bed.gz", "".join(row for pair in rows for row in pair))

    random = np.random.default_rng(23)
    levels = [random.beta(8, 4) if gene.ratio < METHYLATED_BELOW else random.beta(1, 40) for gene in genome.genes]
    pairs = [(gene.name, f"{gene.ratio:.5f}", f"{level:.5f}") for gene, level in zip(genome.genes, levels, strict=True)]
    write_text(
        folder / "gene_ratios.tsv", "#name\tCpG_oe\n" + "".join(f"{name}\t{ratio}\n" for name, ratio, _ in pairs)
    )
    write_text(folder / "gene_levels.tsv", "gene\tlevel\n" + "".join(f"{name}\t{level}\n" for name, _, level in pairs))
    write_text(folder / "gene_table.tsv", "gene\tratio\tlevel\n" + "".join("\t".join(row) + "\n" for row in pairs))
