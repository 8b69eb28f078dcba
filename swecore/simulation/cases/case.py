"""A scenario to score methods on, with the parts of its picture that count."""

from dataclasses import dataclass

import numpy as np

from swecore.data.acquisition import Acquisition
from swecore.simulation import waves
from swecore.simulation.acquiring import motion_on_grid, simulate, true_sources
from swecore.simulation.scenario import Scenario
from swecore.support.arrays import FloatArray, Mask
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM

_CLEAR_OF_SOURCE_M = 2 * MM
# A cell counts as reached when its motion spans this share of the shot's largest span.
_REACHED_SHARE = 0.04


@dataclass(frozen=True)
class Case:
    """With `has_lesion`, the phantom's last region is scored as its lesion."""

    description: str
    scenario: Scenario
    has_lesion: bool = True

    def acquire(self, seed: int = 1, progress: Progress = SILENT) -> Acquisition:
        return simulate(self.scenario, seed, progress, waves.remembered)

    def motions(self) -> list[FloatArray]:
        """Each shot's, free of noise, on the truth's grid."""
        return [motion_on_grid(shot, waves.remembered(shot)) for shot in self.scenario.shots]

    def zone(self) -> Mask:
        """The cells of the truth that a method could measure: reached by a wave, and seen."""
        grid, scanner = self.scenario.scan.grid, self.scenario.scanner
        zone = np.zeros(grid.shape, bool)
        for shot, motion in zip(self.scenario.shots, self.motions(), strict=True):
            distance = np.min([source.distance_m(grid) for source in true_sources(shot)], axis=0)
            span = np.ptp(motion, axis=-1)
            zone |= (span >= _REACHED_SHARE * span.max()) & (distance >= _CLEAR_OF_SOURCE_M)
        for hidden in (*scanner.vessels, *scanner.shadows) if scanner else ():
            zone &= ~hidden.contains(*grid.positions)
        return zone

    def lesion(self) -> Mask:
        regions, grid = self.scenario.phantom.regions, self.scenario.scan.grid
        if not (regions and self.has_lesion):
            return np.zeros(grid.shape, bool)
        return regions[-1].share(*grid.positions) >= 0.5
