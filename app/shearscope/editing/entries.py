"""Undoable changes to the list of acquisitions."""

from collections.abc import Iterable, Sequence

from shearscope.scheduler import BrokenInput
from shearscope.session import Session
from swecore.study.combining import combined, separated
from swecore.study.model import Entry
from swecore.support.errors import InputError
from swecore.support.sorting import natural_key

USUAL_REJECTIONS = ["Patient or probe motion", "Poor wave", "Shadow or vessel", "Wrong position"]


def set_rejection(session: Session, entry_ids: Sequence[str], reason: str | None) -> None:
    entries = (
        e.replace(rejection=reason) if e.id in entry_ids else e for e in session.study.entries
    )
    _relist(session, "Accept acquisition" if reason is None else "Reject acquisition", entries)


def remove(session: Session, entry_ids: Sequence[str]) -> None:
    _relist(
        session, "Remove acquisition", (e for e in session.study.entries if e.id not in entry_ids)
    )


def set_group(session: Session, entry_ids: Sequence[str], group: str | None) -> None:
    session.edit(
        "Group" if group else "Ungroup", session.study.with_group(group or None, entry_ids)
    )


def move(session: Session, entry_ids: Sequence[str], row: int) -> None:
    """Put these together, in their order, before what is now at `row`."""
    listed = session.study.entries
    before, after = (
        [e for e in part if e.id not in entry_ids] for part in (listed[:row], listed[row:])
    )
    _relist(session, "Reorder", (*before, *(e for e in listed if e.id in entry_ids), *after))


def move_by_one(session: Session, entry_ids: Sequence[str], *, up: bool) -> None:
    if rows := [row for row, entry in enumerate(session.study.entries) if entry.id in entry_ids]:
        move(session, entry_ids, max(rows[0] - 1, 0) if up else rows[-1] + 2)


def sort_by_name(session: Session) -> None:
    _relist(
        session, "Sort by name", sorted(session.study.entries, key=lambda e: natural_key(e.name))
    )


def _relist(session: Session, label: str, entries: Iterable[Entry]) -> None:
    session.edit(label, session.study.replace(entries=tuple(entries)))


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
