"""Tables for lots and their reports."""
