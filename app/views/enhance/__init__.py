"""The Enhance workspace."""
