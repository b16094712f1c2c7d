"""Galaxy imports this package's modules to choose where a job runs."""
