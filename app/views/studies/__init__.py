"""The Studies tab of Train."""
