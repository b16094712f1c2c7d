"""Observed/expected ratios, their modes and the methylation call: arrays in, results out."""
