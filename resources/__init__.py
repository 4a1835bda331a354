"""Icons, product templates and translations."""
