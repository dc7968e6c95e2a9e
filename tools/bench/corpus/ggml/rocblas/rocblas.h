// ggml needs this file to exist, and nothing from it.
