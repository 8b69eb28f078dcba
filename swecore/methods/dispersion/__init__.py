"""Elasticity and viscosity from how a push's wave disperses and fades."""
