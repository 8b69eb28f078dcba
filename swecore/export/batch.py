"""Run a study in parallel into a folder, skipping the acquisitions that are already there."""

import json
import secrets
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import joblib
from pydantic import ConfigDict

from swecore import __version__
from swecore.data.result import Result
from swecore.export.study_folder import MAPS_FOLDER, digest, maps_path, receipt_path, save_maps
from swecore.io.inputs import Input
from swecore.io.pictures.answers import answered, bound_to_first
from swecore.io.pictures.files import SCREENSHOT_SUFFIXES
from swecore.io.pictures.folders import files_under, is_listed
from swecore.io.reading import FILE_SUFFIXES, repeats_of
from swecore.io.recipe import Recipe
from swecore.methods import all_methods, built_in_methods, name_of, passed_methods
from swecore.methods.base import Method
from swecore.methods.plugins import source_digest
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.study.contents import choosing_as
from swecore.study.links import content_hash, entries_reading, identity_of, relative_path
from swecore.study.model import Entry, Study, unused_name
from swecore.study.outcomes import LiverValue, Measured, Outcome
from swecore.study.respacing import following_the_tissue
from swecore.study.running import measure_entry, results_in, run_entry
from swecore.support.errors import InputError
from swecore.support.files import make_folder
from swecore.support.parameters import Model
from swecore.support.progress import CORES, SILENT, Progress, using_threads
from swecore.support.sorting import natural_key

# Each process holds an acquisition in memory.
_MOST_PROCESSES = 8
_CONNECT_TIMEOUT_S = 10
# Stands for the entry in a receipt: results get shared, and an input's path may name a patient.
_NAMELESS = Entry(name="", input=Input(path=""), id="")
_AWAY_NOTE = "Its input could not be read, so these numbers are those of an earlier run."


@dataclass(frozen=True)
class BatchRun:
    """skipped: how many acquisitions keep the numbers of an earlier run.

    away: the ids of those among them whose inputs cannot be read now.
    """

    measured: Measured
    skipped: int
    away: frozenset[str]


class _Receipt(Model):
    """Written after an acquisition's maps: what they were made from, and their numbers."""

    model_config = ConfigDict(allow_inf_nan=True)

    key: str
    outcomes: tuple[Outcome, ...]
    liver_values: tuple[LiverValue, ...]

    def of(self, entry: Entry, *notes: str) -> "_Receipt":
        outcomes = tuple(replace(o, entry=entry, notes=o.notes + notes) for o in self.outcomes)
        values = tuple(replace(each, entry=entry) for each in self.liver_values)
        return _Receipt(key=self.key, outcomes=outcomes, liver_values=values)


def applied_to(
    study: Study, paths: Sequence[str | Path], folder: Path, recipe: Recipe | None = None
) -> Study:
    """The study with these files, and those under these folders, in place of its acquisitions.

    A file that the study already holds keeps its own ROIs, settings and rejection. Results that a
    batch wrote into `folder` are never taken as input. A scanner's picture takes the scale of the
    recipe, or else of the study's own pictures, only if its bar's labels look the same. Files
    that are all new may be another patient's, and get nothing that was typed about this one.
    """
    later_strips = recipe.strip_files[1:] if recipe else ()
    answers = [entry.input.recipe for entry in study.entries]
    has_scale = any(each and each.scale for each in (recipe, *answers))
    files = (each for path in paths for each in _inputs_at(path, folder, has_scale))
    found = {
        identity_of(Input(path=each)): each for each in files if Path(each).name not in later_strips
    }
    recipe = recipe and bound_to_first(recipe, list(found.values()))
    sources = (answered(Input(path=each, recipe=recipe), answers) for each in found.values())
    fresh = Study().adding(*sources)
    entries: dict[str, Entry] = {}
    for identity, entry in zip(found, fresh.entries, strict=True):
        place = identity if entry.input.example else relative_path(identity, folder.resolve())
        held = entries_reading(study, entry.input)
        for own in held:
            entries[own.id] = own.replace(input=_reread(own, held, recipe))
        for number, source in enumerate(() if held else _repeats(entry.input)):
            key = digest(f"{place}#{number}" if number else place)
            entries[key] = entry.replace(id=key, input=source)
    # The names of the study's own acquisitions stand, and the others give way.
    known = {entry.id for entry in study.entries}
    taken = {entry.name for entry in entries.values() if entry.id in known}
    for entry in [each for each in entries.values() if each.id not in known]:
        entries[entry.id] = entry.replace(name=unused_name(entry.input.name, taken))
        taken.add(entries[entry.id].name)
    pattern = study if known & entries.keys() else study.for_another_patient()
    applied = pattern.replace(entries=tuple(entries.values()))
    return following_the_tissue(study, applied, skip_unreadable=True)


def _repeats(source: Input) -> tuple[Input, ...]:
    """A file that cannot be read stays one acquisition, which fails in its turn."""
    try:
        return repeats_of(source)
    except InputError:
        return (source,)


def _reread(entry: Entry, sharing: list[Entry], recipe: Recipe | None) -> Input:
    """Acquisitions that share a file, such as its pushes, each keep their own part of it."""
    if recipe is None:
        return entry.input
    others = [each.input.recipe for each in sharing if each is not entry]
    return entry.input.with_recipe(choosing_as(recipe, entry.input.recipe, others))


def run_batch(
    study: Study,
    folder: str | Path,
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> BatchRun:
    """Write each acquisition's maps under `folder`, and measure them.

    cluster: a Dask scheduler's address. Its workers need ShearScope, and the same paths.
    """
    maps_folder = Path(folder).absolute() / MAPS_FOLDER
    parts = {entry.id: _finished(study, entry, maps_folder, progress) for entry in study.entries}
    pending = [entry for entry in study.entries if parts[entry.id] is None]
    skipped = len(parts) - len(pending)
    away = frozenset(each.id for each in study.entries if parts[each.id] and _is_away(each))
    processes = max(min(jobs or min(CORES, _MOST_PROCESSES), len(pending)), 1)
    with _workers(cluster, processes) as parallel:
        make_folder(maps_folder)
        # Dask runs as many tasks at once as its workers have cores.
        threads = 1 if cluster else _share_of_cores(processes)
        passed = tuple(passed_methods().values())
        process = partial(_process, maps_folder, overwrite, passed, threads)
        alone = {entry.id: study.replace(entries=(entry,)) for entry in pending}
        progress.part(0, 1, f"{skipped} of {len(parts)} done").report(skipped / (len(parts) or 1))
        for done, part in enumerate(_process_all(parallel, alone, process), start=skipped + 1):
            parts[part.study.entries[0].id] = part
            progress.part(0, 1, f"{done} of {len(parts)} done").report(done / len(parts))
    measured = Measured.joining(study, [part for part in parts.values() if part])
    return BatchRun(measured, skipped, away)


def saved_results(measured: Measured, entry: Entry, folder: str | Path) -> list[Result]:
    """The maps that a batch left under `folder`, for picturing an input that is away."""
    methods = (each.method for each in measured.outcomes if each.entry.id == entry.id)
    files = (maps_path(Path(folder).absolute() / MAPS_FOLDER, entry, each) for each in methods)
    # Their holes are cut already.
    as_saved = Settings().updated({"min_confidence": 0})
    results = (Pipeline().result(Input(path=str(file)), as_saved) for file in files)
    settings = measured.study.settings_for(entry)
    return [replace(each, settings=settings, provenance=None) for each in results]


def _share_of_cores(processes: int) -> int:
    return max(CORES // processes, 1)


@contextmanager
def _workers(cluster: str | None, processes: int) -> Iterator[joblib.Parallel]:
    options = {"return_as": "generator_unordered", "batch_size": 1}
    if cluster is None:
        with joblib.parallel_config("loky", inner_max_num_threads=_share_of_cores(processes)):
            yield joblib.Parallel(processes, **options)
        return
    try:
        from distributed import Client

        client = Client(cluster, timeout=_CONNECT_TIMEOUT_S)
    except ImportError:
        raise InputError("A cluster needs Dask. Install ShearScope's extra named dask.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {cluster}: {error}.") from None
    with client, joblib.parallel_config("dask", client=client):
        yield joblib.Parallel(-1, **options)


def _process_all(
    parallel: joblib.Parallel, studies: dict[str, Study], process: Callable[[Study], Measured]
) -> Iterator[Measured]:
    """If a process dies, what is left runs singly, so that only the culprit fails."""
    left = dict(studies)
    try:
        for part in parallel(joblib.delayed(process)(each) for each in studies.values()):
            del left[part.study.entries[0].id]
            yield part
    except BrokenProcessPool:
        for entry_id, study in left.items():
            if len(studies) > 1:
                yield from _process_all(parallel, {entry_id: study}, process)
            else:
                yield _failed(study, "Its process died, probably for want of memory.")


def _failed(study: Study, cause: str) -> Measured:
    (entry,) = study.entries
    return measure_entry(study, entry, dict.fromkeys(study.methods_for(entry), cause), Pipeline())


def _process(
    folder: Path, overwrite: bool, passed: Sequence[Method[Any]], threads: int, study: Study
) -> Measured:
    """Run a study of one acquisition. Nothing that goes wrong here may stop the others."""
    (entry,) = study.entries
    pipeline, receipt = Pipeline(), None
    try:
        for method in passed:
            name_of(method)
        key = _key(study, entry, content_hash(entry.input))
        with using_threads(threads):
            attempts = run_entry(study, entry, pipeline)
            part = measure_entry(study, entry, attempts, pipeline)
        if not part.failures:
            made = _Receipt(key=key, outcomes=part.outcomes, liver_values=part.liver_values)
            # Unlike pydantic, this writer takes names that are not valid UTF-8.
            receipt = json.dumps(made.of(_NAMELESS).model_dump())
        save_maps(folder, study, entry, results_in(attempts), receipt, overwrite=overwrite)
    except InputError as error:
        return _failed(study, str(error))
    except Exception as error:
        return _failed(study, f"Unexpected error: {error!r}")
    return part


def _finished(study: Study, entry: Entry, folder: Path, progress: Progress) -> Measured | None:
    """The numbers of an earlier run, if it had the same input, settings and software.

    An input that is away is taken to be the one that was read then, unless the study says not.
    """
    with suppress(OSError, ValueError, IndexError):
        receipt = _Receipt.model_validate(json.loads(receipt_path(folder, entry).read_bytes()))
        files = (maps_path(folder, entry, each.method) for each in receipt.outcomes)
        contents, notes = content_hash(entry.input, progress), []
        if _is_away(entry):
            contents, notes = receipt.outcomes[0].contents.file, [_AWAY_NOTE]
        if receipt.key == _key(study, entry, contents) and all(map(Path.is_file, files)):
            own = receipt.of(entry, *notes)
            return Measured(study, own.outcomes, own.liver_values)
    return None


def _is_away(entry: Entry) -> bool:
    return not entry.input.example and content_hash(entry.input) is None


def _key(study: Study, entry: Entry, contents: str | None) -> str:
    source = entry.input
    facts = [
        __version__,
        contents or source.path,
        entry.sha256 in (None, contents),
        study.methods_for(entry),
        [_revision(name) for name in study.methods_for(entry)],
        sorted(study.settings_for(entry).values.items()),
        study.liver_exam,
        [part.recipe for part in source.parts],
        study.thresholds,
        [(roi.name, roi.shape) for roi in study.rois_for(entry)],
    ]
    return digest(json.dumps(facts, default=lambda model: model.model_dump(mode="json")))


def _revision(name: str) -> str:
    """Changes with the code of a method from outside. One passed in Python is never the same."""
    if name in passed_methods():
        return secrets.token_hex()
    method = all_methods().get(name)
    return source_digest(method) if method and name not in built_in_methods() else ""


def _inputs_at(path: str | Path, output_folder: Path, with_pictures: bool) -> list[str]:
    if Input(path=str(path)).example:
        return [str(path)]
    root = Path(path).absolute()
    if not root.is_dir():
        return [str(root)]
    output = output_folder.resolve()

    def is_input(file: Path) -> bool:
        """Without a scale to read them by, screenshots are taken for figures and notes."""
        if file.suffix.lower() in SCREENSHOT_SUFFIXES:
            return with_pictures and (file.parent == root or file.parent.resolve() != output)
        return file.suffix.lower() in FILE_SUFFIXES or (with_pictures and is_listed(file))

    files = [
        str(each)
        for each in sorted(files_under(root), key=natural_key)
        if is_input(each) and each.parent.resolve() != output / MAPS_FOLDER
    ]
    if not files:
        raise InputError(f"{path} holds no acquisitions ({', '.join(FILE_SUFFIXES)}).")
    return files
