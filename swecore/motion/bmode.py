"""The grey picture of the anatomy."""

from swecore.acquisition import Frames
from swecore.grid import Image


def bmode_of(echoes: Frames) -> Image:
    raise NotImplementedError
