"""Measurements, rules, lots and reports."""
