"""Seeded data whose truth is known, for test-data/, the tests and the benchmarks."""
