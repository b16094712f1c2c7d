"""Real Galaxy, Tool Shed and Pulsar servers on 127.0.0.1, for tests, benchmarks and ``make galaxy``."""
