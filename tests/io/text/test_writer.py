import math
from io import BytesIO

import numpy as np

from cpgkit.io.text.writer import write_table


def written(values, **how):
    write_table({"x": values}, stream := BytesIO(), header=False, **how)
    return stream.getvalue().decode().split()


def test_numbers_of_any_size_get_seven_digits():
    random = np.random.default_rng(1)
    values = random.normal(size=20_000) * 10 ** random.uniform(-305, 6, 20_000)
    assert [float(text) for text in written(values)] == [float(f"{value:.6e}") for value in values]


def test_whole_tiny_and_missing_numbers_survive():
    values = [123456789012.0, 0.1 + 0.2, 0.0, 5e-324, 1.23456789e-300, 1e300, -math.inf, math.nan, None]
    assert written(values) == ["123456789012.0", "0.3", "0.0", "5e-324", "1.234568e-300", "1e+300", "-Inf", "NA", "NA"]


def test_a_table_that_is_read_back_keeps_every_digit():
    assert written([1 / 3], exact=True) == ["0.3333333333333333"]
