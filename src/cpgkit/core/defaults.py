"""Defaults that the options of more than one analysis share."""

#: The reads that a cytosine needs for its level to count.
MIN_COVERAGE = 3

#: The column of a divergence table that gof reads and fits, unless it is told another.
DEFAULT_DIVERGENCE = "hdiv"
