"""Cytosines and their counts in any number of samples, whatever file they came from."""
