"""Divergences, their noise models and differentially methylated positions: arrays in, results out."""
