"""The Grade workspace: from photos of trays to a verdict and a report."""
