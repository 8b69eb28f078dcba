"""Describe an acquisition in words, so that a misread axis or unit can be seen."""

import numpy as np

from swecore.data.acquisition import Acquisition, Signal
from swecore.data.grid import CartesianGrid, Grid, step, usual_step
from swecore.data.setup import Setup
from swecore.io.errors import dimensions
from swecore.support.arrays import FloatArray
from swecore.support.parameters import declarations
from swecore.support.units import MM, MS, si_per

_SIGNALS = {
    Signal.RF: "RF echoes",
    Signal.IQ: "IQ echoes",
    Signal.DISPLACEMENT: "Displacement",
    Signal.VELOCITY: "Velocity",
}


def facts_of(acquisition: Acquisition) -> list[tuple[str, str]]:
    """Pairs of a label and its text."""
    facts = [("Format", acquisition.format_name)]
    frames, maps = acquisition.frames, acquisition.maps
    if frames:
        size = f"{dimensions(frames.values.shape)} ({frames.values.dtype.name})"
        facts.append(("Holds", f"{_SIGNALS[frames.signal]}, {size}"))
        if acquisition.is_plane:
            plane = f"one plane of {dimensions(frames.values.shape[1:])}, shown as a band"
            facts[-1] = "Holds", f"{_SIGNALS[frames.signal]}, {plane}"
        if len(acquisition.shots) > 1:
            facts.append(("Shots", str(len(acquisition.shots))))
    elif maps:
        facts.append(("Holds", ", ".join(map(maps.title, maps.quantities))))
        facts.append(("Valid pixels", f"{maps.valid.mean():.0%}"))
    elif acquisition.picture and acquisition.picture.colours is not None:
        facts.append(("Holds", "A colour picture, with no motion"))
    else:
        facts.append(("Holds", "A B-mode picture, with no motion"))
    if acquisition.picture:
        facts += acquisition.picture.facts
    if main := frames or maps or acquisition.bmode:
        pixels = [("Size", f"{dimensions(main.grid.shape)} pixels, not calibrated")]
        axes = _axes(main.grid) if acquisition.calibrated else pixels
        # The depths of a plane's band are not the file's.
        facts += axes[1:] if acquisition.is_plane else axes
    if frames:
        facts.append(("Time", _timing(acquisition.t_s)))
    if acquisition.line_delay_s is not None:
        facts.append(("Firing delay", f"up to {acquisition.line_delay_s.max() / MS:.3g} ms"))
    setups = [acquisition.setup_of(shot) for shot in acquisition.shots] or [acquisition.setup]
    for each in declarations(Setup):
        values = [getattr(setup, each.name) for setup in setups]
        texts = [_stated(value, each.unit) for value in values]
        if any(value is not None for value in values):
            facts.append((each.label, ", ".join(texts) if len(set(texts)) > 1 else texts[0]))
    if acquisition.truth:
        facts.append(("Truth", "known from the simulation"))
    return facts + [("Problem", fault) for fault in acquisition.faults.values()]


def _stated(value: float | str | None, unit: str) -> str:
    if value is None:
        return "not stated"
    return value if isinstance(value, str) else f"{value / si_per(unit):.5g} {unit}"


def _axes(grid: Grid) -> list[tuple[str, str]]:
    if isinstance(grid, CartesianGrid):
        return [("Depth", _span(grid.z_m / MM, "mm")), ("Lateral", _span(grid.x_m / MM, "mm"))]
    angles = _span(np.degrees(grid.angle_rad), "degrees")
    return [("Angle", angles), ("Radius", _span(grid.radius_m / MM, "mm"))]


def _span(axis: FloatArray, unit: str) -> str:
    return f"{axis[0]:z.4g} to {axis[-1]:z.4g} {unit}, {len(axis)} points {step(axis):.4g} apart"


def _timing(t_s: FloatArray | None) -> str:
    if t_s is None:
        return "frame rate not known"
    if len(t_s) < 2:
        return "one frame"
    intervals = np.diff(t_s)
    usual = usual_step(t_s)
    text = f"{t_s[0] / MS:.4g} to {t_s[-1] / MS:.4g} ms, {len(t_s)} frames at {1 / usual:.5g} Hz"
    is_even = np.allclose(intervals, usual, rtol=0.01)
    return text if is_even else f"{text}, with gaps of up to {intervals.max() / MS:.3g} ms"
