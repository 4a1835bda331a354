"""The catalogue, the shipped models and their cards."""
