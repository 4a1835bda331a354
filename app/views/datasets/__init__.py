"""Dialogs that shape the data set: thinning, augmenting and fusing."""
