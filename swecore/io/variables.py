"""The variables of a .npz, .mat or .h5 file as one kind of tree, read only when asked for."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from swecore.io.errors import MAX_PICTURE_PIXELS, dimensions, require_within_limit
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress

# Large arrays are read in pieces of this size, between which the user can cancel.
PIECE_BYTES = 2**23

_MAX_NESTING = 6
# Longer cell and struct arrays are a scanner's event lists, which take seconds to walk.
_MAX_WALKED_ELEMENTS = 32
_MAX_TEXT_LENGTH = 1000
_COMPLEX_PARTS = (("r", "i"), ("re", "im"), ("real", "imag"), ("real", "imaginary"), ("i", "q"))


@dataclass(frozen=True)
class Variable:
    """An array, with its axes in the order that the program which saved it shows."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    load: Callable[[Progress], Array]

    @classmethod
    def holding(cls, name: str, value: Any) -> "Variable":
        values = np.asarray(value)
        return cls(name, values.shape, values.dtype, lambda progress: values)

    @classmethod
    def stored(
        cls,
        name: str,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        load: Callable[[Progress], Array],
    ) -> "Variable":
        """An array in a file. Records of a real and an imaginary part are complex numbers."""
        parts = complex_parts(dtype.names or ())
        if parts is None or any(dtype[part].kind not in "iuf" for part in parts):
            return cls(name, shape, dtype, load)

        def load_complex(progress: Progress) -> Array:
            records = load(progress)
            return complex_from(*(records[part] for part in parts))

        return cls(name, shape, np.dtype(np.complex64), load_complex)

    @property
    def is_numeric(self) -> bool:
        return self.dtype.kind in "biufc"

    @property
    def long_shape(self) -> tuple[int, ...]:
        """Without the axes of length 1, which programs add and drop freely."""
        return tuple(length for length in self.shape if length != 1)

    @property
    def is_picture(self) -> bool:
        """Whether it could be a picture, or a movie of them."""
        return self.is_numeric and len(self.long_shape) >= 2 and 0 not in self.shape

    def numbers(self, progress: Progress = SILENT) -> Array:
        """The values as stored, unless compiled code cannot take their type."""
        if not self.is_numeric:
            raise InputError(f"{self.name} does not hold numbers. Save it as a numeric array.")
        require_within_limit(self.shape, self.dtype.itemsize)
        values = self.load(progress)
        if values.dtype.char in "?eg":
            return values.astype(np.float32)
        return values.astype(values.dtype.newbyteorder("="), copy=False)

    def vector(self) -> FloatArray:
        if len(self.long_shape) > 1 or self.dtype.kind == "c":
            raise InputError(
                f"{self.name} is {dimensions(self.shape)} ({self.dtype.name}). "
                "Save it as one row or column of real numbers."
            )
        if math.prod(self.shape) > MAX_PICTURE_PIXELS:
            raise InputError(f"{self.name} is too long for an axis. Save one value for each line.")
        return self.numbers().astype(float).ravel()

    def scalar(self) -> float | str | None:
        """The one number or word held; None for an empty array or NaN."""
        if 0 in self.shape:
            return None
        if self.dtype.kind in "US" and np.prod(self.shape) <= _MAX_TEXT_LENGTH:
            parts = self.load(SILENT).ravel().tolist()
            text = "".join(p.decode(errors="replace") if isinstance(p, bytes) else p for p in parts)
            return text.strip() or None
        if self.long_shape:
            raise InputError(f"{self.name} is {dimensions(self.shape)}. Save it as one value.")
        value = float(self.vector()[0])
        return None if np.isnan(value) else value


@dataclass(frozen=True)
class Group:
    """A file, HDF5 group or struct. A cell or struct array has members named "1", "2" and so on.

    Calling a member opens it, so one that is unreadable troubles only those who need it.

    identity: equal for groups that are links to the same one; None where there are no links.
    may_be_reversed: whether MATLAB could have written its arrays, axes reversed, and left no sign.
    """

    name: str
    members: Mapping[str, Callable[[], "Variable | Group"]]
    attributes: Mapping[str, Any] = field(default_factory=dict)
    identity: Hashable = None
    may_be_reversed: bool = False

    @classmethod
    def of(cls, name: str, items: Mapping[str, Any], opener: Callable[[str, Any], Any]) -> "Group":
        """A group whose members are opened by `opener(path, item)`."""
        prefix = f"{name}/" if name else ""
        return cls(name, {key: partial(opener, prefix + key, item) for key, item in items.items()})

    def __contains__(self, name: str) -> bool:
        return any(key.casefold() == name.casefold() for key in self.members)

    def has(self, name: str) -> bool:
        """Whether it holds a value: people save an empty array where they have none."""
        node = self.get(name)
        return bool(node.members) if isinstance(node, Group) else bool(node and all(node.shape))

    def get(self, path: str) -> "Variable | Group | None":
        """The node at a path such as "PData/2/Size", in any letter case."""
        name, _, rest = path.partition("/")
        keys = [key for key in self.members if key.casefold() == name.casefold()]
        if name not in keys and len(keys) > 1:
            raise InputError(f"It holds both {' and '.join(keys)}. Keep only one of them.")
        if not keys:
            return None
        node = self.members[name if name in keys else keys[0]]()
        if not rest:
            return node
        return node.get(rest) if isinstance(node, Group) else None

    def variable(self, path: str) -> Variable:
        node = self.get(path)
        if isinstance(node, Group):
            node = node._as_array()
        if not isinstance(node, Variable):
            full_path = f"{self.name}/{path}".lstrip("/")
            raise InputError(f"It has no array named {full_path}. Save the file with one.")
        return node

    def _as_array(self) -> "Variable | Group | None":
        """What a cell of one element or none holds, or a struct of real and imaginary parts."""
        if parts := complex_parts(self.members):
            real, imaginary = map(self.get, parts)
            if isinstance(real, Variable) and isinstance(imaginary, Variable):
                return _joined(self.name, real, imaginary)
        if list(self.members) == ["1"]:
            return self.get("1")
        return None if self.members else Variable.holding(self.name, [])

    def vector(self, path: str) -> FloatArray:
        return self.variable(path).vector()

    def scalar(self, path: str) -> float | str | None:
        return None if self.get(path) is None else self.variable(path).scalar()

    def number(self, path: str) -> float | None:
        value = self.scalar(path)
        if isinstance(value, str):
            raise InputError(f"{path} is the text {value!r}. Save it as a number.")
        return value

    def elements(self, path: str) -> list["Variable | Group"]:
        """The elements of a cell or struct array. Anything else is its own only element."""
        node = self.get(path)
        if isinstance(node, Group) and "1" in node.members:
            return [member() for member in node.members.values()]
        return [] if node is None else [node]

    def structs(self, path: str) -> list["Group"]:
        return [each for each in self.elements(path) if isinstance(each, Group)]

    def walk(self, depth: int = _MAX_NESTING) -> Iterator["Variable | Group"]:
        """Every readable node below this one, parents first, and a linked group only once."""
        return self._walk(depth, {self.identity})

    def _walk(self, depth: int, seen: set[Hashable]) -> Iterator["Variable | Group"]:
        if depth == 0 or str(_MAX_WALKED_ELEMENTS + 1) in self.members:
            return
        for member in self.members.values():
            with suppress(InputError):
                node = member()
                if isinstance(node, Variable):
                    yield node
                elif node.identity is None or node.identity not in seen:
                    seen.add(node.identity)
                    yield node
                    yield from node._walk(depth - 1, seen)


def complex_parts(names: Iterable[str]) -> tuple[str, str] | None:
    """The real and the imaginary part's names, if that is what these are."""
    spelt = {name.lower(): name for name in names}
    pair = next((pair for pair in _COMPLEX_PARTS if set(pair) == set(spelt)), None)
    return pair and (spelt[pair[0]], spelt[pair[1]])


def _joined(name: str, real: Variable, imaginary: Variable) -> Variable:
    def load(progress: Progress) -> Array:
        first, second = progress.part(0, 0.5), progress.part(0.5, 1)
        return complex_from(real.numbers(first), imaginary.numbers(second))

    return Variable(name, real.shape, np.dtype(np.complex64), load)


def numbered(items: Any) -> dict[str, Any]:
    return {str(number): item for number, item in enumerate(items, 1)}


def complex_from(real: Array, imaginary: Array) -> Array:
    if real.shape != imaginary.shape or np.iscomplexobj(real) or np.iscomplexobj(imaginary):
        raise InputError(
            f"I is {dimensions(real.shape)} and Q is {dimensions(imaginary.shape)}. "
            "Give two real arrays of one size."
        )
    values = np.empty_like(real, np.complex64)
    values.real, values.imag = real, imaginary
    return values
