"""Undoable changes to the list of acquisitions."""

from shearscope.scheduler import BrokenInput
from shearscope.session import Session
from swecore.study.combining import combined, separated
from swecore.support.errors import InputError

USUAL_REJECTIONS = ["Patient or probe motion", "Poor wave", "Shadow or vessel", "Wrong position"]


def set_rejection(session: Session, entry_id: str, reason: str | None) -> None:
    label = "Accept acquisition" if reason is None else "Reject acquisition"
    session.edit(label, session.study.with_entry(entry_id, rejection=reason))


def remove_current(session: Session) -> None:
    if entry := session.entry:
        entries = tuple(each for each in session.study.entries if each.id != entry.id)
        session.edit("Remove acquisition", session.study.replace(entries=entries))


def combine(session: Session, entry_ids: list[str]) -> None:
    """Raises `InputError`, and changes nothing, if these cannot be shots of one acquisition."""
    study, chosen = session.study, [e for e in session.study.entries if e.id in entry_ids]
    for entry in chosen:
        outcome = session.scheduler.outcome(entry.id)
        if isinstance(outcome.error, BrokenInput):
            raise InputError(f"The file of {entry.name} is missing or changed. Relink it first.")
        if outcome.scene and not outcome.scene.shot_names:
            raise InputError(f"{entry.name} holds no wave, so it cannot be a shot.")
    session.edit("Combine as shots", combined(study, entry_ids))
    session.show_entry(chosen[0].id)


def separate_current(session: Session) -> None:
    if entry := session.entry:
        session.edit("Separate files", separated(session.study, entry.id))


def show_neighbour(session: Session, step: int) -> None:
    ids = [each.id for each in session.study.entries]
    if session.entry and 0 <= (index := ids.index(session.entry.id) + step) < len(ids):
        session.show_entry(ids[index])
