"""From a scenario and its wave to an acquisition that carries its truth."""

from collections.abc import Callable

import numpy as np

from swecore.data.acquisition import Acquisition, Frames, Shot, Signal, shared_setup
from swecore.data.setup import DEFAULT_SOUND_SPEED_M_S, Setup
from swecore.data.source import Source
from swecore.maps import Maps
from swecore.simulation.scenario import Scenario, SectorScan
from swecore.simulation.sources import FocusedPush, Needle, NeedleAcross, Push, Vibrator
from swecore.simulation.waves import along_beam, solve
from swecore.support.arrays import FloatArray
from swecore.support.progress import SILENT, Progress

FORMAT_NAME = "Simulation"

_WAVE_SHARE = 0.6


def simulate(
    scenario: Scenario,
    seed: int = 1,
    progress: Progress = SILENT,
    solver: Callable[[Scenario, Progress], FloatArray] = solve,
) -> Acquisition:
    """Run a whole experiment. The seed sets its speckle and its noise."""
    frames, count = [], len(scenario.sources)
    for index, shot in enumerate(scenario.shots):
        step = progress.part(index / count, (index + 1) / count)
        wave = solver(shot, step.part(0, _WAVE_SHARE, "Solving the wave"))
        frames.append(observe(shot, wave, seed, step.part(_WAVE_SHARE, 1), index))
    return acquisition_of(scenario, *frames)


def observe(
    scenario: Scenario, wave: FloatArray, seed: int, progress: Progress = SILENT, shot: int = 0
) -> Frames:
    """What is recorded of a wave: echoes, or with no scanner, the motion in white noise."""
    if scenario.scanner:
        from swecore.simulation.echoes import echoes  # Imports Numba.

        return echoes(scenario, wave, seed, progress.part(0, 1, "Simulating echoes"), shot)
    wave = motion_on_grid(scenario, wave)
    deviation = np.sqrt(np.mean(np.square(wave, dtype=float)) * 10 ** (-scenario.snr_db / 10))
    noise = np.random.default_rng([seed, shot]).standard_normal(wave.shape, np.float32)
    signal = Signal.VELOCITY if isinstance(scenario.source, NeedleAcross) else Signal.DISPLACEMENT
    return Frames(signal, wave + np.float32(deviation) * noise, scenario.scan.grid)


def motion_on_grid(scenario: Scenario, wave: FloatArray) -> FloatArray:
    """The motion that a perfect tracker would find, as (grid row, grid column, time)."""
    scan, motion = scenario.scan, along_beam(wave)
    return scan.on_grid(motion) if isinstance(scan, SectorScan) else motion


def acquisition_of(scenario: Scenario, *frames: Frames) -> Acquisition:
    """From the frames of each shot."""
    setups = [_setup(shot) for shot in scenario.shots]
    t_s = scenario.record.t_s
    shots = tuple(Shot(each, t_s, setup=setup) for each, setup in zip(frames, setups, strict=True))
    return Acquisition(FORMAT_NAME, shared_setup(setups), shots, truth=truth_of(scenario))


def truth_of(scenario: Scenario) -> Maps:
    """The tissue that the image cuts through, on the scan's grid."""
    grid, source = scenario.scan.grid, scenario.source
    z, x = grid.positions
    if scenario.solver == "2-d" and isinstance(source, Needle | Push):
        # The phantom is revolved about the source, which may lie beside the image.
        x = source.x_m + np.where(x >= source.x_m, 1, -1) * source.distance(x)
    elasticity, viscosity, _ = scenario.phantom.at(z, x)
    density = scenario.phantom.density_kg_m3
    return Maps.from_moduli(grid, elasticity, viscosity, np.ones(grid.shape), density)


def true_sources(shot: Scenario) -> tuple[Source, ...]:
    """Those of the first shot, as a survey of its wave should find them."""
    source, box = shot.source, shot.scan.grid.bounds
    z_m = (box.z_min + box.z_max) / 2
    match source:
        case NeedleAcross():
            return (Source(source.kind, 0.0, 0.0, radius_m=source.radius_m),)
        case Vibrator():
            return (Source(source.kind),)
        case Push():
            return (Source(source.kind, source.x_m, z_m, radius_m=source.radius_m),)
        case Needle():
            x_m = float(source.x_at(np.array(z_m)))
            return (Source(source.kind, x_m, z_m, source.angle_rad, source.radius_m),)
        case FocusedPush():
            shift_m = (z_m - shot.beams.face_z_m) * float(np.tan(source.angle_rad))
            return tuple(
                Source("push", x + shift_m, z_m, source.angle_rad) for x in source.beams_x_m
            )


def _setup(shot: Scenario) -> Setup:
    """What the file states. It never gives a tilt, or the places of a comb's beams."""
    source, scanner, (first, *others) = shot.source, shot.scanner, true_sources(shot)
    setup = Setup(
        source=first.kind,
        source_x_m=first.x_m if shot.states_position and first.is_in_plane and not others else None,
        source_radius_m=first.radius_m,
        vibration_frequency_hz=shot.vibration_frequency_hz,
        density_kg_m3=shot.phantom.density_kg_m3,
        center_frequency_hz=scanner.center_frequency_hz if scanner else None,
        sound_speed_m_s=DEFAULT_SOUND_SPEED_M_S if scanner else None,
        probe_radius_m=shot.scan.radius_m if isinstance(shot.scan, SectorScan) else None,
    )
    if isinstance(source, NeedleAcross) and source.pointwise:
        return setup.replace(source_amplitude=source.amplitude, source_phase_rad=0.0)
    return setup
