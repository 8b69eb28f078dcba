"""What names an input: a file and, where needed, the recipe for reading it."""

from collections.abc import Hashable
from pathlib import Path

from swecore.io.recipe import Recipe
from swecore.support.errors import InputError
from swecore.support.parameters import Model

EXAMPLE_PREFIX = "example:"

# How the names of the three files of a QIBA acquisition end.
QIBA_ENDINGS = ("_parameters.mat", "_IQreal.bin", "_IQimag.bin")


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

    def files(self) -> tuple[Path, ...]:
        """Every file that is read, `path` first. An example has none."""
        if self.example:
            return ()
        found = (each for strip in self.strips() for each in (strip, *qiba_files(strip)))
        return tuple(dict.fromkeys(found))

    def strips(self) -> tuple[Path, ...]:
        """The files of a sequential acquisition from left to right, or else the one file."""
        first = Path(self.path)
        others = self.recipe.strip_files[1:] if self.recipe else ()
        return first, *(first.parent / name for name in others)

    def fingerprint(self) -> Hashable:
        """A cheap key that changes whenever the contents do."""
        if self.example:
            return self.example
        try:
            statuses = [path.stat() for path in self.files()]
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}. Check the path.") from None
        return self, *((each.st_size, each.st_mtime_ns, each.st_ino) for each in statuses)


def qiba_files(path: Path) -> tuple[Path, ...]:
    """The parameters, I and Q files of the QIBA acquisition that `path` is part of, if any."""
    for ending in QIBA_ENDINGS:
        if path.name.endswith(ending):
            trio = tuple(path.with_name(path.name.removesuffix(ending) + e) for e in QIBA_ENDINGS)
            # Any MATLAB file may be called "…_parameters.mat".
            if path != trio[0] or any(each.exists() for each in trio[1:]):
                return trio
    return ()
