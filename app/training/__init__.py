"""Datasets, the training loop and export. Runs only in a child process."""
