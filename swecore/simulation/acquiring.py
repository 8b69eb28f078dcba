"""From a scenario and its wave to an acquisition that carries its truth."""

import numpy as np

from swecore.data.acquisition import Acquisition, Frames, Shot, Signal
from swecore.data.setup import DEFAULT_SOUND_SPEED_M_S, Setup
from swecore.maps import Maps
from swecore.simulation.scenario import NeedleAcross, Scenario
from swecore.simulation.waves import solve
from swecore.support.arrays import FloatArray
from swecore.support.progress import SILENT, Progress

FORMAT_NAME = "Simulation"

_WAVE_SHARE = 0.6


def simulate(scenario: Scenario, seed: int = 1, progress: Progress = SILENT) -> Acquisition:
    """Run a whole experiment. The seed sets its speckle and its noise."""
    wave = solve(scenario, progress.part(0, _WAVE_SHARE, "Solving the wave"))
    frames = observe(scenario, wave, seed, progress.part(_WAVE_SHARE, 1))
    return acquisition_of(scenario, frames)


def observe(scenario: Scenario, wave: FloatArray, seed: int, progress: Progress = SILENT) -> Frames:
    """What is recorded of a wave: echoes, or with no scanner, the motion in white noise."""
    if scenario.scanner:
        from swecore.simulation.echoes import echoes  # Imports Numba.

        return echoes(scenario, wave, seed, progress.part(0, 1, "Simulating echoes"))
    deviation = np.sqrt(np.mean(np.square(wave, dtype=float)) * 10 ** (-scenario.snr_db / 10))
    noise = np.random.default_rng(seed).standard_normal(wave.shape, np.float32)
    signal = Signal.VELOCITY if isinstance(scenario.source, NeedleAcross) else Signal.DISPLACEMENT
    return Frames(signal, wave + np.float32(deviation) * noise, scenario.scan.grid)


def acquisition_of(scenario: Scenario, frames: Frames) -> Acquisition:
    shots = (Shot(frames, scenario.record.t_s),)
    return Acquisition(FORMAT_NAME, _setup(scenario), shots, truth=truth_of(scenario))


def truth_of(scenario: Scenario) -> Maps:
    """The tissue that the image cuts through, on the scan's grid."""
    grid, source = scenario.scan.grid, scenario.source
    z, x = grid.positions
    if not isinstance(source, NeedleAcross):
        # The phantom is revolved about the source, which may lie beside the image.
        x = source.x_m + np.where(x >= source.x_m, 1, -1) * source.distance(x)
    elasticity, viscosity, _ = scenario.phantom.at(z, x)
    density = scenario.phantom.density_kg_m3
    return Maps.from_moduli(grid, elasticity, viscosity, np.ones(grid.shape), density)


def _setup(scenario: Scenario) -> Setup:
    source, scanner = scenario.source, scenario.scanner
    setup = Setup(
        source=source.kind,
        source_radius_m=source.radius_m,
        vibration_frequency_hz=scenario.vibration_frequency_hz,
        density_kg_m3=scenario.phantom.density_kg_m3,
        center_frequency_hz=scanner.center_frequency_hz if scanner else None,
        sound_speed_m_s=DEFAULT_SOUND_SPEED_M_S if scanner else None,
    )
    if not isinstance(source, NeedleAcross):
        return setup.replace(source_x_m=source.x_m) if scenario.states_position else setup
    if source.pointwise:
        return setup.replace(source_amplitude=source.amplitude, source_phase_rad=0.0)
    return setup
