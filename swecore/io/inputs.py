"""What names an input: a file and, where needed, the recipe for reading it."""

from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

from swecore.io.recipe import Recipe
from swecore.support.errors import InputError
from swecore.support.parameters import Model

EXAMPLE_PREFIX = "example:"

# How the names of the three files of a QIBA acquisition end.
QIBA_ENDINGS = ("_parameters.mat", "_IQreal.bin", "_IQimag.bin")


class Input(Model):
    """`path` is a file's path, or "example:NAME" or "example:NAME:SEED" for a built-in one.

    others: further inputs, whose shots are combined with this one's into one acquisition.
    """

    path: str
    recipe: Recipe | None = None
    others: tuple["Input", ...] = ()

    @classmethod
    def combining(cls, inputs: Sequence["Input"]) -> "Input":
        """One acquisition of all their shots, in this order."""
        parts = [part for each in inputs for part in each.parts]
        if not parts:
            raise InputError("There is nothing to combine. Name one or more files.")
        if len({bool(part.example) for part in parts}) > 1:
            raise InputError("A built-in example cannot be combined with a file.")
        if len(set(parts)) < len(parts):
            twice = next(part for part in parts if parts.count(part) > 1)
            raise InputError(f"{twice.name} is named twice. Combine each file once.")
        return parts[0].replace(others=tuple(parts[1:]))

    @property
    def parts(self) -> tuple["Input", ...]:
        """Each of the combined inputs by itself."""
        if not self.others:
            return (self,)
        return self.replace(others=()), *(part for each in self.others for part in each.parts)

    def with_paths(self, convert: Callable[[str], str]) -> "Input":
        """This input with every file's path changed."""
        others = tuple(each.with_paths(convert) for each in self.others)
        return self if self.example else self.replace(path=convert(self.path), others=others)

    def with_recipe(self, recipe: Recipe | None) -> "Input":
        """This input with every file read by one recipe."""
        others = tuple(each.with_recipe(recipe) for each in self.others)
        return self.replace(recipe=recipe, others=others)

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

    @property
    def title(self) -> str:
        """The name, and what is combined with it."""
        if len(self.others) > 1:
            return f"{self.name} + {len(self.others)} more"
        return " + ".join(part.name for part in self.parts)

    def files(self) -> tuple[Path, ...]:
        """Every file that is read, `path` first. An example has none."""
        if self.example:
            return ()
        strips = (strip for part in self.parts for strip in part.strips())
        found = (each for strip in strips for each in (strip, *qiba_files(strip)))
        return tuple(dict.fromkeys(found))

    def strips(self) -> tuple[Path, ...]:
        """The files of a sequential acquisition from left to right, or else the one file."""
        first = Path(self.path)
        others = self.recipe.strip_files[1:] if self.recipe else ()
        return first, *(first.parent / name for name in others)

    def fingerprint(self) -> Hashable:
        """A cheap key that changes whenever the contents do."""
        if self.example:
            return tuple(part.example for part in self.parts)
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
