"""Real kernels, each with the arguments and the grid of one typical launch."""
