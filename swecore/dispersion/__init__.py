"""Wavenumbers and moduli across frequency: the workings of the `dispersion` method."""
