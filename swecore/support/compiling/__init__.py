"""Compile each kernel once: a cache that cannot go stale, and the first run that fills it."""
