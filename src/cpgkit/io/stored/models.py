"""Reading models.tsv, which gof writes for dmp.

Users keep this file, so later releases must read it: columns may be added, but none renamed or given a new meaning.
"""

from collections.abc import Sequence

import polars as pl

from cpgkit.io.kinds import MODELS, require_kind
from cpgkit.io.text.layout import MISSING
from cpgkit.io.text.names import has_data_extension, sample_names
from cpgkit.io.text.reader import TableReader
from cpgkit.io.text.streams import Source

_REQUIRED = {"sample": str, "model": str, **dict.fromkeys(("alpha", "scale", "psi", "mu"), float)}
_OPTIONAL = {
    "n": int,
    "critical_value": float,
    "share_above": float,
    **dict.fromkeys(("status", "choice", "reason", "column", "absolute"), str),
}


def read_models(source: Source, samples: Sequence[str]) -> pl.DataFrame:
    """A row for each sample and model, with its ``line``. ``column`` is null for a model of bare numbers.

    Galaxy keeps a file's extensions in a sample's name, and the command does not. A name that differs from one of
    ``samples`` only in that becomes that one.
    """
    require_kind(source, MODELS)
    reader = TableReader(source)
    models = reader.read(reader.named(_REQUIRED, _OPTIONAL, "a table of models", "Give the one from 'cpgkit gof'."))
    column = pl.col("column") if "column" in models else pl.lit(None, pl.String)
    stored = set(models["sample"])
    unmatched = {_stem(name): name for name in samples if name not in stored}
    renamed = {name: unmatched.get(_stem(name), name) for name in stored - set(samples)}
    return models.with_columns(
        pl.col("sample").replace(renamed), column=pl.when(~column.str.to_lowercase().is_in(MISSING)).then(column)
    )


def _stem(name: str) -> str:
    return sample_names([name])[0] if has_data_extension(name) else name
