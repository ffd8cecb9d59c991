"""Trains a PRM on the recipe of VersaPRM or of R-PRM."""
