"""Local sites, servers and a runner for the tests and the benchmarks."""
