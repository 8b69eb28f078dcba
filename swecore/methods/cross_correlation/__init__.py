"""Group speed from local delays in two dimensions."""
