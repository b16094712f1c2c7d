"""Defaults that the options of more than one analysis share."""

#: The reads that a cytosine needs for its level to count.
MIN_COVERAGE = 3
