"""The fast path for a GPU: compiled layers, attention straight from the cache, and CUDA graphs."""
