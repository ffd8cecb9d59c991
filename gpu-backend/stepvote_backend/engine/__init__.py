"""Runs token sequences through a model, computing each shared prefix once."""
