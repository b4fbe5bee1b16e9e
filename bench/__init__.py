"""Benchmarks. Each module with `add_arguments` and `run` is a `./dev bench` verb, listed in `cli`."""
