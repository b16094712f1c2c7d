"""A bisulfite experiment with planted changes, and samples from the six noise models."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

SEQUENCES = ("chr1", "chr2")
SITES_PER_GENE = 20  # and as many again between genes
SPACING = 50
NOISE_PRECISION = 60  # of the beta distribution by which a site's level varies between individuals

#: alpha, psi, and mu as a share of the scale.
SHAPES = {
    "Weibull2P": (0.7, 1, 0),
    "Weibull3P": (1.6, 1, 0.5),
    "Gamma2P": (1, 0.6, 0),
    "Gamma3P": (1, 2.5, 1.5),
    "GGamma3P": (2, 0.4, 0),
    "GGamma4P": (0.7, 3, 2),
}


def draw_noise(model: str, n: int, scale: float = 1, seed: int = 0) -> np.ndarray:
    alpha, psi, mu = SHAPES[model]
    return scale * (mu + np.random.default_rng(seed).gamma(psi, size=n) ** (1 / alpha))


@dataclass(frozen=True)
class Experiment:
    sites: pl.DataFrame  # chrom, pos, the level without treatment, and the change that it brings
    genes: pl.DataFrame  # gene, chrom, start, end (1-based, closed), strand
    depth: float
    seed: int

    def reads(self, individual: int, treated: bool = False, depth: float | None = None) -> pl.DataFrame:
        """chrom, pos, and the methylated and unmethylated reads c and t."""
        random = np.random.default_rng([self.seed, individual, treated])
        expected = (self.sites["level"] + self.sites["change"] * treated).to_numpy().clip(0.01, 0.99)
        level = random.beta(expected * NOISE_PRECISION, (1 - expected) * NOISE_PRECISION)
        n = random.negative_binomial(8, 8 / (8 + (depth or self.depth)), level.size)
        c = random.binomial(n, level)
        return self.sites.select("chrom", "pos", c=c, t=n - c).filter(n > 0)

    def samples(self, replicates: int) -> dict[str, pl.DataFrame]:
        return {
            "reference": self.reads(0),
            **{f"control{number}": self.reads(number) for number in range(1, replicates + 1)},
            **{f"treatment{number}": self.reads(number, True) for number in range(1, replicates + 1)},
        }


def plan(
    sites: int,
    seed: int,
    depth: float = 30,
    change: float = 0.6,
    changed_genes: float = 0.1,
    *,
    changed_between: float = 0,
    methylated_share: float = 0.7,
    low_level: float = 0.1,
) -> Experiment:
    """In a share of the genes, and of the stretches between them, every site moves towards the other state."""
    random = np.random.default_rng(seed)
    index = np.arange(sites)
    per_sequence = -(-sites // len(SEQUENCES) // (2 * SITES_PER_GENE)) * 2 * SITES_PER_GENE
    stretch = index // SITES_PER_GENE  # the odd ones are genes
    stretches = stretch[-1] + 1
    methylated = (random.random(stretches) < methylated_share)[stretch]
    changed = random.choice(np.arange(1, stretches, 2), round(changed_genes * (stretches // 2)), replace=False)
    changed = np.append(changed, np.arange(0, changed_between * stretches, 2))
    table = pl.DataFrame(
        {
            "chrom": pl.Series(SEQUENCES).gather(index // per_sequence),
            "pos": index % per_sequence * SPACING + random.integers(1, SPACING, sites),
            "level": np.where(
                methylated, random.beta(17, 3, sites), random.beta(20 * low_level, 20 * (1 - low_level), sites)
            ),
            "change": np.isin(stretch, changed) * np.where(methylated, -change, change),
            "stretch": stretch,
        }
    )
    genes = (
        table.filter(pl.col("stretch") % 2 == 1)
        .group_by("stretch", maintain_order=True)
        .agg(pl.first("chrom"), start=pl.min("pos"), end=pl.max("pos"))
        .select(
            pl.format("gene{}", pl.col("stretch") // 2 + 1).alias("gene"),
            "chrom",
            "start",
            "end",
            strand=pl.when(pl.col("stretch") % 4 == 1).then(pl.lit("+")).otherwise(pl.lit("-")),
        )
    )
    return Experiment(table.drop("stretch"), genes, depth, seed)


def thinned(reads: pl.DataFrame, share: float, seed: int) -> pl.DataFrame:
    """As if only this share of the reads had been sequenced."""
    c, t = np.random.default_rng(seed).binomial(reads.select("c", "t").to_numpy().T, share)
    return reads.with_columns(c=c, t=t).filter(c + t > 0)


def with_spike_in(reads: pl.DataFrame, unconverted: float, seed: int) -> pl.DataFrame:
    """Adds lambda: deep, unmethylated, and read as methylated wherever the bisulfite failed."""
    random = np.random.default_rng(seed)
    n = random.poisson(2000, 3000)
    c = random.binomial(n, unconverted)
    return pl.concat([reads, pl.DataFrame({"chrom": "lambda", "pos": np.arange(n.size) * 15 + 1, "c": c, "t": n - c})])


def divergence_table(reference: pl.DataFrame, sample: pl.DataFrame) -> pl.DataFrame:
    """A table as ``cpgkit divergence`` lays it out, with levels under a uniform prior."""
    c1, t1, c2, t2, p1, p2 = map(pl.col, ("c1", "t1", "c2", "t2", "p1", "p2"))
    n1, n2 = c1 + t1, c2 + t2
    squares = (p1.sqrt() - p2.sqrt()) ** 2 + ((1 - p1).sqrt() - (1 - p2).sqrt()) ** 2
    return (
        reference.rename({"c": "c1", "t": "t1"})
        .join(sample.rename({"c": "c2", "t": "t2"}), on=["chrom", "pos"], maintain_order="left")
        .filter(n1 >= 4, n2 >= 4, (c1 >= 4) | (c2 >= 4))
        .select("chrom", "pos", pl.lit(".").alias("strand"), c1, t1, c2, t2, p1=(c1 + 1) / (n1 + 2))
        .with_columns(p2=(c2 + 1) / (n2 + 2), TV=c2 / n2 - c1 / n1)
        .with_columns(
            (p2 - p1).alias("bay.TV"),
            hdiv=2 * (n1 + 1) * (n2 + 1) / (n1 + n2 + 2) * squares,
            jdiv=((p1 - p2) / 2 * (p1 * (1 - p2) / (p2 * (1 - p1))).log(2)).abs(),
        )
        .with_columns(pl.col(pl.Float64).round_sig_figs(7))
    )


def read_coverage(path: Path) -> pl.DataFrame:
    columns = {
        "chrom": pl.String,
        "pos": pl.Int64,
        "end": pl.Int64,
        "percent": pl.Float64,
        "c": pl.Int64,
        "t": pl.Int64,
    }
    return pl.read_csv(path, separator="\t", has_header=False, schema=columns).drop("end", "percent")


def write_coverage(reads: pl.DataFrame, path: Path) -> None:
    """Bismark's coverage format."""
    percent = (100 * pl.col("c") / (pl.col("c") + pl.col("t"))).round(2)
    table = reads.select("chrom", "pos", pl.col("pos").alias("end"), percent.alias("percent"), "c", "t")
    table.write_csv(path, separator="\t", include_header=False)


def write_genes(genes: pl.DataFrame, path: Path) -> None:
    lines = genes.select(
        pl.format("{}\tsimulated\tgene\t{}\t{}\t.\t{}\t.\tID={}\n", "chrom", "start", "end", "strand", "gene")
    )
    path.write_text("##gff-version 3\n" + "".join(lines.to_series()))


def small_experiment() -> Experiment:
    """The one in test-data/."""
    return plan(2400, seed=4, changed_genes=0.07)


def write_test_data(folder: Path) -> None:
    import cpgkit

    experiment = small_experiment()
    samples = experiment.samples(2)
    write_genes(experiment.genes, folder / "experiment_genes.gff3")
    tables = []
    for name, reads in samples.items():
        write_coverage(reads, folder / f"{name}.cov")
        if name != "reference":
            tables.append(folder / f"{name}.tsv")
            divergence_table(samples["reference"], reads).write_csv(tables[-1], separator="\t")
    # Few digits, so that the file is the same on every processor.
    models = cpgkit.gof(tables).models
    text = models.to_csv(sep="\t", index=False, na_rep="NA", float_format="%.5g", lineterminator="\n")
    (folder / "models.tsv").write_text(text.replace("\tinf\t", "\tInf\t"))
