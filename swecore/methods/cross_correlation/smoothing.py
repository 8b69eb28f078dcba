"""A Gaussian blur in single precision, for methods that need dozens of them for one map."""

import numpy as np

from swecore.support.arrays import Array, FloatArray
from swecore.support.kernel import kernel

_REACH_SDS = 2.5


class Blur:
    """SciPy's `gaussian_filter(truncate=2.5)` for pictures of one shape, several times quicker.

    sds: along rows and columns, in pixels.
    """

    def __init__(self, shape: tuple[int, int], sds: FloatArray) -> None:
        self._down, self._across = map(_window, shape, sds)

    def __call__(self, picture: Array) -> FloatArray:
        return _blur(np.ascontiguousarray(picture, np.float32), *self._down, *self._across)


def _window(count: int, sd: float) -> tuple[FloatArray, Array]:
    """The taps, and the pixel found at each place of an axis that is mirrored at its ends."""
    reach = int(_REACH_SDS * sd + 0.5)
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sd) ** 2)
    mirrored = np.pad(np.arange(count, dtype=np.uintp), reach, "symmetric")
    return (taps / taps.sum()).astype(np.float32), mirrored


@kernel
def _blur(
    picture: FloatArray, down: FloatArray, rows: Array, across: FloatArray, columns: Array
) -> FloatArray:
    height, width = picture.shape
    blurred = np.empty((height, width), np.float32)
    line, mirrored = np.empty(width, np.float32), np.empty(len(columns), np.float32)
    for row in range(height):
        for i in range(width):
            line[i] = blurred[row, i] = 0
        for j in range(len(down)):
            tap, source = down[j], rows[row + j]
            for i in range(width):
                line[i] += tap * picture[source, i]
        for i in range(len(columns)):
            mirrored[i] = line[columns[i]]
        for j in range(len(across)):
            tap = across[j]
            for i in range(width):
                blurred[row, i] += tap * mirrored[i + j]
    return blurred
