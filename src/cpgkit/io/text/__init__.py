"""Streams, delimited tables and output files."""
