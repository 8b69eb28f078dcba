"""A study's output folder, in which nothing from an earlier export may contradict the latest."""

import hashlib
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from swecore.analysis.thresholds import default_thresholds
from swecore.data.result import Result
from swecore.export.accuracy import bias_plot
from swecore.export.folder import Writer, own_files, require_own_files, write_folder
from swecore.export.formats import FIGURE
from swecore.export.maps import write_maps
from swecore.export.overwriting import WouldOverwrite, require_replaceable
from swecore.export.plot import Plot
from swecore.export.series import anisotropy_plot, series_plot
from swecore.export.table import Table, save_tables
from swecore.export.tables import study_tables
from swecore.study.ablation import coverage_in
from swecore.study.exam import Job
from swecore.study.model import Entry, Study
from swecore.study.outcomes import Measured
from swecore.support.errors import InputError
from swecore.support.files import move, replacing, staging
from swecore.support.progress import SILENT, Progress

MAPS_FOLDER = "maps"
WORKBOOK, REPORT_NAME = "tables.xlsx", "report.pdf"
FIGURE_NAMES = tuple(f"figure{suffix}" for suffix in FIGURE.suffixes)
# Each goes with the figure, in its formats, in a research study that can give it.
_PLOTS: dict[str, Callable[[Measured], Plot]] = {
    "series": series_plot,
    "anisotropy": anisotropy_plot,
    "bias": bias_plot,
}
_PLOT_NAMES = tuple(f"{name}{suffix}" for name in _PLOTS for suffix in FIGURE.suffixes)
EVERYTHING = "figure.png", "figure.pdf", REPORT_NAME

ResultsOf = Callable[[Entry], Sequence[Result]]


def save_everything(
    folder: Path,
    measured: Measured,
    results_of: ResultsOf,
    *,
    instead: Mapping[str, Writer] | None = None,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> None:
    """The workbook, the figure, the report and every acquisition's maps."""
    study, mapped = (
        measured.study,
        {each.entry.id for each in measured.outcomes if not each.failure},
    )
    measured.typical_entry()  # Says why, if there are no maps.
    if not overwrite:
        require_own_files(folder, [WORKBOOK, *EVERYTHING])
    for done, entry in enumerate(study.entries):
        progress.report(done / len(study.entries) / 2)
        if entry.id in mapped:
            save_maps(folder / MAPS_FOLDER, study, entry, results_of(entry), overwrite=overwrite)
    save_overview(
        folder,
        measured,
        results_of,
        EVERYTHING,
        instead=instead,
        overwrite=overwrite,
        progress=progress.part(0.5, 1),
    )


def csv_tables(measured: Measured) -> dict[str, Table]:
    return {
        f"{table.title.lower().replace(' ', '-')}.csv": table for table in study_tables(measured)
    }


def save_overview(
    folder: Path,
    measured: Measured,
    results_of: ResultsOf,
    names: Collection[str],
    *,
    instead: Mapping[str, Writer] | None = None,
    overwrite: bool = False,
    progress: Progress = SILENT,
) -> bool:
    """Write the workbook, the files in `names`, and afresh those that an earlier export made.

    Returns false, and leaves the earlier export whole, when no acquisition gave maps.
    instead: other ways to write some of the files, such as the figure as the window shows it.
    """
    tables = csv_tables(measured)
    writers = {name: _table_writer([table]) for name, table in tables.items()}
    writers[WORKBOOK] = _table_writer(list(tables.values()))
    earlier = own_files(
        folder, {*writers, *FIGURE_NAMES, *_PLOT_NAMES, REPORT_NAME, *_csv_files(folder)}
    )
    if any(each.failure is None for each in measured.outcomes):
        writers |= _picture_writers(measured, results_of) | dict(instead or {})
    elif earlier:
        return False
    due = {name: write for name, write in writers.items() if name in {WORKBOOK, *names, *earlier}}
    due |= _plot_writers(measured, [Path(name).suffix for name in FIGURE_NAMES if name in due])
    write_folder(folder, due, outdated=earlier, overwrite=overwrite, progress=progress)
    return True


def save_maps(
    folder: Path,
    study: Study,
    entry: Entry,
    results: Sequence[Result],
    receipt: str | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """Replace one acquisition's maps once the new ones are whole. With none, the old ones stay."""
    if not results:
        return
    paths = {maps_path(folder, entry, result.method): result for result in results}
    for path in () if overwrite else paths:
        require_replaceable(path)
    with staging(folder) as stage:
        for path, result in paths.items():
            thresholds = study.thresholds or default_thresholds(result.maps)
            write_maps(stage / path.name, result, thresholds, study.rois_for(entry))
        try:
            receipt_path(folder, entry).unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"{error.filename} could not be removed: {error.strerror}.") from None
        for path in paths:
            move(stage / path.name, path)
    for outdated in set(folder.glob(maps_path(folder, entry, "*").name)) - set(paths):
        with suppress(WouldOverwrite, OSError):
            require_replaceable(outdated)
            outdated.unlink()
    if receipt:
        with replacing(receipt_path(folder, entry)) as temporary:
            temporary.write_text(receipt, "utf-8")


def maps_path(folder: Path, entry: Entry, method: str) -> Path:
    return folder / f"{_stem(entry)}.{method}.npz"


def receipt_path(folder: Path, entry: Entry) -> Path:
    """Where a batch records what an acquisition's maps were made from."""
    return folder / f"{_stem(entry)}.json"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def _stem(entry: Entry) -> str:
    """The input's name, and a code that tells namesakes apart."""
    name = re.sub(r"[^\w-]+", "-", Path(entry.input.name).stem)[:50]
    return f"{name}-{digest(entry.id)[:8]}"


def _csv_files(folder: Path) -> list[str]:
    return [path.name for path in folder.glob("*.csv")]


def _table_writer(tables: Sequence[Table]) -> Writer:
    return lambda path, progress: save_tables(path, tables)


def _plot_writers(measured: Measured, suffixes: Sequence[str]) -> dict[str, Writer]:
    writers: dict[str, Writer] = {}
    for name, make in _PLOTS.items() if suffixes and measured.study.job is Job.RESEARCH else ():
        with suppress(InputError):
            writers |= dict.fromkeys((name + suffix for suffix in suffixes), make(measured).save)
    return writers


def _picture_writers(measured: Measured, results_of: ResultsOf) -> dict[str, Writer]:
    entry = measured.typical_entry()

    def figure(path: Path, progress: Progress) -> None:
        from swecore.export.figures import save_figure, study_figure

        results, covered = results_of(entry), coverage_in(measured, entry)
        drawn = study_figure(measured.study, entry, results, measured.colors, coverage=covered)
        save_figure(drawn, path, progress)

    def report(path: Path, progress: Progress) -> None:
        from swecore.export.report.document import save_report

        save_report(path, measured, results_of, entry, progress)

    return {**dict.fromkeys(FIGURE_NAMES, figure), REPORT_NAME: report}
