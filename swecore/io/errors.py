"""What can be wrong with a file, and the size limit."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from swecore.support.errors import Cancelled, InputError

# About a hundred times a usual acquisition.
MAX_ARRAY_BYTES = 8 * 2**30
# 4096 × 4096: over ten times the samples of the finest RF frame.
MAX_PICTURE_PIXELS = 2**24

COPY_AGAIN = "Copy or save it again."
_USE_THE_DIALOG = " Describe it in the import dialog, or give a saved --recipe."


class NeedsRecipe(InputError):
    """A readable file that leaves something unsaid, which the import dialog can ask for."""

    @property
    def cause(self) -> str:
        """The message without its advice, for use within that dialog."""
        return str(self).removesuffix(_USE_THE_DIALOG)


def needs_recipe(cause: str) -> NeedsRecipe:
    return NeedsRecipe(cause + _USE_THE_DIALOG)


def channel_data() -> InputError:
    return InputError(
        "It holds channel data, which must be beamformed first. Save the beamformed RF or IQ."
    )


def matlab_object(name: str) -> InputError:
    return InputError(
        f"{name} is a MATLAB object, string or sparse matrix. "
        "Save it as a full numeric array, or as text in single quotes."
    )


def octave_format(kind: str) -> InputError:
    return InputError(
        f"Octave saved it in its own {kind} format, which is not MATLAB's. "
        "Save it with -v7, as in: save -v7 scan.mat"
    )


def require_within_limit(shape: Sequence[int], item_bytes: int) -> None:
    size = math.prod(shape) * item_bytes
    if size > MAX_ARRAY_BYTES:
        raise InputError(
            f"An array of {dimensions(shape)} takes {size / 2**30:.3g} GiB, over the limit of "
            f"{MAX_ARRAY_BYTES // 2**30} GiB. Crop it, or save each push as a file of its own."
        )


def require_picture_within_limit(shape: Sequence[int]) -> None:
    """`shape` starts with the picture's two axes. Ask before reading its values."""
    if math.prod(shape[:2]) > MAX_PICTURE_PIXELS:
        raise InputError(
            f"A picture of {dimensions(shape[:2])} is over the limit of "
            f"{MAX_PICTURE_PIXELS / 1e6:.1f} million pixels. Crop it, or save it more coarsely."
        )


def dimensions(shape: Sequence[int]) -> str:
    return " × ".join(map(str, shape)) or "1"


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Explain a library's failure to parse: each raises many unrelated types on a bad file."""
    try:
        yield
    except (InputError, Cancelled, MemoryError):
        raise
    except Exception as error:
        detail = str(error).partition("\n")[0][:120].rstrip(". ") or type(error).__name__
        raise InputError(f"This {kind} is cut short or damaged ({detail}). {COPY_AGAIN}") from error


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name in front of any complaint about it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{name}: {cause}. Check the path and its permissions.") from error
    except MemoryError as error:
        raise InputError(f"{name}: It does not fit in memory. Crop it first.") from error
