"""The scores of a validation, as tables in per cent."""

from collections.abc import Sequence
from dataclasses import astuple
from itertools import pairwise

import numpy as np

from swecore.export.table import Cell, Column, Table
from swecore.methods import AUTO
from swecore.simulation.scenario import Scenario
from swecore.simulation.sources import NeedleAcross, Push
from swecore.validation.scoring import CONFIDENCE_EDGES, Score
from swecore.validation.trials import CaseResult, Trial

# In the order of the fields of `Score`.
_SCORES = tuple(
    Column(f"{name} (%)", 1)
    for name in ("Speed error", "In lesion", "Wrong", "Coverage", "μ₁ error", "μ₂ error")
)
# A bin that holds less of a method's pixels than this has no error worth printing.
_SMALLEST_BIN = 0.002


def family(scenario: Scenario) -> str:
    if isinstance(scenario.source, NeedleAcross):
        return "Formula, across the plane" if scenario.source.pointwise else "Across the plane"
    if isinstance(scenario.source, Push):
        return "Push"
    return "Needle vibration" if scenario.source.frequencies_hz else "Needle pulse"


def summary_table(results: Sequence[CaseResult]) -> Table:
    """Each method's mean score over each family of cases."""
    groups: dict[tuple[str, str], list[Score]] = {}
    for result in results:
        for trial in result.trials:
            groups.setdefault((family(result.case.scenario), trial.method), []).append(trial.score)
    rows = tuple((*key, len(scores), *_percentages(scores)) for key, scores in groups.items())
    return Table(
        "Summary", (Column("Source"), Column("Method"), Column("Cases", 0), *_SCORES), rows
    )


def case_table(result: CaseResult) -> Table:
    rows = tuple((_label(trial), *_percentages([trial.score])) for trial in result.trials)
    return Table(result.name, (Column("Method"), *_SCORES), rows)


def confidence_table(results: Sequence[CaseResult]) -> Table:
    """Speed error in each bin of confidence, with the bin's share of the method's pixels."""
    totals: dict[str, list[Trial]] = {}
    for result in results:
        for trial in result.trials:
            totals.setdefault(trial.method, []).append(trial)
    rows = []
    for method, trials in totals.items():
        areas, errors = np.sum([trial.bins for trial in trials], axis=0)
        filled = areas > _SMALLEST_BIN * areas.sum()
        means = np.divide(errors, areas, out=np.full_like(areas, np.nan), where=filled)
        cells = (
            f"{100 * mean:.1f} ({area / areas.sum():.0%})" if np.isfinite(mean) else "–"
            for mean, area in zip(means, areas, strict=True)
        )
        falls = "yes" if (np.diff(means[filled]) < 0).all() else "no"
        rows.append((method, *cells, falls if filled.sum() > 1 else "–"))
    bins = (Column(f"{low:g} to {high:g}", 1) for low, high in pairwise(CONFIDENCE_EDGES))
    columns = Column("Method"), *bins, Column("Always falls")
    return Table("Speed error (%) by confidence", columns, tuple(rows))


def _label(trial: Trial) -> str:
    return f"{AUTO}: {trial.ran}" if trial.ran != trial.method else trial.method


def _percentages(scores: Sequence[Score]) -> list[Cell]:
    """The mean of each figure, over the scores that have it."""
    figures = np.ma.masked_invalid([astuple(each) for each in scores])
    return (100 * figures.mean(axis=0)).filled(np.nan).tolist()
