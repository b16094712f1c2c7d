"""Formats and coordinate conventions: the only code that reads or writes tables."""
