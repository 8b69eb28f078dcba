"""The table of each ROI's value in every distinct map of a scanner's loop."""

from collections.abc import Sequence
from math import nan

from swecore.analysis.loop import TimeCourse, time_course
from swecore.data.acquisition import Acquisition
from swecore.data.picture import Loop
from swecore.data.roi import Roi
from swecore.export.table import Column, Row, Table
from swecore.maps import Quantity
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress
from swecore.support.units import KPA

_NOTE = (
    "The scanner's own values, read from its colours. A map counts once, however many frames show "
    "it, and has no mean for an ROI of which it fills less than half."
)


def measure_loop(
    acquisition: Acquisition,
    rois: Sequence[Roi],
    min_confidence: float,
    progress: Progress = SILENT,
) -> Table:
    loop, maps = acquisition.picture and acquisition.picture.loop, acquisition.maps
    if not (loop and loop.decode and maps):
        raise InputError("This is not a scanner's loop with a scale. Give one, and its recipe.")
    found = loop.decode(progress)
    return loop_table(loop, [time_course(found, maps, roi, min_confidence) for roi in rois])


def loop_table(loop: Loop, courses: Sequence[TimeCourse]) -> Table:
    """A row for each ROI and map, and then one for the ROI's median."""
    modulus, speed = Column("E mean (kPa)", 2), Column("Speed mean (m/s)", 3)
    rows: list[Row] = []
    for course in courses:
        name: Row = {Column("ROI"): course.roi.name}
        for index, frames in enumerate(course.frames):
            row: Row = {
                Column("Map"): str(index + 1),
                Column("First frame", 0): frames.start + 1,
                Column("Last frame", 0): frames.stop,
                Column("Time (s)", 2): nan if loop.t_s is None else float(loop.t_s[frames.start]),
                modulus: float(course.means[Quantity.YOUNGS_MODULUS][index]) / KPA,
                speed: float(course.means[Quantity.SPEED][index]),
                Column("Valid (%)", 0): 100 * float(course.valid_shares[index]),
            }
            rows.append(name | row)
        middle: Row = {
            Column("Map"): f"Median of {course.counted(Quantity.SPEED).size}",
            modulus: course.median(Quantity.YOUNGS_MODULUS) / KPA,
            speed: course.median(Quantity.SPEED),
        }
        rows.append(name | middle)
    return Table.of("Loop", rows, [_NOTE])
