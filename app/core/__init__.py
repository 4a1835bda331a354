"""Plain types and arithmetic that every layer shares."""
