"""The scores of a validation, as tables in per cent."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from swecore.export.table import Cell, Column, Row, Table
from swecore.methods import AUTO
from swecore.simulation.cases import CASE_SETS
from swecore.simulation.scenario import Scenario
from swecore.simulation.sources import FocusedPush, Needle, NeedleAcross, Vibrator
from swecore.validation.scoring import CONFIDENCE_EDGES
from swecore.validation.trials import CaseResult, Trial

# Each column's heading, and the field of `Score` that it shows.
_MAPS = {"Speed error": "speed_error", "Shown": "shown", "Wrong": "wrong"}
_MODULI = {"μ₁ error": "elasticity_error", "μ₂ error": "viscosity_error"}
_INTERVALS = {
    "Pixels held": "pixels_held",
    "Squares held": "rois_held",
    "Lesions held": "lesion_held",
    "Half-width": "half_width",
}
# A bin that holds less of a method's pixels than this has no error worth printing.
_SMALLEST_BIN = 0.002


def by_set(results: Sequence[CaseResult]) -> dict[str, list[CaseResult]]:
    """The results that have trials, by set of cases. Sets are never pooled."""
    sets = {
        title: [result for result in results if result.name in cases and result.trials]
        for title, cases in CASE_SETS.items()
    }
    return {title: members for title, members in sets.items() if members}


def family(scenario: Scenario) -> str:
    match scenario.source:
        case NeedleAcross(pointwise=pointwise):
            return "Formula, across the plane" if pointwise else "Across the plane"
        case Needle(frequency_hz=frequency_hz):
            return "Needle vibration" if frequency_hz else "Needle pulse"
        case Vibrator():
            return "Vibrator"
        case FocusedPush(beams_x_m=beams) if len(beams) > 1:
            return "Comb"
    return "Several pushes" if scenario.later_sources else "One push"


def mean_scores_table(results: Sequence[CaseResult]) -> Table:
    """Each method's mean score over each family of cases, and the default's over all of them."""
    groups: dict[tuple[str, str], list[Trial]] = {}
    for result in results:
        for trial in result.trials:
            groups.setdefault((family(result.case.scenario), trial.method), []).append(trial)
    families = list(dict.fromkeys(source for source, _ in groups))
    ordered = dict(sorted(groups.items(), key=lambda item: families.index(item[0][0])))
    default = [trial for result in results for trial in result.trials if trial.method == AUTO]
    if default and len(families) > 1:
        ordered = {("All", AUTO): default} | ordered
    rows: list[Row] = [
        {
            Column("Source"): source,
            Column("Method"): method,
            Column("Cases", 0): len(trials),
            Column("Lesions shown"): _lesions_shown(trials),
            Column("Lesion error (%)", 1): _mean([abs(t.score.lesion_bias) for t in trials]),
            **_figures(trials, _MAPS | _MODULI),
        }
        for (source, method), trials in ordered.items()
    ]
    return Table.of("Summary", rows)


def interval_table(results: Sequence[CaseResult]) -> Table:
    """How often the 95% intervals hold the truth, for the methods that give them."""
    groups: dict[str, list[Trial]] = {}
    for result in results:
        for trial in result.trials:
            if np.isfinite(trial.score.half_width):
                groups.setdefault(trial.method, []).append(trial)
    rows: list[Row] = [
        {Column("Method"): method, Column("Cases", 0): len(trials), **_figures(trials, _INTERVALS)}
        for method, trials in groups.items()
    ]
    return Table.of("95% intervals", rows)


def case_table(result: CaseResult) -> Table:
    """A row for each method."""
    rows: list[Row] = [
        {Column("Method"): _label(trial), **_trial_row(trial), **_figures([trial], _MODULI)}
        for trial in result.trials
    ]
    return Table.of(result.name, rows)


def cases_table(results: Sequence[CaseResult]) -> Table:
    """A row for each case, from its first method."""
    rows: list[Row] = [
        {
            Column("Case"): f"`{result.name}`",
            Column("What it is"): f"{result.case.description}; {result.case.scenario.snr_db:g} dB",
            **_trial_row(result.trials[0]),
        }
        for result in results
    ]
    return Table.of("Cases", rows)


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


def _lesions_shown(trials: Sequence[Trial]) -> str:
    """A lesion that is not shown has no error, so the mean alone could flatter."""
    shown = [np.isfinite(trial.score.lesion_bias) for trial in trials if trial.has_lesion]
    return f"{sum(shown)} of {len(shown)}" if shown else "–"


def _trial_row(trial: Trial) -> Row:
    intervals = {name: _INTERVALS[name] for name in ("Pixels held", "Half-width")}
    return _figures([trial], {"Lesion bias": "lesion_bias"} | _MAPS | intervals)


def _figures(trials: Sequence[Trial], fields: dict[str, str]) -> Row:
    return {
        Column(f"{heading} (%)", 1): _mean([getattr(trial.score, field) for trial in trials])
        for heading, field in fields.items()
    }


def _mean(shares: Sequence[float]) -> Cell:
    """In per cent, over the cases that have the figure."""
    known = [share for share in shares if np.isfinite(share)]
    return 100 * float(np.mean(known)) if known else np.nan
