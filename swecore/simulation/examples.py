"""The built-in examples. Each ships as a packed wave, and gets its echoes on first use.

Run this module to remake the waves: `python -m swecore.simulation.examples`.
"""

import hashlib
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

import numpy as np

from swecore.data.acquisition import Acquisition, Frames, Signal
from swecore.data.roi import ROI_COLORS, Polygon, Roi, Shape
from swecore.io.recipe import Recipe
from swecore.simulation import store, waves
from swecore.simulation.acquiring import acquisition_of, observe, truth_of
from swecore.simulation.building import (
    LINEAR_SCAN,
    circle,
    ellipse,
    experiment,
    needle,
    phantom,
    prism,
    push,
    rectangle,
    solid,
    tissue,
)
from swecore.simulation.phantom import Phantom, Region
from swecore.simulation.scenario import (
    FrameTimes,
    ImageScan,
    RayScan,
    Scanner,
    Scenario,
)
from swecore.simulation.sources import Needle, NeedleAcross, Push
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    scenario: Scenario
    rois: tuple[Roi, ...]


def _sector(inner_mm: float, outer_mm: float, first_deg: float, last_deg: float) -> Polygon:
    arc = np.exp(1j * np.radians(np.linspace(first_deg, last_deg, 25))) * MM
    corners = np.r_[outer_mm * arc, inner_mm * arc[::-1]].round(7)
    return Polygon(points_m=tuple((corner.real, corner.imag) for corner in corners))


def _rois(shapes: dict[str, Shape]) -> tuple[Roi, ...]:
    return tuple(
        Roi(name=name, shape=shape, color=color, id=name.lower().replace(" ", "-"))
        for (name, shape), color in zip(shapes.items(), ROI_COLORS, strict=False)
    )


# The moduli are those of Ingle and Varghese (2013). The shapes and the viscosity are ours.
_NEEDLE_PHANTOM = Scenario(
    phantom=Phantom(
        background=tissue(4.8, 0.1),
        regions=(
            Region(shape=ellipse(10, 22, 17, 14), tissue=tissue(21.6, 0.1, 3)),
            Region(shape=ellipse(12, 19, 11, 14), tissue=tissue(21.6, 0.1, 3)),
            Region(shape=ellipse(0, 22, 19, 28), tissue=tissue(54.4, 0.1, 7)),
        ),
    ),
    source=Needle(),
    scan=ImageScan(depth_m=0.045),
    record=FrameTimes(frame_rate_hz=2000, frames=130),
    scanner=Scanner(signal="rf"),
)

_PUSH_LESION = Scenario(
    phantom=Phantom(
        background=tissue(8, 0.2),
        regions=(Region(shape=circle(0, 19, 11), tissue=tissue(36, 0.3, -5)),),
    ),
    source=Push(x_m=-0.011, z_m=0.019, length_m=0.028),
    scan=ImageScan(depth_m=0.038),
    record=FrameTimes(frame_rate_hz=7000, frames=130, start_s=4e-4),
    scanner=Scanner(),
)

_PUSH_LIVER = Scenario(
    phantom=Phantom(background=tissue(6, 1.0)),
    source=Push(x_m=-0.008, z_m=0.04, length_m=0.024),
    scan=ImageScan(lines=96, top_m=0.022, depth_m=0.036),
    record=FrameTimes(frame_rate_hz=5000, frames=100, start_s=4e-4),
    scanner=Scanner(center_frequency_hz=4e6, drift_m_s=1e-4),
)

_NEEDLE_VIBRATION = Scenario(
    phantom=Phantom(
        background=tissue(7, 1.0),
        regions=(Region(shape=ellipse(0, 20, 17, 21), tissue=tissue(24, 2.5, 5)),),
    ),
    source=Needle(frequency_hz=140, amplitude_m=25e-6),
    record=FrameTimes(frame_rate_hz=3000, frames=90),
    scanner=Scanner(),
)

_LIVER = tissue(8, 0.2)

# Bright spots, as of calcifications or clips. The probe moves between before and after.
LANDMARKS_BEFORE_MM = (-15, 6), (12, 6.5), (11, 33)
LANDMARKS_AFTER_MM = tuple((x + 2.5, z + 1.5) for x, z in LANDMARKS_BEFORE_MM)
TUMOUR_SHAPE, ZONE_SHAPE = circle(0, 19, 11), ellipse(1, 20.5, 21, 25)


def _landmarks(places_mm: tuple[tuple[float, float], ...]) -> list[Region]:
    return [prism(circle(x, z, 1.8), _LIVER.replace(echo_db=16)) for x, z in places_mm]


_BEFORE_ABLATION = _PUSH_LESION.replace(
    phantom=phantom(
        _LIVER, *_landmarks(LANDMARKS_BEFORE_MM), prism(TUMOUR_SHAPE, tissue(24, 0.3, -6))
    ),
    scan=ImageScan(depth_step_m=0.5 * MM),
)

# The needle missed the tumour's middle by 1.5 mm, which leaves a least margin of 3.5 mm.
_AFTER_ABLATION = Scenario(
    phantom=phantom(_LIVER, *_landmarks(LANDMARKS_AFTER_MM), prism(ZONE_SHAPE, tissue(50, 0.3, 4))),
    source=Needle(x_m=1 * MM, pulse_s=0.01),
    scan=ImageScan(depth_step_m=0.5 * MM),
    record=FrameTimes(frame_rate_hz=3000, frames=90),
    scanner=Scanner(),
)

_COARSE_SCAN = LINEAR_SCAN.replace(depth_step_m=0.8 * MM)

_TWO_PUSHES = experiment(
    phantom(tissue(12, 0.4), solid(circle(0, 20, 12), tissue(36, 0.5, -5))),
    push(-12, amplitude_m=25e-6),
    push(12, amplitude_m=25e-6),
    rate_hz=6000,
    frames=90,
    snr_db=32,
    spoilt_frames=0,
    cell_mm=0.65,
    scan=_COARSE_SCAN,
)

_TILTED_NEEDLE = experiment(
    phantom(tissue(8, 0.4), solid(ellipse(0, 20, 19, 20), tissue(40, 0.5, 5))),
    needle(0, 22, 27, pulse_s=0.01, radius_m=0.9 * MM),
    rate_hz=3000,
    frames=80,
    snr_db=30,
    cell_mm=0.65,
    scan=_COARSE_SCAN,
    states_position=False,
)

# The tissues of Tran et al. (2021), whose 60th ray meets fibrosis to 6 mm and cirrhosis to 10 mm.
_LIVER_WAVE = Scenario(
    phantom=Phantom(
        background=tissue(3 * 2.06, 1.72),
        regions=(
            Region(shape=_sector(5, 10, 24.5, 79.5), tissue=tissue(3 * 4.68, 5.19)),
            Region(shape=circle(0, 0, 12), tissue=tissue(3 * 2.56, 2.27)),
        ),
    ),
    source=NeedleAcross(),
    scan=RayScan(),
    record=FrameTimes(frame_rate_hz=10_000, frames=500),
)

_LIVER_TISSUES: dict[str, Shape] = {
    "Cirrhosis": circle(4.9, 6.3, 3),
    "Substantial fibrosis": circle(2.7, 2.7, 3),
    "Normal": circle(10.5, 2, 3),
}
_LIVER_ROIS = tuple(roi.replace(tissue=roi.name) for roi in _rois(_LIVER_TISSUES))

EXAMPLES = {
    "needle-phantom": Example(
        "Ablation phantom",
        "A needle pulse in a simulated phantom after Ingle and Varghese (2013): a 54.4 kPa "
        "inclusion and a 21.6 kPa partly ablated region in 4.8 kPa.",
        _NEEDLE_PHANTOM,
        _rois(
            {
                "Inclusion": rectangle(4.8, 23.5, 5, 10),
                "Partially ablated": rectangle(13, 20.5, 5, 10),
                "Background": rectangle(-14.5, 22, 5, 10),
            }
        ),
    ),
    "push-lesion": Example(
        "Stiff lesion",
        "A simulated radiation force push beside an 11 mm lesion of 36 kPa in 8 kPa.",
        _PUSH_LESION,
        _rois({"Lesion": circle(0, 19, 7), "Background": circle(10.5, 19, 7)}),
    ),
    "two-pushes": Example(
        "Two pushes",
        "Two simulated shots, from either side of a 12 mm ball of 36 kPa in 12 kPa.",
        _TWO_PUSHES,
        _rois({"Lesion": circle(0, 20, 8), "Background": circle(0, 9.5, 5)}),
    ),
    "tilted-needle": Example(
        "Tilted needle",
        "A simulated ablation of 40 kPa in 8 kPa, about a needle 22° off the beam whose place "
        "is not given.",
        _TILTED_NEEDLE,
        _rois({"Ablation": circle(5, 18, 5), "Background": circle(14, 15, 6)}),
    ),
    "before-ablation": Example(
        "Tumour before ablation",
        "A simulated push beside an 11 mm tumour of 24 kPa in 8 kPa, with three bright landmarks.",
        _BEFORE_ABLATION,
        (),
    ),
    "after-ablation": Example(
        "Zone after ablation",
        "A simulated needle pulse in a zone of 21 × 25 mm and 50 kPa, after the probe has moved.",
        _AFTER_ABLATION,
        (),
    ),
    "push-liver": Example(
        "Viscous liver",
        "A simulated push in uniform, viscous liver: μ₁ = 2 kPa and μ₂ = 1 Pa·s.",
        _PUSH_LIVER,
        _rois({"Liver": circle(-0.5, 40, 10)}),
    ),
    "needle-vibration": Example(
        "Vibrating needle",
        "A simulated needle vibrating at 140 Hz in a viscous lesion of 24 kPa within 7 kPa.",
        _NEEDLE_VIBRATION,
        _rois({"Lesion": rectangle(4.5, 20, 4, 8), "Background": rectangle(13, 20, 4, 8)}),
    ),
    "liver-pointwise": Example(
        "Liver ray scan, by formula",
        "Normal, fibrotic and cirrhotic liver at 100 Hz, simulated point by point from the "
        "formula of Tran et al. (2021).",
        _LIVER_WAVE.replace(source=NeedleAcross(amplitude=8.6e-3, pointwise=True)),
        _LIVER_ROIS,
    ),
    "liver-wave": Example(
        "Liver ray scan, as a wave",
        "The liver of Tran et al. (2021), simulated as a physical wave that bends and reflects.",
        _LIVER_WAVE,
        _LIVER_ROIS,
    ),
}


SCANNER_LOOP = "scanner-loop"

# What can be opened as "example:NAME". The loop is painted from a phantom, and has no wave.
BUILT_IN: dict[str, Example] = EXAMPLES | {
    SCANNER_LOOP: replace(
        EXAMPLES["push-lesion"],
        title="Scanner's loop",
        description="A made-up scanner's colour loop of a simulated lesion of 36 kPa in 8 kPa.",
    )
}


def load_example(
    name: str, seed: int = 1, progress: Progress = SILENT, recipe: Recipe | None = None
) -> Acquisition:
    """An example with its truth. Each seed is another acquisition of the same wave."""
    if name not in BUILT_IN:
        raise InputError(f"There is no example named {name!r}. Choose from {', '.join(BUILT_IN)}.")
    if name == SCANNER_LOOP:
        from swecore.simulation.scanner_loop import scanner_loop

        return scanner_loop(truth_of(BUILT_IN[name].scenario), seed, recipe, progress)
    scenario, packed = EXAMPLES[name].scenario, wave_path(name).read_bytes()

    def observed() -> list[Frames]:
        count = len(scenario.sources)
        parts = np.split(waves.unpack(packed), count, axis=2)
        return [
            observe(shot, wave, seed, progress.part(index / count, (index + 1) / count), index)
            for index, (shot, wave) in enumerate(zip(scenario.shots, parts, strict=True))
        ]

    if not scenario.scanner:
        return acquisition_of(scenario, *observed())
    inputs = scenario.model_dump_json(), hashlib.sha256(packed).hexdigest(), seed
    shots = store.remembered(lambda: np.stack([f.values for f in observed()]), "shots", *inputs)
    signal, grid = Signal(scenario.scanner.signal), scenario.scanner.grid(scenario.beams)
    return acquisition_of(scenario, *(Frames(signal, values, grid) for values in shots))


def wave_path(name: str) -> Path:
    return Path(str(files("swecore.resources")), "examples", f"{name}.npz")


def solved_wave(name: str) -> FloatArray:
    """What an example ships: its shots' waves, one after another in time."""
    return np.concatenate([waves.solve(shot) for shot in EXAMPLES[name].scenario.shots], axis=2)


if __name__ == "__main__":
    for each in EXAMPLES:
        wave_path(each).write_bytes(waves.pack(solved_wave(each)))
