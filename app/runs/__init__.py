"""The catalogue, run settings, and supervision of the training process."""
