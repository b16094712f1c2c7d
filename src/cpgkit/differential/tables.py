"""A comparison as tables. Positions are 1-based and inclusive."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from cpgkit.core.arrays import Floats, Ints, joined_columns
from cpgkit.core.coordinates import position_of, sequence_of
from cpgkit.core.intervals import Cover
from cpgkit.differential.comparison import Differences
from cpgkit.differential.linear import largest_change
from cpgkit.differential.neighbours import NO_GENE, nearest_genes, overlapped_parts
from cpgkit.differential.scan import TestedSites
from cpgkit.methylome.design import Design

_STRANDS = pl.Series(["-", None, "+"], dtype=pl.String)
_PIECES_IN_A_BLOCK = 16  # each block of a table costs some milliseconds, however few its rows


@dataclass(frozen=True)
class GeneMap:
    """The genes, or other features, that are tested and that regions are placed by. Places are keys."""

    noun: str
    names: pl.Series
    starts: Ints
    ends: Ints
    parts: Mapping[str, Cover]
    elsewhere: str  # what lies in none of the parts


@dataclass(frozen=True)
class Tables:
    comparison: Differences
    design: Design
    sequences: pl.Series  # their names, by number
    gene_map: GeneMap | None

    def sites(self, largest_q: float) -> Iterator[pl.DataFrame]:
        """In the genome's order."""
        for first in range(0, len(self.comparison.sites), _PIECES_IN_A_BLOCK):
            parts = self.comparison.sites[first : first + _PIECES_IN_A_BLOCK]
            q_values = np.concatenate([part.q_values for part in parts])
            shown = np.flatnonzero(q_values <= largest_q)
            sites = TestedSites(*joined_columns(part.found for part in parts)).take(shown)
            place = {"chrom": self._chrom(sites.keys), "pos": position_of(sites.keys) + 1}
            tested = {"p_value": np.exp(-sites.scores.astype(float)), "strand": _STRANDS.gather(sites.strands + 1)}
            yield self._table(place, sites.levels, q_values[shown], tested)

    def regions(self) -> pl.DataFrame:
        """The best first."""
        regions = self.comparison.regions.found
        starts, ends = regions.first_keys, regions.last_keys + 1
        placed: dict[str, Any] = {}
        if genes := self.gene_map:
            nearest, distances = nearest_genes(starts, ends, genes.starts, genes.ends)
            lacking = np.flatnonzero(nearest == NO_GENE)
            placed = {
                "gene": genes.names.gather(nearest).scatter(lacking, None),
                "distance": pl.Series(distances).scatter(lacking, None),
                "parts": pl.Series(overlapped_parts(starts, ends, genes.parts, genes.elsewhere), dtype=pl.String),
            }
        place = self._interval(starts, ends) | {"sites": regions.sites}
        table = self._table(place, regions.levels, self.comparison.regions.q_values, placed)
        return table[np.argsort(-regions.scores, stable=True)]

    def genes(self) -> pl.DataFrame:
        """The best first, and those without a tested site last."""
        assert self.comparison.genes and self.gene_map
        genes, q_values = self.comparison.genes.found, self.comparison.genes.q_values
        rest = {"p_value": np.exp(-genes.scores)} | self._interval(self.gene_map.starts, self.gene_map.ends)
        table = self._table({"gene": self.gene_map.names, "sites": genes.sites}, genes.levels, q_values, rest)
        return table[np.lexsort((-genes.scores, q_values))]

    def _table(self, first: dict[str, Any], levels: Floats, q_values: Floats, last: dict[str, Any]) -> pl.DataFrame:
        """With more than two groups, ``treatment`` is the level of the one that is farthest from the control."""
        levels = levels.astype(float).round(6)  # single precision leaves 1e-8 where a level is 0
        farthest, difference = largest_change(levels)
        treatment = levels[farthest, np.arange(len(farthest))]
        columns = first | {"control": levels[0], "treatment": treatment, "difference": difference, "q_value": q_values}
        if len(levels) > 2:
            columns["group"] = (
                pl.Series(self.design.levels).gather(farthest).scatter(np.flatnonzero(np.isnan(difference)), None)
            )
            last = last | {f"level_{name}": row for name, row in zip(self.design.levels, levels, strict=True)}
        return pl.DataFrame(columns | last)

    def _chrom(self, keys: Ints) -> pl.Series:
        return self.sequences.gather(sequence_of(keys))

    def _interval(self, starts: Ints, ends: Ints) -> dict[str, Any]:
        return {"chrom": self._chrom(starts), "start": position_of(starts) + 1, "end": position_of(ends)}
