"""All that is learnt before the scan: the samples' offsets, how much stretches vary, and suspect labels."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cpgkit.core.arrays import Floats, Ints
from cpgkit.differential.inflation import fit_inflation
from cpgkit.differential.linear import LinearModel
from cpgkit.differential.mislabelling import likelier_groups
from cpgkit.differential.shift import Shift, fit_shift
from cpgkit.differential.stretches import (
    TILE,
    WINDOW_SIZES,
    RunningSums,
    Stretches,
    cluster_edges,
    single_sites,
    summands,
    tiled,
    windows,
)
from cpgkit.differential.variance import (
    FEWEST_STRETCHES,
    MEDIAN_CHI_SQUARED,
    MOST_STRETCHES,
    VAGUE,
    Prior,
    fit_gene_prior,
    fit_site_prior,
    fit_window_prior,
    flat_prior,
)
from cpgkit.methylome.counts import Counts
from cpgkit.methylome.design import Design

_READ_LENGTH = 150
#: Without replicates: sites share more reads in some windows than in others, which widens the tails as of a t.
_SHARED_READS_DF = 30
_GENES_PER_CLASS = 400
_MOST_GENE_CLASSES = 10


@dataclass(frozen=True)
class Noise:
    shift: Shift
    of_sites: Prior  # which are tested as read
    dispersion: float  # of the sites less the shift: it sets their weights in windows and genes
    of_windows: dict[int, Prior]
    inflation: Floats  # by labelling
    likelier_groups: Ints

    def of_genes(self, genes: Stretches, sites: Ints, design: Design) -> Iterator[tuple[Ints, Prior]]:
        """Classes of genes with like numbers of sites. Each has its own prior or, if too few, that of such windows."""
        classes = min(len(sites) // _GENES_PER_CLASS, _MOST_GENE_CLASSES) if design.residual_df else 0
        left = np.ones(len(sites), bool)
        for members in np.array_split(np.argsort(sites, stable=True), classes) if classes else ():
            if prior := fit_gene_prior(genes.take(members), LinearModel(design)):
                left[members] = False
                yield members, prior
        nearest = np.searchsorted(WINDOW_SIZES[:-1], sites)
        for place, size in enumerate(WINDOW_SIZES):
            yield np.flatnonzero(left & (nearest == place)), self.of_windows[size]


def learn_noise(training: Counts, design: Design, with_decoys: LinearModel, max_gap: int) -> Noise:
    model = LinearModel(design)
    shift = fit_shift(single_sites(training, VAGUE.dispersion), design)
    of_sites = of_corrected_sites = flat_prior(1, _SHARED_READS_DF)
    if design.residual_df:
        as_read = single_sites(training, 0)
        of_sites = fit_site_prior(as_read, model) or VAGUE
        of_corrected_sites = fit_site_prior(shift.removed_from(as_read), model) or VAGUE
    sites = shift.removed_from(single_sites(training, of_corrected_sites.dispersion))
    sums = RunningSums(summands(sites))
    keys = training.keys
    on_one_read = float(
        np.mean(np.searchsorted(keys, keys + _READ_LENGTH) - np.searchsorted(keys, keys - _READ_LENGTH))
    )
    of_windows, prior = {}, VAGUE
    for size, starts, ends in windows(cluster_edges(keys, max_gap)):
        spread = slice(None, None, len(starts) // (2 * MOST_STRETCHES) + 1)
        stretches = sums.between(starts[spread], ends[spread])
        if design.residual_df:
            prior = fit_window_prior(stretches, model) or prior  # long windows may be too few
        else:
            prior = _of_shared_reads(stretches, model, min(size, on_one_read))
        of_windows[size] = prior
        if size == TILE:
            inflation = fit_inflation(stretches, with_decoys, prior)
    labels = likelier_groups(tiled(sites), of_windows[TILE], design)
    return Noise(shift, of_sites, of_corrected_sites.dispersion, of_windows, inflation, labels)


def _of_shared_reads(stretches: Stretches, model: LinearModel, most: float) -> Prior:
    """Sampling noise in windows of two samples. It is taken from the median window, as in genomic control.

    Where most of the genome changed, that is too much. But reads cannot count ``most`` times over: more than once for
    each site that they span.
    """
    varying = stretches.take(np.flatnonzero(stretches.variance > 0))
    if len(varying.level) < FEWEST_STRETCHES:
        return flat_prior(most, _SHARED_READS_DF)
    squares = model.fit(varying.values, varying.weights).explained[0] / varying.variance
    return flat_prior(float(np.clip(np.median(squares) / MEDIAN_CHI_SQUARED, 1, most)), _SHARED_READS_DF)
