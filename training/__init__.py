"""Trains the reader and the judge. `./dev train` runs it in an environment that has PyTorch."""
