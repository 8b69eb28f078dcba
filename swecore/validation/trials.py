"""Run the methods on simulated cases just as a user would: from a file, through the pipeline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from swecore.export.plain import write_acquisition
from swecore.io.inputs import Input
from swecore.maps import Maps
from swecore.methods import AUTO, all_methods
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.simulation.acquiring import truth_of
from swecore.simulation.cases import Case
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress
from swecore.validation.scoring import Score, Target, confidence_bins, score

_SIMULATION_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Trial:
    """One method on one case. `ran` differs from `method` only for "auto"."""

    method: str
    ran: str
    maps: Maps
    score: Score
    bins: FloatArray
    has_lesion: bool


@dataclass(frozen=True, eq=False)
class CaseResult:
    name: str
    case: Case
    truth: Maps
    trials: tuple[Trial, ...]


def run_trials(
    cases: Mapping[str, Case],
    methods: Sequence[str] = (),
    settings: Settings | None = None,
    seed: int = 1,
    progress: Progress = SILENT,
) -> list[CaseResult]:
    """Score each of `methods` (all, by default) on every case to which it applies."""
    base = settings or Settings()
    # A push's truth holds no phase speed at a chosen frequency.
    scored = sorted(all_methods().keys() - {"phase-speed"})
    chosen = [base.updated({"method": name}) for name in methods or (AUTO, *scored)]
    results = []
    with TemporaryDirectory() as folder:
        for index, (name, case) in enumerate(cases.items()):
            step = progress.part(index / len(cases), (index + 1) / len(cases))
            path = Path(folder, f"{name}.npz")
            write_acquisition(path, case.acquire(seed, step.part(0, _SIMULATION_SHARE)))
            truth = truth_of(case.scenario)
            target = Target(truth, case.zone(), case.lesion(), case.scenario.vibration_frequency_hz)
            trials = _trials(Input(path=str(path)), target, chosen, step.part(_SIMULATION_SHARE, 1))
            results.append(CaseResult(name, case, truth, trials))
            path.unlink()
    return results


def _trials(
    source: Input, target: Target, chosen: Sequence[Settings], progress: Progress
) -> tuple[Trial, ...]:
    pipeline, trials = Pipeline(), []
    for index, settings in enumerate(chosen):
        step = progress.part(index / len(chosen), (index + 1) / len(chosen))
        method = all_methods().get(settings.method)
        try:
            if method and method.objection(pipeline.motion(source, settings, step)):
                continue
            result = pipeline.result(source, settings, step)
            ran, maps = result.method, result.maps
            uncut = pipeline.result(source, settings.updated({"min_confidence": 0})).maps
        except InputError:
            # A method that accepts this kind of data and then refuses it has covered none of it.
            ran, maps = settings.method, Maps.empty(target.truth.grid)
            uncut = maps
        bins = confidence_bins(uncut, target)
        has_lesion = bool(target.lesion_roi().any())
        trials.append(Trial(settings.method, ran, maps, score(maps, target), bins, has_lesion))
    return tuple(trials)
