"""Recognise a file's format and read it."""

import numpy as np

from swecore.acquisition import Acquisition, Frames, Signal
from swecore.experiment import Setup
from swecore.grid import CartesianGrid, Grid, PolarGrid
from swecore.io.inputs import Input
from swecore.progress import SILENT, Progress


def read(source: Input, progress: Progress = SILENT) -> Acquisition:
    file = dict(np.load(source.path))
    signal = next(each for each in Signal if each in file)
    grid: Grid = (
        PolarGrid(file["angle_rad"], file["radius_m"])
        if "angle_rad" in file
        else CartesianGrid(file["z_m"], file["x_m"])
    )
    setup = Setup(**{name: file[name].item() for name in Setup.model_fields if name in file})
    return Acquisition("Plain arrays", setup, Frames(signal, file[signal], grid), file["t_s"])
