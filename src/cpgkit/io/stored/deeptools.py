"""deepTools' matrices: a line of JSON after an @, then six BED columns and the bins of each sample in turn."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import polars as pl

from cpgkit.core import ledger
from cpgkit.core.arrays import Floats, Ints
from cpgkit.core.errors import DataError, examples
from cpgkit.methylome.region_matrix import Matrix, region_fields, require_size

MARK = b"@{"
BED_COLUMNS = ("chrom", "start", "end", "name", "score", "strand")

#: Settings that make the levels wrong for us: computeMatrix's flag, and what it does.
_DISTORTING = {
    "missing data as zero": ("--missingDataAsZero", "positions without a cytosine look unmethylated"),
    "skip zeros": ("--skipZeros", "the unmethylated regions are gone"),
    "min threshold": ("--minThreshold", "regions were chosen by their levels"),
    "max threshold": ("--maxThreshold", "regions were chosen by their levels"),
}


@dataclass(frozen=True)
class ChosenPart:
    """Where one sample's columns and one group's rows lie in a file."""

    shape: tuple[int, int]  # of the whole file, less the BED columns
    rows: range
    columns: range
    positions: Ints
    reference_point: str | None
    sample: str


@dataclass(frozen=True)
class DeeptoolsLayout:
    """What a file's first line says. Lengths are in bases, and multiples of ``bin_size``."""

    upstream: int
    downstream: int
    bin_size: int
    samples: Sequence[str]
    groups: Mapping[str, int]  # each label's number of rows
    body: int = 0  # the length that regions are scaled to
    reference_point: str | None = None  # its label, where there is no body


def select(first_line: bytes, sample: str | None, group: str | None, *, any_mode: bool) -> ChosenPart:
    """A sample or group is given by label or number. Without ``any_mode``, scaled regions are refused."""
    try:
        return _select(json.loads(first_line[1:]), sample, group, any_mode)
    except (ValueError, LookupError, TypeError, ArithmeticError):
        raise DataError("the deepTools header is damaged or cut off. Run computeMatrix again.", line=1) from None


def region_name(reference_point: str | None) -> pl.Expr:
    """``CHROM:COORDINATE:STRAND:NAME``, from the BED columns as text. Spliced regions list each exon's ends."""
    start = pl.col("start").str.split(",").list.first().cast(pl.Int64, strict=False)
    end = pl.col("end").str.split(",").list.last().cast(pl.Int64, strict=False)
    at_end = (pl.col("strand") == "-") != (reference_point == "TES")
    place = (start + end) // 2 if reference_point == "center" else pl.when(at_end).then(end).otherwise(start)
    return pl.concat_str("chrom", place, "strand", "name", separator=":", ignore_nulls=True)


def write_deeptools(layout: DeeptoolsLayout, blocks: Iterable[tuple[pl.DataFrame, Floats]], stream: IO[bytes]) -> None:
    """Runs of rows, group after group: their ``BED_COLUMNS``, and their levels with NaN for missing.

    plotHeatmap and plotProfile read this text once it is gzipped.
    """
    count, width = len(layout.samples), (layout.upstream + layout.body + layout.downstream) // layout.bin_size
    header = {
        "upstream": [layout.upstream] * count,
        "downstream": [layout.downstream] * count,
        "body": [layout.body] * count,
        "bin size": [layout.bin_size] * count,
        "ref point": [layout.reference_point] * count,
        "verbose": False,
        "bin avg type": "mean",
        "missing data as zero": False,
        "min threshold": None,
        "max threshold": None,
        "scale": 1,
        "skip zeros": False,
        "nan after end": False,
        "proc number": 1,
        "sort regions": "keep",
        "sort using": "mean",
        "unscaled 5 prime": [0] * count,
        "unscaled 3 prime": [0] * count,
        "group_labels": list(layout.groups),
        "group_boundaries": np.cumsum([0, *layout.groups.values()]).tolist(),
        "sample_labels": list(layout.samples),
        "sample_boundaries": [width * sample for sample in range(count + 1)],
    }
    stream.write(f"@{json.dumps(header, separators=(',', ':'))}\n".encode())
    for bed, levels in blocks:
        cells = bed.select(pl.col(BED_COLUMNS).cast(pl.String).str.replace_all(r"[\t\r\n]", " ").fill_null("."))
        frame = cells.hstack(pl.from_numpy(levels, orient="row").fill_nan(None))
        text = frame.write_csv(
            separator="\t", include_header=False, null_value="nan", float_precision=6, quote_style="never"
        )
        stream.write(text.encode())


def write_boundaries(matrix: Matrix, blocks: Iterable[tuple[list[str], Floats]], stream: IO[bytes]) -> None:
    """The completion of a matrix of boundaries, from runs of full rows with their regions."""
    positions, upstream = matrix.positions, matrix.upstream_width
    bin_size = int(np.diff(positions).min())
    layout = DeeptoolsLayout(
        upstream=upstream * bin_size,
        downstream=(len(positions) - upstream) * bin_size,
        bin_size=bin_size,
        samples=[matrix.labels.sample or "methylation tendency"],
        groups={"regions": matrix.shape[0]},
        reference_point="boundary",
    )
    write_deeptools(layout, ((_bed_columns(regions), levels) for regions, levels in blocks), stream)


def _select(header: dict[str, Any], sample_name: str | None, group_name: str | None, any_mode: bool) -> ChosenPart:
    samples, groups = header["sample_labels"], header["group_labels"]
    column_edges, row_edges = header["sample_boundaries"], header["group_boundaries"]
    for edges in (column_edges, row_edges):
        if edges != sorted(edges) or edges[0] != 0:
            raise ValueError(edges)
    require_size(row_edges[-1], column_edges[-1])
    for name, (flag, fault) in _DISTORTING.items():
        if header.get(name) is not None and header[name] is not False:
            raise DataError(
                f"this matrix was made with {flag}, so {fault}. Run computeMatrix again without that option."
            )
    if (average := header.get("bin avg type", "mean")) not in ("mean", "median"):
        raise DataError(
            f"this matrix holds each bin's {average}, which is no level. "
            "Run computeMatrix again without --averageTypeBins."
        )
    if sample_name is None and len(samples) > 1:
        raise DataError(f"this matrix holds {len(samples)} samples: {examples(samples, 20)}. Choose one with --sample.")
    sample = 0 if sample_name is None else _place("sample", sample_name, samples)
    rows = range(row_edges[-1])
    if group_name is not None:
        group = _place("group", group_name, groups)
        rows = range(row_edges[group], row_edges[group + 1])
    elif len(groups) > 1:
        ledger.assumed(None, f"the {len(groups)} groups ({examples(groups)}) are pooled. --group chooses one")

    def setting(name: str) -> Any:  # one for each sample since deepTools 3
        return header[name][sample] if isinstance(header.get(name), list) else header.get(name)

    if setting("body") and not any_mode:
        raise DataError(
            "this matrix was made by scale-regions, so it has two boundaries. Make it with 'computeMatrix "
            "reference-point', or give --boundary, the number of columns upstream."
        )
    columns = range(column_edges[sample], column_edges[sample + 1])
    bin_size = int(setting("bin size"))
    positions = (np.arange(len(columns)) - int(setting("upstream")) // bin_size) * bin_size
    shape, label = (row_edges[-1], column_edges[-1]), " ".join(str(samples[sample]).split())
    return ChosenPart(shape, rows, columns, positions, setting("ref point"), label)


def _place(kind: str, wanted: str, labels: list[str]) -> int:
    if labels.count(wanted) == 1:
        return labels.index(wanted)
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(labels):
        return int(wanted) - 1
    raise DataError(f"no single {kind} is named {wanted!r}. Give one of {examples(labels, 20)}, or its number.")


def _bed_columns(regions: list[str]) -> pl.DataFrame:
    """The first base downstream of each boundary."""
    coordinate = pl.col("coordinate").fill_null(0)
    start = pl.when(pl.col("strand") == "-").then(coordinate - 1).otherwise(coordinate).clip(0)
    return region_fields(regions).select(
        pl.col("chrom").fill_null("unknown"),
        "strand",
        start=start,
        end=start + 1,
        name=pl.col("region").replace("", None),
        score=None,
    )
