"""Undoable changes to the ROIs and callipers of the acquisition on screen."""

from collections.abc import Hashable, Iterable
from itertools import count

from shearscope import theme
from shearscope.session import Session
from swecore.data.roi import Line, Roi, Shape
from swecore.study.ablation import missing_outline
from swecore.study.model import Entry, Study

Mark = Roi | Line

_COPY_OFFSET_M = 2e-3


def is_shared(study: Study, mark: Mark) -> bool:
    return mark.id in [each.id for each in (study.rois if isinstance(mark, Roi) else study.lines)]


def new_roi(session: Session, shape: Shape, *, shared: bool, stem: str = "ROI") -> Roi:
    """An ROI with the first free name and colour.

    Numbering starts again on each acquisition, because summaries match ROIs by name.
    """
    others = _neighbours(session, shared)
    used = [roi.color for roi in others]
    name = _free_name(stem, (roi.name for roi in others))
    if session.study.liver_exam and not others:
        name = "Liver"
    elif session.entry and not shared:
        name = missing_outline(session.study, session.entry) or name
    return Roi(name=name, shape=shape, color=min(theme.SERIES, key=used.count))


def new_line(session: Session, start_m: tuple[float, float], end_m: tuple[float, float]) -> Line:
    name = _free_name("Calliper", (line.name for line in session.lines))
    return Line(name=name, start_m=start_m, end_m=end_m)


def put(
    session: Session, label: str, mark: Mark, merge_key: Hashable = None, *, shared: bool = False
) -> None:
    """Add or change a mark, and select it. `shared` applies only to a new one."""
    entry, study = session.entry, session.study
    if entry is None:
        return
    is_own = mark.id in [each.id for each in (entry.rois if isinstance(mark, Roi) else entry.lines)]
    owner = None if not is_own and (shared or is_shared(study, mark)) else entry.id
    study = study.with_line(mark, owner) if isinstance(mark, Line) else study.with_roi(mark, owner)
    session.edit(label, study, merge_key)
    session.select(mark.id)


def moved(mark: Mark, dx_m: float, dz_m: float) -> Mark:
    if isinstance(mark, Roi):
        return mark.replace(shape=mark.shape.moved(dx_m, dz_m))
    start, end = ((x + dx_m, z + dz_m) for x, z in (mark.start_m, mark.end_m))
    return mark.replace(start_m=start, end_m=end)


def noun(mark: Mark) -> str:
    return "ROI" if isinstance(mark, Roi) else "calliper"


def rename(session: Session, mark: Mark, name: str) -> None:
    name = " ".join(name.split())
    others: Iterable[Mark] = session.lines
    if isinstance(mark, Roi):
        others = _neighbours(session, is_shared(session.study, mark))
    if any(other.name == name and other.id != mark.id for other in others):
        session.notified.emit(f"Another {noun(mark)} is already named “{name}”.")
    elif name:
        put(session, f"Rename {noun(mark)}", mark.replace(name=name))


def set_shared(session: Session, mark: Mark, shared: bool) -> None:
    """Put one mark on every acquisition, in place of its namesakes; or give each a copy to move."""
    study, kind = session.study, "rois" if isinstance(mark, Roi) else "lines"

    def own_marks(entry: Entry) -> tuple[Mark, ...]:
        own = getattr(entry, kind)
        if shared:
            return tuple(each for each in own if each.id != mark.id and each.name != mark.name)
        return own if any(each.id == mark.id for each in own) else (*common, *own)

    common = [each for each in getattr(study, kind) if each.id == mark.id]
    others = [each for each in getattr(study, kind) if each.id != mark.id]
    study = study.replace(
        entries=tuple(entry.replace(**{kind: own_marks(entry)}) for entry in study.entries),
        **{kind: (*others, mark) if shared else others},
    )
    session.edit(f"{'Share' if shared else 'Stop sharing'} {noun(mark)}", study)


def duplicate_selected(session: Session) -> None:
    offset = _COPY_OFFSET_M, _COPY_OFFSET_M
    if roi := session.roi:
        shared = is_shared(session.study, roi)
        copy = new_roi(session, roi.shape, shared=shared).replace(tissue=roi.tissue)
        put(session, "Duplicate ROI", moved(copy, *offset), shared=shared)
    elif line := session.line:
        shared = is_shared(session.study, line)
        copied = new_line(session, line.start_m, line.end_m)
        put(session, "Duplicate calliper", moved(copied, *offset), shared=shared)


def delete_selected(session: Session) -> None:
    entry, study = session.entry, session.study
    if entry and (roi := session.roi):
        if is_shared(study, roi):
            session.edit("Delete ROI", study.without_roi(roi.id))
        else:
            session.edit("Delete ROI", study.with_entry(entry.id, rois=_without(entry.rois, roi)))
    elif entry and (line := session.line):
        lines = tuple(each for each in entry.lines if each.id != line.id)
        own = study.with_entry(entry.id, lines=lines)
        session.edit(
            "Delete calliper", study.without_line(line.id) if is_shared(study, line) else own
        )


def nudge_selected(session: Session, dx_m: float, dz_m: float) -> None:
    if mark := session.roi or session.line:
        put(session, f"Nudge {noun(mark)}", moved(mark, dx_m, dz_m), ("nudge", mark.id))


def _without(rois: tuple[Roi, ...], roi: Roi) -> tuple[Roi, ...]:
    return tuple(each for each in rois if each.id != roi.id)


def _neighbours(session: Session, shared: bool) -> list[Roi]:
    """The ROIs that would be seen together with one more."""
    elsewhere = [roi for entry in session.study.entries for roi in entry.rois] if shared else []
    return list({(roi.name, roi.color): roi for roi in (*session.rois, *elsewhere)}.values())


def _free_name(stem: str, names: Iterable[str]) -> str:
    taken = set(names)
    return next(name for number in count(1) if (name := f"{stem} {number}") not in taken)
