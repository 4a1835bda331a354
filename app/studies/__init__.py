"""Comparisons of settings and runs, and their statistics."""
