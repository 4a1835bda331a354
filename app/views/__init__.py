"""Qt widgets, one subpackage a workspace."""
