"""Uniform livers for whole exams: a grid of moduli under an ideal push, and the 3-d livers."""

from swecore.simulation.building import phantom, tissue
from swecore.simulation.cases.case import Case
from swecore.simulation.cases.held_out import HELD_OUT
from swecore.simulation.cases.tuning import TUNING
from swecore.simulation.scenario import FrameTimes, ImageScan, Scanner, Scenario
from swecore.simulation.sources import Push
from swecore.support.units import MM


def _ideal(kpa: float, pa_s: float) -> Case:
    # A soft liver's wave takes longer to cross, so an operator would record it more slowly.
    rate_hz = 3500 if kpa < 8 else 6000
    scenario = Scenario(
        phantom=phantom(tissue(kpa, pa_s)),
        source=Push(x_m=-6 * MM, z_m=40 * MM),
        scan=ImageScan(lines=80, top_m=29 * MM, depth_m=22 * MM, depth_step_m=0.5 * MM),
        record=FrameTimes(frame_rate_hz=rate_hz, frames=72, start_s=4e-4),
        scanner=Scanner(center_frequency_hz=4e6, drift_m_s=1e-4),
    )
    return Case(f"Liver of {kpa} kPa and {pa_s} Pa·s", scenario, has_lesion=False)


LIVERS = {
    **{
        f"liver-{kpa}-{pa_s}": _ideal(kpa, pa_s)
        for kpa in (3, 7, 15, 30)
        for pa_s in (0.5, 1.5, 3, 5)
    },
    **{name: case for name, case in (TUNING | HELD_OUT).items() if name.startswith("liver-")},
}
