"""All samples' levels side by side: the passes over the methylome, and the tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import polars as pl

from cpgkit.core.arrays import Columns, Floats, Ints
from cpgkit.core.coordinates import position_of, sequence_of
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.methylome.counts import aligned
from cpgkit.methylome.regions import Regions
from cpgkit.methylome.sites import CONTEXT_NAMES
from cpgkit.methylome.store import Methylome, StoredSample
from cpgkit.survey.arithmetic import ratio
from cpgkit.survey.contexts import context_label, in_order, pieces_of
from cpgkit.survey.genome import Windows, extents, intergenic, tile
from cpgkit.survey.levels import DISTRIBUTION_BINS, ContextLevels, SampleLevels, Targets, measure_sample
from cpgkit.survey.options import LevelsOptions
from cpgkit.survey.outliers import Outlier, find_outliers, level_outliers
from cpgkit.survey.similarity import Similarity, SimilaritySums

#: The parts of a gene, in the order in which they are reported. Intergenic DNA follows them.
GENE_PARTS = ("promoter", "gene", "exon", "intron")
INTERGENIC = "intergenic"


@dataclass(frozen=True)
class Overview:
    samples: list[SampleLevels]
    groups: list[str] | None
    sequences: list[str]
    windows: Windows
    similarity: Similarity | None  # in the first context, where there are several samples

    @property
    def names(self) -> list[str]:
        return [sample.name for sample in self.samples]

    @property
    def contexts(self) -> list[str]:
        return in_order(context for sample in self.samples for context in sample.contexts)

    @property
    def features(self) -> list[str]:
        return list(next(self.parts())[2].features)

    @property
    def non_conversion(self) -> Floats | None:
        rates = np.array([sample.non_conversion() for sample in self.samples])
        return None if np.isnan(rates).all() else rates

    def levels(self, context: str) -> Floats:
        return np.array([sample.level(context) for sample in self.samples])

    def parts(self) -> Iterator[tuple[SampleLevels, str, ContextLevels]]:
        return ((sample, context, levels) for sample in self.samples for context, levels in sample.contexts.items())

    @cached_property
    def outliers(self) -> list[Outlier]:
        if not self.similarity:
            return []
        first, *others = self.contexts
        found = find_outliers(self.similarity, self.groups, self.non_conversion, context_label(first))
        for context in others:
            named = {outlier.sample for outlier in found if outlier.kind != "depth"}
            compared = replace(self.similarity, levels=self.levels(context))
            further = level_outliers(compared, self.groups, context_label(context))
            found += [outlier for outlier in further if outlier.sample not in named]
        return found

    def sample_rows(self) -> Iterator[dict[str, Any]]:
        groups = dict(zip(self.names, self.groups or (), strict=False))
        for sample, context, levels in self.parts():
            kinds = [outlier.kind for outlier in self.outliers if outlier.sample == sample.name]
            yield {
                "sample": sample.name,
                "context": context,
                "level": levels.level,
                "sites": levels.sites,
                "reads": levels.reads if sample.has_counts else None,
                "depth": levels.reads / levels.sites if sample.has_counts else np.nan,
                "mean_site_level": levels.mean_level,
                "deep_sites": int(levels.distribution.sum()),
                "non_conversion": sample.non_conversion(context),
                "outlier": ", ".join(kinds) or None,
                **({"group": groups[sample.name]} if groups else {}),
            }

    def distribution_rows(self) -> Iterator[dict[str, Any]]:
        for sample, context, levels in self.parts():
            shares = ratio(levels.distribution, levels.distribution.sum())
            for tenth, (share, sites) in enumerate(zip(shares.tolist(), levels.distribution.tolist(), strict=True)):
                edges = {"from": tenth / DISTRIBUTION_BINS, "to": (tenth + 1) / DISTRIBUTION_BINS}
                yield {"sample": sample.name, "context": context, **edges, "share": share, "sites": sites}

    def feature_rows(self) -> Iterator[dict[str, Any]]:
        for sample, context, levels in self.parts():
            for feature, averages in levels.features.items():
                yield {"sample": sample.name, "context": context, "feature": feature, **averages._asdict()}

    def level_columns(self, of: Literal["genes", "windows"]) -> Columns:
        """A column for each context and sample."""
        return {
            f"{sample.name}_{context}": getattr(sample.contexts[context], of)
            for context in self.contexts
            for sample in self.samples
            if context in sample.contexts
        }

    def window_places(self) -> pl.DataFrame:
        """``chrom``, and 0-based, half-open ``start`` and ``end``."""
        _, starts, ends = self.windows
        chrom = pl.Series(self.sequences).gather(sequence_of(starts))
        return pl.DataFrame({"chrom": chrom, "start": position_of(starts), "end": position_of(ends)})


def survey_methylome(
    methylome: Methylome,
    gene_parts: Mapping[str, Regions],
    others: Mapping[str, Regions],
    controls: Ints,
    groups: Mapping[str, str] | None,
    options: LevelsOptions,
    threads: int | None,
) -> tuple[Overview, dict[str, DataError]]:
    """Also the samples that have nothing to measure, which are left out."""
    stored = methylome.samples
    lengths = extents((sites.keys for sample in stored for sites in pieces_of(methylome, sample)), len(methylome.index))
    lengths[controls] = 0
    genes = gene_parts.get("gene")
    features = {**gene_parts, **({INTERGENIC: intergenic(genes, lengths)} if genes else {}), **others}
    targets = Targets(features, genes, tile(lengths, options.window, len(stored)), controls)

    def measure(sample: StoredSample) -> SampleLevels:
        return measure_sample(sample.name, pieces_of(methylome, sample), sample.has_counts, targets, options)

    measured = list(ordered_map(measure, stored, threads))
    empty = DataError("all its sites lie on the control sequences. Check --control-sequence.")
    failures = {sample.name: empty for sample in measured if not sample.contexts}
    samples = [sample for sample in measured if sample.contexts]
    labels = [groups[sample.name] for sample in samples] if groups else None
    overview = Overview(samples, labels, methylome.index.names, targets.windows, None)
    if len(samples) > 1:
        kept = [sample for sample in stored if sample.name not in failures]
        similarity = _compare(methylome, kept, overview.contexts[0], targets, options.min_coverage)
        overview = replace(overview, similarity=similarity)
    return overview, failures


def _compare(
    methylome: Methylome, samples: Sequence[StoredSample], context: str, targets: Targets, min_coverage: int
) -> Similarity:
    sums = SimilaritySums([sample.name for sample in samples], [sample.has_counts for sample in samples], min_coverage)
    for each in methylome.by_range(samples):
        chosen = [sites.take(np.flatnonzero(sites.contexts == CONTEXT_NAMES.index(context))) for sites in each]
        for counts in aligned(chosen):
            sums.add(counts.take(~targets.in_controls(counts.keys)) if len(targets.controls) else counts)
    return sums.result()
