"""Finds, sizes and loads checkpoints."""
