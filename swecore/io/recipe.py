"""How to read a file whose layout ShearScope cannot tell by itself."""

from swecore.parameters import Model


class Recipe(Model):
    """The choices made in the import dialog."""
