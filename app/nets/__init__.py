"""Torch modules: one file a network."""
