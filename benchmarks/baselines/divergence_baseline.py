"""The plain way to compute divergences: read, merge, apply the formulas to plain levels, and write."""

import sys

import numpy as np
import pandas as pd

names = ["chrom", "pos", "end", "percent", "c", "t"]
reference, sample = (pd.read_table(path, names=names, usecols=["chrom", "pos", "c", "t"]) for path in sys.argv[1:3])
sites = reference.merge(sample, on=["chrom", "pos"], suffixes=("1", "2"))
sites = sites[(sites.c1 + sites.t1 >= 4) & (sites.c2 + sites.t2 >= 4) & ((sites.c1 >= 4) | (sites.c2 >= 4))]
n1, n2 = sites.c1 + sites.t1, sites.c2 + sites.t2
p1, p2 = sites.c1 / n1, sites.c2 / n2
squares = (np.sqrt(p1) - np.sqrt(p2)) ** 2 + (np.sqrt(1 - p1) - np.sqrt(1 - p2)) ** 2
hdiv = 2 * (n1 + 1) * (n2 + 1) / (n1 + n2 + 2) * squares
sites.assign(p1=p1, p2=p2, TV=p2 - p1, hdiv=hdiv).to_csv(sys.argv[3], sep="\t", index=False)
