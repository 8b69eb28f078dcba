"""What names an input: a file and, where needed, the recipe for reading it."""

from collections.abc import Hashable
from pathlib import Path

from swecore.errors import InputError
from swecore.io.recipe import Recipe
from swecore.parameters import Model

EXAMPLE_PREFIX = "example:"


class Input(Model):
    """`path` is a file's path, or "example:NAME" or "example:NAME:SEED" for a built-in one."""

    path: str
    recipe: Recipe | None = None

    @property
    def example(self) -> tuple[str, int] | None:
        """The example's name and seed, or None for a file."""
        if not self.path.startswith(EXAMPLE_PREFIX):
            return None
        name, _, seed = self.path.removeprefix(EXAMPLE_PREFIX).partition(":")
        if seed and not seed.isdecimal():
            raise InputError(f"{self.path}: the seed after the name must be a whole number.")
        return name, int(seed or 1)

    @property
    def name(self) -> str:
        if self.example:
            return self.path.removeprefix(EXAMPLE_PREFIX).replace(":", " #")
        return Path(self.path).name

    def fingerprint(self) -> Hashable:
        """A cheap key that changes whenever the contents do."""
        if self.example:
            return self.example
        try:
            status = Path(self.path).stat()
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}. Check the path.") from None
        return self, status.st_size, status.st_mtime_ns, status.st_ino
