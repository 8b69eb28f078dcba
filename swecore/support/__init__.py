"""Plumbing that knows nothing of ultrasound."""
