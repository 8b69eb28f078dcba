"""Run a study's methods and measure its ROIs: the one path of the window, scripts and batches."""

from collections.abc import Mapping
from dataclasses import replace

from swecore.data.grid import Image
from swecore.data.result import Result
from swecore.pipeline import Pipeline
from swecore.settings import METHOD
from swecore.study.exam import Job
from swecore.study.lesion_sizes import lesion_sizes
from swecore.study.links import check_input, content_hash, identity_of
from swecore.study.liver_values import liver_value
from swecore.study.model import Entry, Study
from swecore.study.outcomes import Measured, Outcome, distinctly_named, outcome_of
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress, chunks

# One acquisition's result, or why there is none, for each of `Study.methods_for`.
Attempts = Mapping[str, Result | str]

# Half of one map's time is on one core. More at once would gain less, and all hold their echoes.
_AT_ONCE = 2


def run_method(
    study: Study, entry: Entry, method: str, pipeline: Pipeline, progress: Progress = SILENT
) -> Result:
    """An input that is not the one that the study was saved with is refused."""
    if broken := _broken_link(entry, progress):
        raise InputError(broken)
    settings = study.settings_for(entry).updated({METHOD: method})
    return pipeline.result(entry.input, settings, progress)


def run_entry(
    study: Study, entry: Entry, pipeline: Pipeline, progress: Progress = SILENT
) -> Attempts:
    methods = study.methods_for(entry)
    attempts: dict[str, Result | str] = {}
    for index, method in enumerate(methods):
        step = progress.part(index / len(methods), (index + 1) / len(methods))
        try:
            attempts[method] = run_method(study, entry, method, pipeline, step)
        except InputError as error:
            attempts[method] = str(error)
    return attempts


def results_in(attempts: Attempts) -> list[Result]:
    """Each method's once, though "auto" may have chosen it as well."""
    results = (each for each in attempts.values() if isinstance(each, Result))
    return list({result.method: result for result in results}.values())


def measure_entry(
    study: Study, entry: Entry, attempts: Attempts, pipeline: Pipeline, progress: Progress = SILENT
) -> Measured:
    """One acquisition's part of a study's numbers; see `Measured.joining`."""
    progress.check()
    if broken := _broken_link(entry, progress):
        attempts = dict.fromkeys(attempts, broken)
    rois = distinctly_named(study.rois_for(entry))
    source = entry.input
    file_hash = identity_of(source) if source.example else content_hash(source, progress)
    outcomes = [outcome_of(entry, result, rois, file_hash) for result in results_in(attempts)]
    outcomes += [Outcome(entry, m, failure=a) for m, a in attempts.items() if isinstance(a, str)]
    first = next(iter(results_in(attempts)), None)
    bmodes: dict[str, Image] = {}
    if study.job is Job.ABLATION and not broken:
        bmodes = {} if first else _plain_bmode(study, entry, pipeline)
        if bmodes or (first and first.maps.length_unit == "mm"):
            outcomes[0] = replace(outcomes[0], lesions=lesion_sizes(study, rois, first))
    liver_rois = rois if study.liver_exam else ()
    values = (liver_value(study, entry, roi, outcomes, pipeline, progress) for roi in liver_rois)
    return Measured(study, tuple(outcomes), tuple(values), bmodes)


def measure_study(study: Study, pipeline: Pipeline, progress: Progress = SILENT) -> Measured:
    """Every acquisition. One that fails is recorded, and does not stop the rest."""
    parts, count = [], len(study.entries)

    def measure(index: int) -> Measured:
        entry, step = study.entries[index], progress.part(index / count, (index + 1) / count)
        if index % _AT_ONCE:
            step = progress.unseen()
        attempts = run_entry(study, entry, pipeline, step)
        return measure_entry(study, entry, attempts, pipeline, step.part(1, 1))

    for together in chunks(count, _AT_ONCE):
        parts += progress.unseen().map(measure, range(count)[together])
        progress.report(together.stop / count)
    return Measured.joining(study, parts)


def _plain_bmode(study: Study, entry: Entry, pipeline: Pipeline) -> dict[str, Image]:
    """A lesion may be outlined on a B-mode that has no map, but not sized without a pixel size."""
    try:
        acquisition = pipeline.recording(entry.input, study.settings_for(entry)).acquisition
    except InputError:
        return {}
    return {entry.id: acquisition.bmode} if acquisition.bmode and acquisition.calibrated else {}


def _broken_link(entry: Entry, progress: Progress) -> str | None:
    link = check_input(entry, progress) if entry.sha256 else None
    return link.message if link else None
