"""Undoable changes to the list of acquisitions."""

from shearscope.session import Session

USUAL_REJECTIONS = ["Patient or probe motion", "Poor wave", "Shadow or vessel", "Wrong position"]


def set_rejection(session: Session, entry_id: str, reason: str | None) -> None:
    label = "Accept acquisition" if reason is None else "Reject acquisition"
    session.edit(label, session.study.with_entry(entry_id, rejection=reason))


def remove_current(session: Session) -> None:
    if entry := session.entry:
        entries = tuple(each for each in session.study.entries if each.id != entry.id)
        session.edit("Remove acquisition", session.study.replace(entries=entries))


def show_neighbour(session: Session, step: int) -> None:
    ids = [each.id for each in session.study.entries]
    if session.entry and 0 <= (index := ids.index(session.entry.id) + step) < len(ids):
        session.show_entry(ids[index])
