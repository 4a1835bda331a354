"""The project database: schema, queries, edits and undo."""
