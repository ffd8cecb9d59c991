"""Turns a question and its candidates into the tokens that a PRM was trained on."""
