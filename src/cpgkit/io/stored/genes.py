"""Tables with a ratio or a measured methylation level for each gene."""

import re
from typing import NamedTuple

import polars as pl

from cpgkit.core import ledger
from cpgkit.core.errors import DataError, examples
from cpgkit.core.motifs import NAMES_A_RATIO
from cpgkit.io.kinds import GENE_LEVELS, RATIOS, require_kind
from cpgkit.io.stored.ids import best_joining, id_places, most_distinct, once_each
from cpgkit.io.stored.ratios import not_a_ratio, ratio_places
from cpgkit.io.text.reader import TableReader, refuse_rows
from cpgkit.io.text.streams import Source

_SAYS_PERCENT = re.compile("perc|pct|%", re.IGNORECASE)
_ROUNDED_ONE = 1.01  # a fraction may be rounded up to this
_HIGHEST_RATIO = 5  # levels that end between 1 and this are more likely ratios than percentages


class LevelsWanted(NamedTuple):
    column: str | None
    unit: str | None  # fraction or percent, if the user says
    context: str  # in a table of genes by samples


class GeneRows(NamedTuple):
    source: str
    values: pl.DataFrame  # ``line``, and ``ratio`` or ``level`` or both
    ids: pl.DataFrame  # the columns that may name them

    def named_by(self, column: str) -> pl.DataFrame:
        return self.values.with_columns(name=self.ids[column])


def read_whole_table(
    source: Source, ratio_column: str | None, levels: LevelsWanted, id_column: str | None
) -> pl.DataFrame:
    """``name``, ``ratio`` and ``level``, from a table that has both."""
    require_kind(source, RATIOS, GENE_LEVELS)
    table = TableReader(source)
    ratio, level = _ratio_place(table, ratio_column), _level_places(table, levels)
    if ratio in level:
        raise DataError("the ratios and the levels would be one column. Name both, or give --levels.", table.name)
    rows = _read(table, ratio, level, levels.unit, id_column)
    if not rows.ids.width:
        return rows.values.with_columns(name=pl.concat_str(pl.lit("line_"), "line"))
    return rows.named_by(most_distinct(rows.ids, rows.ids.columns))


def read_ratios(source: Source, column: str | None, id_column: str | None) -> GeneRows:
    require_kind(source, RATIOS)
    table = TableReader(source)
    return _with_ids(_read(table, _ratio_place(table, column), [], None, id_column))


def read_levels(source: Source, wanted: LevelsWanted, id_column: str | None) -> GeneRows:
    # A table of ratios may have levels too, if the user says where.
    require_kind(source, GENE_LEVELS, *([RATIOS] if wanted.column else []))
    table = TableReader(source)
    return _with_ids(_read(table, None, _level_places(table, wanted), wanted.unit, id_column))


def name_for_joining(ratios: GeneRows, partners: pl.DataFrame) -> tuple[pl.DataFrame, str]:
    """The ratios under the ids that join best, and the column of ``partners`` that those join."""
    ours, theirs = best_joining(ratios.ids, partners)
    if ratios.ids.width > 1 or partners.width > 1:
        ledger.assumed(ratios.source, f"its column {ours!r} is joined to {theirs!r}")
    return once_each(ratios.named_by(ours), "ratio", ratios.source, "--id-column"), theirs


def under_all_ids(genes: pl.DataFrame, transcripts: pl.DataFrame) -> pl.DataFrame:
    """Each gene's ``level`` and ``sites``, under its own ``name`` and those of its transcripts."""
    transcripts = transcripts.join(genes, on=["gene", "chrom", "strand"]).filter(
        pl.col("start").is_between("start_right", "end_right")
    )
    return pl.concat([genes.select("level", "sites", name="gene"), transcripts.select("level", "sites", "name")])


def _ratio_place(table: TableReader, column: str | None) -> int:
    places = ratio_places(table, column, "--ratio-column")
    if len(places) > 1:
        labels = examples(table.labels[place] for place in places)
        raise DataError(f"there are several columns of ratios: {labels}. Choose one with --ratio-column.", table.name)
    return places[0]


def _level_places(table: TableReader, wanted: LevelsWanted) -> list[int]:
    """One column, or in the table that ``levels`` writes, each sample's of the context."""
    labels, suffix = table.labels, f"_{wanted.context}"
    if wanted.column is not None:
        of_sample = table.find(wanted.column + suffix) if table.find(wanted.column) is None else None
        place = table.place(wanted.column) if of_sample is None else of_sample
    elif labels[0] == "gene" and all(re.search("_(CG|CHG|CHH)$", label) for label in labels[1:]):
        places = [place for place, label in enumerate(labels) if label.endswith(suffix)]
        if not places:
            raise DataError(f"no column holds {wanted.context} levels. Choose another --context.", table.name)
        if len(places) > 1:
            ledger.assumed(table.name, f"a gene's level is its mean in {examples(labels[place] for place in places)}")
        return places
    else:
        others = [place for place in table.numeric_columns() if not _names_a_ratio(labels[place], chosen=False)]
        place = others[0] if len(others) == 1 else table.only_numeric_column("--level-column")
    if _names_a_ratio(labels[place], chosen=wanted.column is not None):
        cause = f"the column {labels[place]!r} holds o/e ratios, not measured levels. Name those with --level-column."
        raise DataError(cause, table.name)
    return [place]


def _names_a_ratio(label: str, *, chosen: bool) -> bool:
    """Some callers write a level as a "ratio", so a user may choose a column of that name."""
    return bool(NAMES_A_RATIO.search(label)) or (not chosen and label.lower() == "ratio")


def _read(
    table: TableReader, ratio: int | None, levels: list[int], unit: str | None, id_column: str | None
) -> GeneRows:
    numbers = {f"level{place}": place for place in levels} | ({} if ratio is None else {"ratio": ratio})
    candidates = id_places(table, numbers.values(), id_column)
    ids = {f"id{place}": place for place in candidates}
    rows = table.read(
        {name: (place, float) for name, place in numbers.items()} | {name: (place, str) for name, place in ids.items()}
    )
    values = rows.select("line")
    if ratio is not None:
        refuse_rows(rows, table.name, not_a_ratio("ratio"))
        values = values.with_columns(rows["ratio"])
    if levels:
        level = rows.select("line", level=pl.mean_horizontal(f"level{place}" for place in levels))
        values = values.with_columns(_as_fractions(level, table.labels[levels[0]], unit, table.name))
    return GeneRows(table.name, values, rows.select(**{table.labels[place]: name for name, place in ids.items()}))


def _with_ids(rows: GeneRows) -> GeneRows:
    if not rows.ids.width:
        raise DataError("the table has no names to join by. Give one with a column of gene ids.", rows.source)
    return rows


def _as_fractions(rows: pl.DataFrame, label: str, unit: str | None, source: str) -> pl.Series:
    def beyond(most: float) -> pl.Expr:
        return ~pl.col("level").is_between(0, most).fill_null(True)

    refuse_rows(rows, source, (beyond(100), "the level is neither a fraction nor a percentage. Check the column."))
    highest = rows.select(pl.col("level").max().fill_null(0)).item()
    if unit is None:
        if _SAYS_PERCENT.search(label) or highest > _HIGHEST_RATIO:
            unit = "percent"
            ledger.assumed(source, f"the levels in column {label} reach {highest:.3g}, and are read as percentages")
        elif highest <= _ROUNDED_ONE:
            ledger.assumed(
                source,
                f"the levels in column {label} reach {highest:.3g}, and are read as fractions. "
                "If they are percentages, give --level-unit percent",
            )
        else:
            raise DataError(
                f"the values in column {label} reach {highest:.3g}, like o/e ratios and unlike measured levels. "
                "Check the column or, if they are percentages, give --level-unit percent.",
                source,
            )
    if unit == "percent":
        return rows["level"] / 100
    refuse_rows(rows, source, (beyond(_ROUNDED_ONE), "the level is no fraction. Check --level-unit."))
    return rows["level"].clip(0, 1)
