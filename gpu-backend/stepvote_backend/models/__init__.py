"""Finds, downloads and loads a model."""
