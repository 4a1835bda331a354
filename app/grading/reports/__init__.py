"""Reports on a lot: PDF, XLSX and CSV, and their frozen copies."""
