"""Tissue classes: tuning thresholds by eye, and learning them from labelled ROIs."""
