"""Table 1 and Figure 2 of Ingle and Varghese (2013), on the simulated phantom."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from matplotlib.figure import Figure

from swecore.analysis.statistics import measure
from swecore.data.result import Result
from swecore.export.figures import maps_figure
from swecore.export.table import Cell, Column, Table
from swecore.export.tables import methods_table
from swecore.io.inputs import EXAMPLE_PREFIX, Input
from swecore.maps import Quantity
from swecore.pipeline import Pipeline
from swecore.settings import PRESETS, Settings
from swecore.simulation.acquiring import truth_of
from swecore.simulation.examples import EXAMPLES
from swecore.study.model import Study
from swecore.study.outcomes import Measured, outcome_of
from swecore.support.progress import SILENT, Progress
from swecore.support.units import si_per

_EXAMPLE = "needle-phantom"
_PRESET = "ingle-varghese-2013"
_PUBLISHED_METHODS = "particle-filter", "piecewise-linear"


@dataclass(frozen=True, eq=False)
class PhantomStudy:
    """`pictured` holds each method's result on the first data set; the default method is last."""

    measured: Measured
    pictured: Sequence[Result]
    as_published: bool

    def table(self, quantity: Quantity) -> Table:
        """One half of Table 1: a row for each ROI, and a column for each method and the truth."""
        whole, unit = methods_table(self.measured), f"({quantity.unit})"
        truth, rois = truth_of(EXAMPLES[_EXAMPLE].scenario), self.measured.study.rois
        cells: dict[Column, Sequence[Cell]] = {Column("ROI"): whole["ROI"]}
        for column in (each for each in whole.columns if each.name.endswith(unit)):
            cells[replace(column, name=column.name.partition(", ")[2])] = whole[column.name]
        true = [measure(truth, roi)[quantity].mean / si_per(quantity.unit) for roi in rois]
        cells[Column(f"True {unit}", 2)] = true
        return Table(quantity.label, tuple(cells), tuple(zip(*cells.values(), strict=True)))

    def notes(self) -> tuple[str, ...]:
        count = len(self.measured.study.entries)
        sets = "1 data set" if count == 1 else f"{count} data sets"
        chain = "its chain as printed" if self.as_published else "default settings"
        return (
            f"ROIs are 10 × 5 mm, and n is {sets}.",
            f"The paper's methods use {chain}; {self.pictured[-1].method} is the default method.",
            *methods_table(self.measured).notes,
        )

    def figure(self) -> Figure:
        return maps_figure(self.pictured, EXAMPLES[_EXAMPLE].rois)


def study_phantom(data_sets: int, as_published: bool, progress: Progress = SILENT) -> PhantomStudy:
    """Run the paper's two methods, and the default, on seeds 1 to `data_sets`."""
    paper = Settings().updated(PRESETS[_PRESET] if as_published else {})
    chains = [*(paper.updated({"method": m}) for m in _PUBLISHED_METHODS), Settings()]
    inputs = (Input(path=f"{EXAMPLE_PREFIX}{_EXAMPLE}:{n + 1}") for n in range(data_sets))
    study, pipeline = Study(rois=EXAMPLES[_EXAMPLE].rois).adding(*inputs), Pipeline()
    runs = [(entry, settings) for entry in study.entries for settings in chains]
    results = [
        pipeline.result(entry.input, settings, progress.part(n / len(runs), (n + 1) / len(runs)))
        for n, (entry, settings) in enumerate(runs)
    ]
    outcomes = (
        outcome_of(entry, result, study.rois)
        for (entry, _), result in zip(runs, results, strict=True)
    )
    return PhantomStudy(Measured(study, tuple(outcomes)), results[: len(chains)], as_published)
