"""Methylation across boundaries, free of the Yule-Simpson effect: arrays in, results out."""
