"""Elasticity and viscosity from the wave equation itself."""
