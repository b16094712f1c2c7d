"""Mean methylation along genes, transposons or any regions, with scaled bodies between fixed flanks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

import numpy as np
import polars as pl

from cpgkit.api.calls import open_methylome
from cpgkit.api.groups import Groups, groups_by_sample
from cpgkit.api.inputs import Data, Samples, as_source, named_sources
from cpgkit.api.result import FigureFile, OtherFile, Product, Result, TableFile, tool
from cpgkit.api.samples import report_failures
from cpgkit.core import ledger
from cpgkit.core.arrays import Floats
from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.errors import DataError, examples
from cpgkit.core.intervals import Cover
from cpgkit.core.parallel import default_threads
from cpgkit.io.annotation import read_annotation
from cpgkit.io.annotation.regions import select_regions
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.stored.classes import read_classes, with_classes
from cpgkit.io.stored.deeptools import DeeptoolsLayout, write_deeptools
from cpgkit.methylome.regions import placed
from cpgkit.survey.binning import RegionBins
from cpgkit.survey.layout import BinLayout
from cpgkit.survey.options import ProfileOptions
from cpgkit.survey.profiles import ALL_REGIONS, MAX_CLASSES, Profiles, profile_samples, require_room
from cpgkit.survey.sentences import profile_sentences

if TYPE_CHECKING:
    import pandas as pd

    from cpgkit.plots.drawing import Drawing

_CELLS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class ProfileResult(Result):
    command = "profile"
    profiles: Profiles
    regions: pl.DataFrame  # the matrices' rows
    noun: str  # what they are, in the plural
    threads: int

    def products(self) -> dict[str, Product]:
        products: dict[str, Product] = {"profile": TableFile("profile.tsv", self.profiles.sample_table)}
        if self.profiles.groups:
            products["groups"] = TableFile("profile_groups.tsv", self.profiles.group_table)
        return products | {
            "matrix": OtherFile("profile_matrix.gz", self._write_matrix, "gz", in_background=self.threads > 1),
            "curves": FigureFile("profile", self._draw_curves),
            "heatmap": FigureFile("heatmap", self._draw_heatmap),
        }

    @property
    def answer(self) -> str:
        return "\n".join(profile_sentences(self.profiles, self.noun))

    @property
    def profile(self) -> "pd.DataFrame":
        """profile.tsv: a row for each sample, context, class and bin."""
        return self.table("profile")

    def _write_matrix(self, stream: IO[bytes]) -> None:
        profiles, layout = self.profiles, self.profiles.layout
        matrices = {
            f"{sample.name} {context}": sample.matrices[context]
            for context in profiles.contexts
            for sample in profiles.samples
            if context in sample.matrices
        }
        header = DeeptoolsLayout(
            upstream=layout.flank,
            downstream=layout.flank,
            bin_size=layout.bin_size,
            samples=list(matrices),
            groups={
                self.noun if name == ALL_REGIONS else name: r.stop - r.start for name, r in profiles.classes.items()
            },
            body=layout.body_bins * layout.bin_size,
        )
        height = max(_CELLS_AT_ONCE // (layout.bins * len(matrices)), 1)

        def blocks() -> Iterator[tuple[pl.DataFrame, Floats]]:
            for start in range(0, self.regions.height, height):
                rows = slice(start, start + height)
                bed = self.regions[rows].with_columns(score=pl.lit("."))
                yield bed, np.hstack([matrix[rows] for matrix in matrices.values()])

        write_deeptools(header, blocks(), stream)

    def _draw_curves(self) -> "Drawing":
        from cpgkit.plots.profile import profile_pages

        return profile_pages(self.profiles, self.noun)

    def _draw_heatmap(self) -> "Drawing":
        from cpgkit.plots.heatmap import heatmap_figure

        return heatmap_figure(self.profiles, self.noun)


@tool
def profile(
    calls: Samples,
    annotation: Data,
    options: ProfileOptions | None = None,
    *,
    classes: "Data | None" = None,
    names: Sequence[str] | None = None,
    groups: Groups | None = None,
    reading: CallsOptions | None = None,
    threads: int | None = None,
) -> ProfileResult:
    """Each sample's mean curve over the regions: the naive one, and one corrected for unevenly missing sites.

    A sample that cannot be read is left out with a warning. If none can, ``DataError`` is raised.

    calls: per-cytosine calls of one sample, a list of samples, or a mapping from their names to them.
    annotation: genes or regions.
    options: see ``ProfileOptions``.
    classes: a table of names and classes, such as kde's. Each class gets its own curve.
    names: one for each sample, in place of the files' names.
    groups: a label for each sample. The figures then show the groups' means.
    reading: the context, which may be "all", and how the calls are read; see ``CallsOptions``.
    threads: the cores to use; by default those at hand, up to four.
    """
    options, reading = options or ProfileOptions(), reading or CallsOptions()
    files = named_sources(calls, names)
    labels = groups_by_sample(groups, list(files))
    source = as_source(annotation, "the annotation")
    column = None if classes is not None or options.class_column is None else str(options.class_column)
    model = read_annotation(source, threads, class_column=column)
    every = select_regions(model, options.feature)
    table = None if classes is None else read_classes(as_source(classes, "the classes"), options.class_column)
    if table:
        every = with_classes(every, model.transcripts, table)
    elif options.class_column is None:
        every = every.with_columns(pl.lit(ALL_REGIONS).alias("class"))
    regions, layout = _usable(every, options, model.source)
    require_room(regions.height, layout.bins, len(files) * (3 if reading.context == "all" else 1))

    index = SequenceIndex()
    neighbours = placed(every, index)
    bins = RegionBins.around(placed(regions, index), None if options.full_flanks else neighbours, layout)
    failures: dict[str, DataError] = {}
    within, rows = Cover(bins.lows, bins.highs), _class_rows(regions)
    with open_methylome(
        files, reading, threads, index=index, annotation=model.source, within=within, mixed=True, failures=failures
    ) as methylome:
        samples, empty = profile_samples(methylome, bins, rows, options.min_coverage, threads)
    report_failures(failures | empty, len(files))
    profiles = Profiles(samples, labels, rows, layout, bool(table and table.by_ratio))
    ledger.left_out(
        model.source, int((~profiles.has_sites).sum()), "regions without a site in any sample, flanks included"
    )
    noun = _noun(options.feature, is_genic=model.has_gene_models)
    return ProfileResult(profiles, regions, noun, threads or default_threads())


def _usable(every: pl.DataFrame, options: ProfileOptions, source: str) -> tuple[pl.DataFrame, BinLayout]:
    """The regions that can be scaled, class after class, and their bins."""
    distinct = every.unique(["chrom", "strand", "start", "end", "class"], keep="first", maintain_order=True)
    ledger.left_out(source, every.height - distinct.height, "regions that repeat another's place")
    classed = distinct.drop_nulls("class")
    ledger.left_out(source, distinct.height - classed.height, "regions without a class")
    if not classed.height:
        raise DataError("no region has a class. Check --class-column.", source)
    if (count := classed["class"].n_unique()) > MAX_CLASSES:
        shown = examples(classed["class"].unique(maintain_order=True))
        raise DataError(f"there are {count:,} classes ({shown}); the limit is {MAX_CLASSES}. Check --class-column.")
    lengths = (classed["end"] - classed["start"]).to_numpy()
    layout = BinLayout.suiting(lengths, options)
    if options.body_bins is None:
        ledger.assumed(None, f"the bodies are scaled to {layout.body_bins} bins, to suit their lengths")
    regions, too_short = classed.filter(lengths >= layout.body_bins), f"fewer bases than its {layout.body_bins} bins"
    if not regions.height:
        raise DataError(f"every region has {too_short}. Lower --body-bins or, for points, use 'cpgkit matrix'.", source)
    ledger.left_out(source, classed.height - regions.height, f"region(s), each with {too_short}")
    return regions.sort("class", maintain_order=True), layout


def _class_rows(regions: pl.DataFrame) -> dict[str, slice]:
    sizes, names = regions["class"].rle().struct.unnest().iter_columns()
    return {name: slice(end - size, end) for name, size, end in zip(names, sizes, sizes.cum_sum(), strict=True)}


def _noun(feature: str | None, is_genic: bool) -> str:
    if feature is None:
        return "genes" if is_genic else "regions"
    return "regions" if "," in feature else f"{feature.replace('_', ' ').removesuffix('s')}s"
