"""Differences in methylation between groups of samples, at a false discovery rate."""
