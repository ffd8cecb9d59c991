"""Shares one engine between callers, so that none of them can hold up another."""
