"""One pass over a sample's divergence table. Only the sites that either rule might report stay in memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from cpgkit.core.arrays import Ints
from cpgkit.core.errors import DataError
from cpgkit.core.parallel import ordered_map
from cpgkit.signal.chosen_models import ChosenModel
from cpgkit.signal.options import FDR_RULE, DmpOptions
from cpgkit.signal.positions import listed_by_position
from cpgkit.signal.provenance import CONVINCING_SITES, USE_DIFF, exceeds_reference, expected_excesses, sketch
from cpgkit.signal.scores import Reads
from cpgkit.signal.significance import Evidence, gather_evidence

CHANGE_EDGES = np.linspace(-1.05, 1.05, 22)
BLOCK_SITES = 100_000


@dataclass(frozen=True)
class Screening:
    """Of a whole table, or of a block."""

    sites: int
    missing: int
    within_tv_cut: int  # sites that would otherwise be potential DMPs
    potential: pl.DataFrame
    evidence: Evidence | None  # for the default rule
    changes: Ints  # the histogram of TV
    sequences: Counter[str]
    sketch: pl.DataFrame


class _Checks(NamedTuple):
    """A block's part in the checks on the whole table."""

    landmarks: Ints  # see ``ChosenModel.count_landmarks``
    missing_excesses: float  # NaN if the sample does exceed the reference


def screen(blocks: Iterable[pl.DataFrame], model: ChosenModel, options: DmpOptions, threads: int | None) -> Screening:
    work = partial(_screen_block, model=model, options=options)
    screened = list(ordered_map(work, _of_equal_size(blocks), threads))
    if sum(checks.missing_excesses for _, checks in screened) >= CONVINCING_SITES:
        raise DataError(f"this sample is in its own reference, which hides its noise. {USE_DIFF}")
    model.require_fitted_to(np.sum([checks.landmarks for _, checks in screened], axis=0))
    return _merged([part for part, _ in screened], model)


def _merged(parts: list[Screening], model: ChosenModel) -> Screening:
    def finished(sites: list[pl.DataFrame]) -> pl.DataFrame:
        return listed_by_position(sites).drop("p1")

    evidence, sequences = None, Counter[str]()
    if gathered := [part.evidence for part in parts if part.evidence]:
        candidates = finished([_with_wprob(part.candidates, model) for part in gathered])
        evidence = Evidence(candidates, pl.concat(part.bins for part in gathered), sum(part.tests for part in gathered))
    for part in parts:
        sequences.update(part.sequences)
    return Screening(
        sites=sum(part.sites for part in parts),
        missing=sum(part.missing for part in parts),
        within_tv_cut=sum(part.within_tv_cut for part in parts),
        potential=finished([part.potential for part in parts]),
        evidence=evidence,
        changes=np.sum([part.changes for part in parts], axis=0),
        sequences=sequences,
        sketch=sketch(pl.concat(part.sketch for part in parts)),
    )


def _of_equal_size(blocks: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """A site's neighbours are sought within its block, so the blocks must not depend on how the table was saved."""
    rest = None
    for block in blocks:
        rest = block if rest is None else pl.concat([rest, block])
        while rest.height > BLOCK_SITES:
            yield rest.head(BLOCK_SITES)
            rest = rest.slice(BLOCK_SITES)
    if rest is not None:
        yield rest


def _screen_block(block: pl.DataFrame, model: ChosenModel, options: DmpOptions) -> tuple[Screening, _Checks]:
    if model.absolute:
        block = block.with_columns(pl.col("divergence").abs())
    values = block["divergence"]
    if (impossible := (values < 0) | values.is_infinite()).any():
        raise DataError(
            f"{model.column} is negative or infinite, so the model cannot be of this table. Run 'cpgkit gof' on it.",
            line=block["line"].filter(impossible)[0],
        )
    # The critical value only spares most sites the costly function. The probability itself decides.
    high = block.filter(values >= model.distribution.critical_value(options.significance) * (1 - 1e-6))
    unlikely = _with_wprob(high, model).filter(pl.col("wprob") < options.significance)
    potential = unlikely if options.tv_cut is None else unlikely.filter(pl.col("TV").abs() > options.tv_cut)

    reads = _reads_of(block, required=options.rule == FDR_RULE)
    missing_excesses = expected_excesses(reads) if reads and not exceeds_reference(reads) else np.nan
    screening = Screening(
        sites=block.height,
        missing=values.null_count(),
        within_tv_cut=unlikely.height - potential.height,
        potential=potential,
        evidence=gather_evidence(block, reads, options) if reads and options.rule == FDR_RULE else None,
        changes=np.histogram(block["TV"].drop_nulls().to_numpy(), CHANGE_EDGES)[0],
        sequences=Counter(dict(block["chrom"].value_counts().sort("chrom").iter_rows())),
        sketch=sketch(block),
    )
    return screening, _Checks(model.count_landmarks(values.to_numpy()), missing_excesses)


def _with_wprob(sites: pl.DataFrame, model: ChosenModel) -> pl.DataFrame:
    return sites.with_columns(wprob=model.distribution.survival(sites["divergence"].to_numpy()))


def _reads_of(block: pl.DataFrame, *, required: bool) -> Reads | None:
    counts = block.select("c1", n1=pl.col("c1") + pl.col("t1"), c2="c2", n2=pl.col("c2") + pl.col("t2"))
    lacking = counts["n1"].is_null() | counts["n2"].is_null()
    if not lacking.any():
        return Reads(*(column.to_numpy() for column in counts))
    if required:
        raise DataError(
            "there are no read counts (c1, t1, c2, t2), and without them noise cannot be told from change. Run "
            "'cpgkit divergence' on calls with counts, or choose --rule cut-point, which has no false discovery rate.",
            line=block["line"].filter(lacking)[0],
        )
    return None
