"""Tables for training runs."""
