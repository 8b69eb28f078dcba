"""Many acquisitions with their settings, ROIs and thresholds: the model, its file, its summary."""
