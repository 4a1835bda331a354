"""Training detectors: their pictures, assignment, losses and export."""
