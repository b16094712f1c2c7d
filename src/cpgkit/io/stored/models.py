"""Reading models.tsv, which gof writes for dmp.

Users keep this file, so later releases must read it: columns may be added, but none renamed or given a new meaning.
"""

import polars as pl

from cpgkit.io.kinds import MODELS, require_kind
from cpgkit.io.text.layout import MISSING
from cpgkit.io.text.reader import TableReader
from cpgkit.io.text.streams import Source

_REQUIRED = {"sample": str, "model": str, **dict.fromkeys(("alpha", "scale", "psi", "mu"), float)}
_OPTIONAL = {"n": int, **dict.fromkeys(("status", "choice", "reason", "column", "absolute"), str)}


def read_models(source: Source) -> pl.DataFrame:
    """A row for each sample and model, with its ``line``. ``column`` is null for a model of bare numbers."""
    require_kind(source, MODELS)
    reader = TableReader(source)
    models = reader.read(reader.named(_REQUIRED, _OPTIONAL, "a table of models", "Give models.tsv from 'cpgkit gof'."))
    column = pl.col("column") if "column" in models else pl.lit(None, pl.String)
    return models.with_columns(column=pl.when(~column.str.to_lowercase().is_in(MISSING)).then(column))
