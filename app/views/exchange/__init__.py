"""Importing, exporting and handing over, from the window."""
