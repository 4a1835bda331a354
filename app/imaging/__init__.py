"""Pixels: decoding, enhancing, cropping and rendering."""
