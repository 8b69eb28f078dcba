"""Whole liver exams on simulated livers, against the group speed of the wave without its noise."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from swecore.data.roi import Circle, Roi
from swecore.export.plain import write_acquisition
from swecore.export.table import Column, Row, Table
from swecore.io.inputs import Input
from swecore.methods.group_speed import PATH_M
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.simulation import waves
from swecore.simulation.acquiring import true_sources
from swecore.simulation.cases import Case
from swecore.simulation.scenario import Scenario
from swecore.simulation.sources import FocusedPush, Push
from swecore.study.exam import Job
from swecore.study.guideline import ACQUISITIONS_NEEDED
from swecore.study.liver import LiverReading, read_liver
from swecore.study.model import Study
from swecore.study.running import measure_study
from swecore.support.progress import SILENT, Progress
from swecore.support.units import KPA, MM

ACQUISITIONS = ACQUISITIONS_NEEDED["2d"]
_TOLERANCE = 0.05


@dataclass(frozen=True)
class ExamTrial:
    name: str
    true_speed_m_s: float
    reading: LiverReading

    @property
    def error(self) -> float:
        """Of the median speed, as a share of the true one."""
        return self.reading.speed.median / self.true_speed_m_s - 1


def run_exams(
    livers: Mapping[str, Case], settings: Settings, seed: int = 1, progress: Progress = SILENT
) -> list[ExamTrial]:
    """An exam of each liver, from files, with one seed for each acquisition from `seed` on."""
    trials = []
    for index, (name, case) in enumerate(livers.items()):
        step = progress.part(index / len(livers), (index + 1) / len(livers))
        study = Study(job=Job.LIVER_EXAM, settings=settings)
        study = study.with_roi(Roi(name="Liver", shape=circle_beside_push(case.scenario)))
        with TemporaryDirectory() as folder:
            for number in range(ACQUISITIONS):
                path = Path(folder, f"{name}-{number + 1}.npz")
                making = step.part(number / ACQUISITIONS / 2, (number + 1) / ACQUISITIONS / 2)
                write_acquisition(path, case.acquire(seed + number, making))
                study = study.adding(Input(path=str(path)))
            (reading,) = read_liver(measure_study(study, Pipeline(), step.part(0.5, 1)))
        trials.append(ExamTrial(name, true_group_speed(case.scenario), reading))
    return trials


def circle_beside_push(scenario: Scenario) -> Circle:
    """10 mm wide, from 4 to 14 mm beside the push's focus, on the side with more of the picture."""
    push = scenario.source
    if isinstance(push, FocusedPush):
        start, along = complex(push.beams_x_m[0], scenario.beams.face_z_m), push.foci_m[0]
        turn = np.exp(-1j * push.angle_rad)
    else:
        assert isinstance(push, Push)
        start, along, turn = complex(push.x_m), push.z_m, 1
    centre = start + turn * complex(np.copysign(PATH_M, -start.real), along)
    return Circle(x_m=centre.real, z_m=centre.imag, diameter_m=10 * MM)


def true_group_speed(scenario: Scenario) -> float:
    """In m/s, from a line through the times at which each beam's mean velocity peaks in the circle.

    It shares nothing with the exam's own reading, which comes from fitted moduli.
    """
    scan, (source,), t_s = scenario.beams, true_sources(scenario), scenario.record.t_s
    z_m, x_m = scan.positions(scan.ranges_m)
    inside = circle_beside_push(scenario).contains(z_m, x_m)
    cells = inside.sum(axis=0)
    weights = inside[:, cells > 0] / cells[cells > 0]
    assert source.x_m is not None
    assert source.z_m is not None
    angle = source.angle_rad
    across_m = (x_m - source.x_m) * np.cos(angle) - (z_m - source.z_m) * np.sin(angle)
    distance_m = np.abs(np.sum(weights * across_m[:, cells > 0], axis=0))
    displacement = waves.along_beam(waves.remembered(scenario))[:, cells > 0][..., t_s > 0]
    velocity = np.diff(np.einsum("zx,zxt->xt", weights, displacement))
    frame = velocity.argmax(axis=1)
    timed = (frame > 0) & (frame < velocity.shape[1] - 1)
    before, top, after = (velocity[timed, frame[timed] + step] for step in (-1, 0, 1))
    peak = frame[timed] + (before - after) / (before - 2 * top + after) / 2
    slowness = np.polyfit(distance_m[timed], peak, 1, w=np.sqrt(cells[cells > 0][timed]))[0]
    return float(scenario.record.frame_rate_hz / slowness)


def exams_table(trials: list[ExamTrial]) -> Table:
    counted = sum(each.reading.n for each in trials)
    close = sum(abs(each.error) <= _TOLERANCE for each in trials)
    summary = (
        f"{counted} of {ACQUISITIONS * len(trials)} acquisitions count, and {close} of "
        f"{len(trials)} median speeds are within {_TOLERANCE:.0%}."
    )
    return Table.of("Liver exams", [_row(each) for each in trials], (summary,))


def _row(trial: ExamTrial) -> Row:
    reading = trial.reading
    return {
        Column("Liver"): trial.name,
        Column("Counted", 0): reading.n,
        Column("True speed (m/s)", 2): trial.true_speed_m_s,
        Column("Median (m/s)", 2): reading.speed.median,
        Column("Error (%)", 1): 100 * trial.error,
        Column("Stiffness (kPa)", 1): reading.modulus.median / KPA,
        Column("IQR/median (%)", 1): 100 * reading.modulus.iqr_over_median,
        Column("3μ₁ (kPa)", 1): 3 * reading.elasticity.median / KPA,
        Column("μ₂ (Pa·s)", 2): reading.viscosity.median,
    }
