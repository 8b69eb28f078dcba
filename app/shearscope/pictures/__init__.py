"""Scanners' pictures: choosing them, giving their scale, checking them, and playing loops."""
