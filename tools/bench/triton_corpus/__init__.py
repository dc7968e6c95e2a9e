"""Launches of Triton kernels, for benchmarks and tests that have no GPU or PyTorch."""
