"""A batch's output folder, in which nothing from an earlier run may contradict the latest."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from swecore.api import Analysis
from swecore.export.batch import MAPS_FOLDER
from swecore.export.formats import FIGURE
from swecore.export.table import save_tables
from swecore.export.tables import study_tables
from swecore.support.files import replacing

REPORT_NAME = "report.pdf"
FIGURE_NAMES = tuple(f"figure{suffix}" for suffix in FIGURE.suffixes)

_PICTURES = (*FIGURE_NAMES, REPORT_NAME)
_OPTIONAL = (*_PICTURES, "liver.csv")
# Lists what the last run wrote, so that a user's own file of the same name is never removed.
_MANIFEST = Path(MAPS_FOLDER, "written.txt")


def save_folder(folder: Path, analysis: Analysis, pictures: Collection[str] = ()) -> None:
    """Write every table, the `pictures` named, and afresh those that an earlier run made."""
    earlier = _remove_optional_files(folder)
    tables = {f"{table.title.lower()}.csv": table for table in study_tables(analysis.measured)}
    has_maps = any(each.failure is None for each in analysis.measured.outcomes)
    due = [name for name in _PICTURES if has_maps and name in {*pictures, *earlier}]
    with replacing(folder / _MANIFEST) as temporary:
        temporary.write_text("\n".join([*tables, *due]), encoding="utf-8")
    for name, table in tables.items():
        table.save(folder / name)
    save_tables(folder / "tables.xlsx", list(tables.values()))
    for name in due:
        if name == REPORT_NAME:
            analysis.save_report(folder / name)
        else:
            analysis.save_figure(folder / name)


def _remove_optional_files(folder: Path) -> list[str]:
    removed = []
    with suppress(OSError):
        listed = (folder / _MANIFEST).read_text("utf-8", errors="replace").split()
        removed = [name for name in _OPTIONAL if name in listed and (folder / name).exists()]
        for name in removed:
            (folder / name).unlink()
    return removed
