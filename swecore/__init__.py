"""ShearScope's computation: from ultrasound echoes to stiffness maps and their statistics."""

__version__ = "0.1.0"
