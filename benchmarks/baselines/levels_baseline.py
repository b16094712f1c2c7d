"""levels' tables and a figure, the plain way: python levels_baseline.py GFF3 REPORT..."""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

gff = pd.read_csv(sys.argv[1], sep="\t", comment="#", header=None, usecols=[0, 2, 3, 4, 6])
gff.columns = ["chrom", "type", "start", "end", "strand"]
genes, exons = (gff[gff.type == kind].drop_duplicates().sort_values("start") for kind in ("gene", "exon"))
forward = genes.strand == "+"
promoters = genes.assign(
    start=np.where(forward, genes.start - 1000, genes.end + 1), end=np.where(forward, genes.start - 1, genes.end + 1000)
)


def gaps(table):
    return table.assign(start=table.end + 1, end=table.groupby("chrom").start.shift(-1, fill_value=0) - 1)


intergenic, between_exons = gaps(genes), gaps(exons)
introns = between_exons[
    ~between_exons.set_index(["chrom", "start"]).index.isin(intergenic.set_index(["chrom", "start"]).index)
]
features = {"promoter": promoters, "gene": genes, "exon": exons, "intron": introns, "intergenic": intergenic}

samples, distributions, averages, gene_levels, windows, cg = {}, {}, {}, {}, {}, {}
for path in sys.argv[2:]:
    sites = pd.read_csv(
        path, sep="\t", header=None, usecols=[0, 1, 3, 4, 5], names=["chrom", "pos", "c", "t", "context"]
    )
    sites["n"] = sites.c + sites.t
    sites = sites[sites.n > 0]
    samples[path] = sites.groupby("context").agg(sites=("n", "size"), reads=("n", "sum"), c=("c", "sum"))
    sums = sites.groupby(["context", "chrom", sites.pos // 100_000])[["c", "n"]].sum()
    windows[path] = sums.c / sums.n
    sites = sites[sites.n >= 3].assign(level=lambda rows: rows.c / rows.n)
    distributions[path] = sites.groupby(["context", (sites.level * 10).astype(int).clip(upper=9)]).size()
    cg[path] = sites[sites.context == "CG"].set_index(["chrom", "pos"])["level"]
    sites = sites.sort_values("pos")
    for name, regions in features.items():
        regions = regions.sort_values("start").reset_index(names="region")
        hits = pd.merge_asof(sites, regions, left_on="pos", right_on="start", by="chrom")
        hits = hits[hits.pos <= hits.end]
        offset = np.where(hits.strand == "+", hits.pos - hits.start, hits.end - hits.pos)
        column = offset * 20 // (hits.end - hits.start + 1)
        rows = hits.groupby(["context", "region"])["level"].agg(["mean", "size"])
        averages[path, name] = pd.DataFrame(
            {
                "M": hits.groupby("context")["level"].mean(),
                "R": rows["mean"].groupby("context").mean(),
                "C": hits.groupby(["context", column])["level"].mean().groupby("context").mean(),
                "correlation": rows.groupby("context").apply(lambda part: part["mean"].corr(part["size"])),
            }
        )
        if name == "gene":
            sums = hits.groupby(["context", "region"])[["c", "n"]].sum()
            gene_levels[path] = sums.c / sums.n

samples = pd.concat(samples).assign(level=lambda rows: rows.c / rows.reads)
cg = pd.concat(cg, axis=1)
complete = cg.dropna().to_numpy()
scores = np.linalg.svd(complete - complete.mean(axis=1, keepdims=True), full_matrices=False)[2]
tables = [samples, pd.concat(distributions), pd.concat(averages), pd.DataFrame(gene_levels), pd.DataFrame(windows)]
for number, table in enumerate([*tables, correlation := cg.corr()]):
    table.to_csv(f"baseline{number}.tsv", sep="\t")

figure, axes = plt.subplots(3)
samples.level.unstack().plot.bar(ax=axes[0])
axes[1].imshow(correlation)
axes[2].scatter(scores[0], scores[1])
figure.savefig("baseline.pdf")
