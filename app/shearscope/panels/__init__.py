"""The docked panels around the views."""
