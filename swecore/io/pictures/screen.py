"""What a picture file holds, whatever its format: a scanner's screen, once or as a loop."""

from collections.abc import Callable
from dataclasses import dataclass, field

from swecore.data.picture import Subject
from swecore.io.errors import dimensions
from swecore.io.pictures.box import Box
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError

# A 4K screen has 8.3 million pixels, and a minute of video 1800 frames.
MAX_PIXELS = 20_000_000
MAX_FRAMES = 5000


@dataclass(frozen=True)
class CalibratedRegion:
    """A part of the screen that the file calibrates.

    origin_m, step_m: (depth, lateral) position of its first pixel, and from one to the next.
    """

    box: Box
    origin_m: tuple[float, float]
    step_m: tuple[float, float]
    is_tissue: bool = True


@dataclass(frozen=True, eq=False)
class Screen:
    """pixels: gives a part of a frame, counting from 0, as (row, column, RGB) bytes. It reads
        the file each time, from any thread, so that a long loop is never held whole.
    t_s: the frames' times, if the file states them.
    """

    format_name: str
    box: Box
    frame_count: int
    pixels: Callable[[int, Box], Array]
    regions: tuple[CalibratedRegion, ...] = ()
    t_s: FloatArray | None = None
    subject: Subject = field(default_factory=Subject)

    @property
    def is_loop(self) -> bool:
        return self.frame_count > 1

    def frame(self, index: int) -> Array:
        return self.pixels(index, self.box)


def require_screen_size(rows: int, columns: int, frames: int) -> None:
    if rows * columns > MAX_PIXELS or frames > MAX_FRAMES:
        raise InputError(
            f"A picture of {dimensions((rows, columns, frames))} is over the limit of "
            f"{MAX_PIXELS // 10**6} million pixels a frame and {MAX_FRAMES} frames. Crop it."
        )
