"""Studies with known numbers, for tests of summaries and exports."""

import numpy as np

import swecore
from swecore.data.grid import CartesianGrid, Image
from swecore.data.result import Result
from swecore.io.inputs import Input
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.settings import Settings
from swecore.study.model import Study
from swecore.study.outcomes import Measured, outcome_of

GRID = CartesianGrid(np.linspace(10e-3, 30e-3, 41), np.linspace(-15e-3, 15e-3, 61))
CIRCLE = swecore.circle("Liver", 8, 20, 10)
AWKWARD_NAMES = "=1+1", "<b>&", "$x^$"


def result_of(speed, method="particle-filter", kind=SpeedKind.GROUP, grid=GRID):
    speed = np.broadcast_to(np.asarray(speed, float), grid.shape)
    maps = Maps(grid, {Quantity.SPEED: speed, Quantity.CONFIDENCE: np.ones(grid.shape)}, kind)
    bmode = Image(GRID, np.random.default_rng(0).random(GRID.shape)) if grid is GRID else None
    return Result(maps, Settings(), method, bmode=bmode)


def study_of(count, rois=(CIRCLE,)):
    return Study(rois=rois).adding(*(Input(path=f"scan{n}.npz") for n in range(count)))


def measured_of(results, study=None):
    """One result, or one uniform speed, for each acquisition."""
    study = study or study_of(len(results))
    outcomes = (
        outcome_of(e, each if isinstance(each, Result) else result_of(each), study.rois_for(e))
        for e, each in zip(study.entries, results, strict=True)
    )
    return Measured(study, tuple(outcomes))
