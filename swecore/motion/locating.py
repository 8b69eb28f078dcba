"""Decide a shot's sources from the wave and from what is stated of them."""

from swecore.data.findings import Finding, Problem
from swecore.data.motion import Motion
from swecore.data.source import Source
from swecore.motion.axis import SourceAxis, find_axes
from swecore.motion.outside import distance_outside
from swecore.motion.profiles import Profiles
from swecore.support.units import DEGREE, MM

Located = tuple[tuple[Source, ...], tuple[Finding, ...]]

# What is stated stands unless the wave differs by more. On simulated lesions, an axis is found to
# within half of these, and a column that is known only by its outflow to within half of the last.
_TOLERANCE_M, _TOLERANCE_RAD, _ROUGH_TOLERANCE_M = 0.25 * MM, 2 * DEGREE, 2 * MM
# An axis this near to the beam's direction is taken to follow it. Pushes nearly always do.
_UPRIGHT_RAD = {"needle": 1 * DEGREE, "push": 2.5 * DEGREE}
_VIBRATOR = (Source("vibrator"),)


def stated_sources(motion: Motion) -> tuple[Source, ...]:
    """What the file and the user say, before any look at the wave."""
    setup = motion.setup
    if setup.source == "vibrator":
        return _VIBRATOR
    if motion.is_ray_scan:
        return (Source("needle-across", 0.0, 0.0, radius_m=setup.source_radius_m),)
    if setup.source == "needle-across":
        return (Source("needle-across", setup.source_x_m, radius_m=setup.source_radius_m),)
    if setup.source_x_m is None:
        return ()
    return (_line(motion, setup.source_x_m, setup.source_angle_rad),)


def located(motion: Motion, across: Profiles, speed_m_s: float) -> Located:
    """The sources of a wave that is known to be there, and any corrections to tell the user of."""
    setup, stated = motion.setup, stated_sources(motion)
    if motion.is_ray_scan or setup.source == "vibrator":
        return stated, ()
    if setup.source == "needle-across":
        x_m, z_m = across.mirror_m(), Profiles.of(motion, axis=0).mirror_m()
        found = Source("needle-across", x_m, z_m, radius_m=setup.source_radius_m)
        return _reconciled(motion, found, 2 * _TOLERANCE_M) if x_m is not None else (stated, ())
    axes = find_axes(motion, speed_m_s)
    if len(axes) > 1 and setup.source != "needle":
        return _comb(motion, axes)
    if axes:
        best = max(axes, key=lambda axis: axis.symmetry)
        return _reconciled(motion, _on_axis(motion, best), _TOLERANCE_M + 3 * best.x_error_m)
    return _without_an_axis(motion, across, speed_m_s)


def _without_an_axis(motion: Motion, across: Profiles, speed_m_s: float) -> Located:
    """The source is at the edge or beyond it, or a shadow hides it, or the record began late."""
    setup, stated = motion.setup, stated_sources(motion)
    if setup.vibration_frequency_hz and setup.source is None and not stated:
        return _VIBRATOR, ()
    if len(spreading_m := across.spreading_m()) > 1 and setup.source != "needle":
        return _comb(motion, [SourceAxis(x_m, motion.beam_angle_at(x_m)) for x_m in spreading_m])
    if (x_m := across.mirror_m()) is not None:
        return _reconciled(motion, _line(motion, x_m, setup.source_angle_rad), _ROUGH_TOLERANCE_M)
    if setup.vibration_frequency_hz or not (side := across.side_of_entry()):
        return stated or _VIBRATOR, ()
    edge_m = float(motion.image_grid.x_m[0 if side < 0 else -1])
    if stated and side * (stated[0].x_at(stated[0].z_m or 0) - edge_m) > -_ROUGH_TOLERANCE_M:
        return stated, ()  # The wave tells a distance outside less well than a user knows it.
    if (distance_m := distance_outside(motion, side, speed_m_s)) is None:
        return stated or _VIBRATOR, ()
    return _reconciled(motion, _line(motion, edge_m + side * distance_m, None), _ROUGH_TOLERANCE_M)


def _comb(motion: Motion, axes: list[SourceAxis]) -> Located:
    pushes, stated_m = tuple(_on_axis(motion, axis) for axis in axes), motion.setup.source_x_m
    if stated_m is None:
        return pushes, ()
    places = ", ".join(f"{axis.x_m / MM:z.1f}" for axis in axes)
    return _told(motion, pushes, f"at x = {places} mm", f"{stated_m / MM:z.1f} mm alone")


def _reconciled(motion: Motion, found: Source, tolerance_m: float) -> Located:
    """Each stated value that the wave bears out, and the wave's own for the rest."""
    setup, x_m, angle = motion.setup, found.x_m, found.angle_rad
    assert x_m is not None
    seen, said = [], []
    if (stated_m := setup.source_x_m) is not None:
        if abs(stated_m - x_m) > tolerance_m:
            seen.append(f"at x = {x_m / MM:z.1f} mm")
            said.append(f"{stated_m / MM:z.1f} mm")
        x_m = x_m if seen and not setup.keeps_source else stated_m
    if (stated_rad := setup.source_angle_rad) is not None and found.is_in_plane:
        if is_off := abs(stated_rad - angle) > _TOLERANCE_RAD + 0.03 * abs(angle):
            seen.append(f"along a line tilted by {angle / DEGREE:z.0f}°")
            said.append(f"{stated_rad / DEGREE:z.0f}°")
        angle = angle if is_off and not setup.keeps_source else stated_rad
    sources = (Source(found.kind, x_m, found.z_m, angle, found.radius_m),)
    if not seen:
        return sources, ()
    return _told(motion, sources, ", ".join(seen), " and ".join(said))


def _told(motion: Motion, sources: tuple[Source, ...], seen: str, said: str) -> Located:
    opening = f"The wave starts {seen}, and not at the stated {said}"
    if not motion.setup.keeps_source:
        return sources, (Finding(Problem.CORRECTED, f"{opening}, so the source was moved there."),)
    message = f"{opening}, which is kept. Speeds will be wrong unless the source is really there."
    kept = stated_sources(motion) if len(sources) > 1 else sources
    return kept, (Finding(Problem.MODEL_MISMATCH, message),)


def _on_axis(motion: Motion, axis: SourceAxis) -> Source:
    beam_rad = motion.beam_angle_at(axis.x_m)
    limit = _UPRIGHT_RAD["push" if motion.setup.source == "push" else "needle"]
    is_tilted = abs(axis.angle_rad - beam_rad) > limit + 3 * axis.angle_error_rad
    return _line(motion, axis.x_m, axis.angle_rad if is_tilted else beam_rad)


def _line(motion: Motion, x_m: float, angle_rad: float | None) -> Source:
    setup = motion.setup
    angle_rad = motion.beam_angle_at(x_m) if angle_rad is None else angle_rad
    is_needle = setup.vibration_frequency_hz or angle_rad != motion.beam_angle_at(x_m)
    kind = setup.source or ("needle" if is_needle else "push")
    z_m = float(motion.image_grid.z_m.mean())
    return Source(kind, float(x_m), z_m, float(angle_rad), setup.source_radius_m)
