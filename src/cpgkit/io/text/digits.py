"""Numbers rounded so that their shortest spelling, which Polars writes, has at most seven significant digits."""

import numpy as np
import polars as pl

from cpgkit.core.arrays import Floats

#: With six, a number could be off by five millionths of itself.
DIGITS = 7

_POWERS = np.array([float(10**exponent) for exponent in range(23)])  # the powers of ten that a float holds exactly


def rounded(values: Floats) -> Floats:
    """Digits before the point are all kept, since a large number may be a count or a position."""
    with np.errstate(divide="ignore", invalid="ignore"):
        decimals = DIGITS - 1 - np.floor(np.log10(np.abs(values)))
        scale = _POWERS.take(decimals.astype(np.intp), mode="clip")  # any will do for 0, NaN and infinity
    result = np.rint(values * scale) / scale
    if len(tiny := np.flatnonzero((decimals >= len(_POWERS)) & (values != 0))):
        result[tiny] = _rounded_as_text(values[tiny], decimals[tiny])
    return result


def _rounded_as_text(values: Floats, decimals: Floats) -> Floats:
    """Division by an inexact power of ten would leave stray last digits. Parsing leaves none."""
    half = 10 ** (decimals / 2)  # the whole power may be too large for a float
    digits, exponents = (pl.Series(part).cast(pl.Int64) for part in (np.rint(values * half * half), -decimals))
    return pl.select(pl.concat_str(digits, exponents, separator="e").cast(pl.Float64)).to_series().to_numpy()
