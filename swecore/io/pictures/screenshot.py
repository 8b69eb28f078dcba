"""Read a PNG, JPEG, TIFF or BMP picture of a scanner's screen. A TIFF's pages are a loop."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from swecore.io.errors import parsing
from swecore.io.pictures.box import Box
from swecore.io.pictures.screen import Screen, require_screen_size
from swecore.support.arrays import Array
from swecore.support.errors import InputError

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with parsing("picture"):
        try:
            image = Image.open(path, formats=_FORMATS)
        except UnidentifiedImageError:
            # Pillow's own message gives the folder, which may be named after a patient.
            raise ValueError("its header cannot be read") from None
        with image:
            yield image


def open_screenshot(path: Path) -> Screen:
    with _opened(path) as image:
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        require_screen_size(image.height, image.width, count)
        upright = ImageOps.exif_transpose(image)
        box = Box.whole((upright.height, upright.width))
        return Screen(f"{image.format} picture", box, count, partial(_pixels, path, box))


def _pixels(path: Path, screen: Box, index: int, box: Box) -> Array:
    with _opened(path) as image:
        image.seek(index)
        if image.mode == "F":
            raise InputError("This TIFF holds numbers, not a screen. Save them as .npz or .mat.")
        upright = ImageOps.exif_transpose(image)
        if (upright.height, upright.width) != screen.shape:
            raise InputError("Its pages differ in size. Save each as a file of its own.")
        if image.mode.startswith("I"):
            levels = np.asarray(upright).clip(0)
            upright = Image.fromarray((levels * (255 / max(255, levels.max()))).astype(np.uint8))
        return np.ascontiguousarray(np.asarray(upright.convert("RGB"))[box.slices])
