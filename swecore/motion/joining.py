"""Make one set of shots, of one piece of tissue, from the recordings of one or more files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swecore.data.acquisition import MAX_SHOTS, shared_setup
from swecore.data.findings import Finding, Problem
from swecore.data.grid import CartesianGrid, Grid, Image, Point
from swecore.motion.alignment import tissue_shift
from swecore.motion.recording import Recording, TrackedShot
from swecore.motion.regridding import common_grid
from swecore.support.errors import InputError
from swecore.support.progress import Progress
from swecore.support.units import MM

# A shift under this is less than any map resolves, and is not worth interpolating the wave for.
_NEGLIGIBLE_M = 0.15 * MM
# Each candidate for the reference costs a comparison with every shot.
_CANDIDATES = 3

_MOVED = (
    "Its echoes do not match the other shots', so the tissue has moved out of the plane or "
    "deformed. Keep the probe still; or, if it did not move, turn off "
    "Align shots (align_shots)."
)
_ELSEWHERE = "Its picture is of another kind than the other shots', or lies far from theirs."


def joined(recordings: Sequence[Recording], names: Sequence[str]) -> Recording:
    """All their shots in order, each named by its number and, among several files, its file."""
    first = recordings[0]
    if len(recordings) == 1:
        return replace(first, shots=_numbered(first.shots, [""] * len(first.shots)))
    files = list(zip(names, recordings, strict=True))
    for name, recording in files:
        if not recording.shots:
            raise InputError(f"{name} holds no frames, so it cannot be combined as a shot.")
    shots = [shot for each in recordings for shot in each.shots]
    if len(shots) > MAX_SHOTS:
        raise InputError(f"These files hold {len(shots)} shots. Combine at most {MAX_SHOTS}.")
    acquisition = replace(
        first.acquisition,
        setup=shared_setup([shot.setup for shot in shots]),
        faults={
            setting: f"{name}: {fault}" if recording is not first else fault
            for name, recording in reversed(files)
            for setting, fault in recording.acquisition.faults.items()
        },
    )
    endings = [f" ({name})" for name, recording in files for _ in recording.shots]
    return replace(first, acquisition=acquisition, shots=_numbered(shots, endings))


def _numbered(shots: Sequence[TrackedShot], endings: Sequence[str]) -> tuple[TrackedShot, ...]:
    return tuple(replace(s, name=f"Shot {n + 1}{endings[n]}") for n, s in enumerate(shots))


def placements(shots: Sequence[TrackedShot], progress: Progress) -> dict[int, Point | None]:
    """By index, each shot's `tissue_shift` from the first that most others match, which leads.

    Shots with no echoes are not listed, since nothing shows whether they moved.
    """
    pictures = {n: shot.bmode for n, shot in enumerate(shots) if shot.bmode and shot.tracked}
    best: dict[int, Point | None] = {}
    for number in list(pictures)[:_CANDIDATES]:
        shifts = {number: Point(0.0, 0.0), **_shifts_from(number, pictures, progress)}
        best = max(best, shifts, key=_matched)
        if 2 * _matched(best) >= len(pictures):
            break
    return best


def _shifts_from(
    number: int, pictures: dict[int, Image], progress: Progress
) -> dict[int, Point | None]:
    others = [n for n in pictures if n != number]
    shifts = progress.map(lambda n: tissue_shift(pictures[number], pictures[n]), others)
    return dict(zip(others, shifts, strict=True))


def _matched(shifts: dict[int, Point | None]) -> int:
    return sum(shift is not None for shift in shifts.values())


def aligned(recording: Recording, shifts: dict[int, Point | None]) -> Recording:
    """Each shot moved back to where the leading shot saw the tissue, or else excluded."""
    shots = [
        _moved_back(shot, shifts[number]) if number in shifts else shot
        for number, shot in enumerate(recording.shots)
    ]
    grids: list[Grid] = []
    for number, shot in enumerate(shots):
        if shot.tracked and not shot.exclusion:
            if common_grid([*grids, shot.tracked.frames.grid]):
                grids.append(shot.tracked.frames.grid)
            else:
                shots[number] = replace(shot, exclusion=_ELSEWHERE)
    acquisition = recording.acquisition
    if leader := next(iter(shifts), 0):
        acquisition = replace(acquisition, bmode=shots[leader].bmode)
    return replace(recording, acquisition=acquisition, shots=tuple(shots))


def _moved_back(shot: TrackedShot, shift: Point | None) -> TrackedShot:
    if shift and np.hypot(*shift) < _NEGLIGIBLE_M:
        return shot
    tracked = shot.tracked
    if not (shift and tracked and isinstance(grid := tracked.frames.grid, CartesianGrid)):
        return replace(shot, exclusion=_MOVED)
    finding = Finding(
        Problem.CORRECTED,
        f"The tissue had moved {shift.x_m / MM:z.1f} mm laterally and {shift.z_m / MM:z.1f} mm in "
        "depth, and was aligned.",
    )
    frames = replace(tracked.frames, grid=CartesianGrid(grid.z_m - shift.z_m, grid.x_m - shift.x_m))
    x_m = shot.setup.source_x_m
    return replace(
        shot,
        tracked=replace(tracked, frames=frames, findings=(*tracked.findings, finding)),
        setup=shot.setup.replace(source_x_m=None if x_m is None else x_m - shift.x_m),
    )
