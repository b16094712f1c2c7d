"""A small plant-like genome with known levels, in which methylated genes have lost most CpGs at their ends."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from simulate.sequences import write_text

CONTROL, CONTROL_LENGTH = "lambda", 3000
BACKGROUND = 0.02
#: Cytosines per base, and a transposon's level, in each context.
_CONTEXTS = {"CG": (0.04, 0.85), "CHG": (0.012, 0.5), "CHH": (0.025, 0.15)}
_TRINUCLEOTIDES = {"CG": "CGA", "CHG": "CAG", "CHH": "CTT"}


@dataclass(frozen=True)
class Plant:
    regions: pl.DataFrame  # chrom, start, end, name, strand, type, class, and a gene's true CG level
    sites: pl.DataFrame  # chrom, 1-based pos, strand, context, and the true level


def make_plant(genes: int, seed: int, contexts: tuple[str, ...] = tuple(_CONTEXTS), chromosomes: int = 2) -> Plant:
    """A transposon follows every third gene. A gene has one CG level from end to end."""
    random = np.random.default_rng(seed)
    count = genes * 4 // 3
    is_gene = np.arange(count) % 4 != 3
    methylated = is_gene & (random.random(count) < 0.5)
    lengths, gaps = random.integers(800, 2400, count), random.integers(400, 2400, count)
    ends = np.cumsum(lengths + gaps)
    starts = ends - lengths
    true = np.where(methylated, random.beta(12, 3, count), random.beta(1, 30, count))
    # The regions lie on one line, which is then cut into chromosomes at the ends of some.
    chromosome = np.arange(count) * chromosomes // count
    origins = np.append(0, ends[np.flatnonzero(np.diff(chromosome))] + 200)

    places = np.flatnonzero(random.random(ends[-1] + 200) < sum(_CONTEXTS[context][0] for context in contexts))
    densities = np.array([_CONTEXTS[context][0] for context in contexts])
    context = random.choice(contexts, len(places), p=densities / densities.sum())
    owner = np.minimum(np.searchsorted(ends, places, "right"), count - 1)
    along = (places - starts[owner]) / lengths[owner]
    inside = (along >= 0) & (along < 1)
    genic_cg = inside & is_gene[owner] & (context == "CG")
    level = np.where(genic_cg, true[owner], BACKGROUND)
    for name in contexts:
        level[inside & ~is_gene[owner] & (context == name)] = _CONTEXTS[name][1]
    survival = np.where(genic_cg & methylated[owner], np.where(np.abs(along - 0.5) > 0.3, 0.1, 0.7), 1)
    on = np.searchsorted(origins, places, "right") - 1
    sites = pl.DataFrame({"chrom": on + 1, "pos": places - origins[on] + 1, "context": context, "level": level})
    sites = sites.filter(random.random(len(places)) < survival).with_columns(chrom=pl.format("chr{}", "chrom"))
    spiked = np.arange(10, CONTROL_LENGTH, 10)
    control = pl.DataFrame(
        {"chrom": CONTROL, "pos": spiked, "context": random.choice(contexts, len(spiked)), "level": 0.0}
    )
    sites = pl.concat([sites, control])
    regions = pl.DataFrame(
        {
            "chrom": [f"chr{number + 1}" for number in chromosome],
            "start": starts - origins[chromosome],
            "end": ends - origins[chromosome],
            "name": [f"{'gene' if gene else 'te'}{number + 1}" for number, gene in enumerate(is_gene)],
            "strand": random.choice(["+", "-"], count),
            "type": np.where(is_gene, "gene", "transposable_element"),
            "class": np.where(is_gene, np.where(methylated, "low", "high"), "transposon"),
            "level": true,
        }
    )
    return Plant(regions, sites.with_columns(strand=random.choice(["+", "-"], sites.height)))


def report_text(plant: Plant, seed: int, depth: float = 10, cg_kept: float = 1, unconverted: float = 0.004) -> str:
    """A Bismark cytosine report of one sample, which has ``cg_kept`` of the CG methylation."""
    random, sites = np.random.default_rng(seed), plant.sites
    level = sites["level"].to_numpy() * np.where(sites["context"] == "CG", cg_kept, 1)
    reads = random.poisson(depth, sites.height)
    methylated = random.binomial(reads, level + (1 - level) * unconverted)
    counts = pl.Series("methylated", methylated), pl.Series("unmethylated", reads - methylated)
    bases = pl.col("context").replace_strict(_TRINUCLEOTIDES).alias("bases")
    rows = sites.select("chrom", "pos", "strand", *counts, "context", bases)
    return rows.write_csv(separator="\t", include_header=False)


def annotation_text(plant: Plant) -> str:
    """GFF3, in which each gene has two exons."""
    lines = ["##gff-version 3"]
    for chrom, start, end, name, strand, kind, *_ in plant.regions.iter_rows():
        parts = [(kind, start, end, f"ID={name}")]
        if kind == "gene":
            middle, parent = (start + end) // 2, f"Parent={name}.1"
            parts.append(("mRNA", start, end, f"ID={name}.1;Parent={name}"))
            parts += [("exon", start, middle - 100, parent), ("exon", middle + 100, end, parent)]
        lines += [f"{chrom}\t.\t{part}\t{low + 1}\t{high}\t.\t{strand}\t.\t{notes}" for part, low, high, notes in parts]
    return "\n".join(lines) + "\n"


def bed_text(regions: pl.DataFrame) -> str:
    """With the class in column 7."""
    rows = regions.select("chrom", "start", "end", "name", pl.lit(0), "strand", "class")
    return rows.write_csv(separator="\t", include_header=False)


def write_test_data(folder: Path) -> None:
    plant = make_plant(60, 16)
    for seed, (name, cg_kept) in enumerate({"wt1": 1, "wt2": 1, "mutant": 0.03}.items()):
        write_text(folder / f"plant_{name}.CX_report.txt.gz", report_text(plant, seed, cg_kept=cg_kept))
    write_text(folder / "plant.gff3", annotation_text(plant))
    write_text(folder / "plant_regions.bed", bed_text(plant.regions))
    genes = plant.regions.filter(type="gene")
    classes = genes.select(sample=pl.lit("plant"), name=pl.col("name") + ".1").with_columns(genes["class"])
    write_text(folder / "plant_classes.tsv", classes.write_csv(separator="\t"))
