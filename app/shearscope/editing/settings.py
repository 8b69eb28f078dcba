"""Undoable changes of settings, for the whole study or for one acquisition."""

from collections.abc import Hashable, Mapping

import numpy as np

from shearscope.session import Session
from swecore.data.selection import Crop, FrameSelection
from swecore.settings import qualified
from swecore.study.respacing import following_the_tissue
from swecore.support.parameters import Scalar


def change_settings(
    session: Session,
    label: str,
    changes: Mapping[str, Scalar],
    *,
    shared: bool,
    merge_key: Hashable = None,
) -> None:
    """Raises `InputError`, and changes nothing, if some acquisition's settings would be invalid.

    A shared change also lifts the override on screen, which would otherwise hide it.
    """
    study, entry = session.study, session.entry
    if shared or entry is None:
        study = study.replace(settings=study.settings.updated(changes))
    if entry:
        study.settings_for(entry).updated(changes)  # Stricter than overrides are read.
        common = {"method": study.settings.method, **study.settings.qualified_values()}
        earlier, changes = qualified(entry.overrides, kept=True), qualified(changes)
        kept = {name: value for name, value in earlier.items() if name not in changes}
        own = {name: value for name, value in changes.items() if value != common.get(name)}
        study = study.with_entry(entry.id, overrides=kept | own)
    study = following_the_tissue(session.study, study, session.scheduler.own_spacings)
    for each in study.entries:
        study.settings_for(each)
    session.edit(label, study, merge_key)


def crop_to_roi(session: Session) -> None:
    """Measure only the box around the selected ROI: everywhere if it is shared, or else here."""
    if roi := session.roi:
        edges = dict(zip(Crop.model_fields, np.clip(roi.shape.bounds, -1, 1).tolist(), strict=True))
        change_settings(session, "Crop", edges, shared=roi in session.study.rois)


def clear_crop(session: Session) -> None:
    is_own = session.entry and not session.entry.overrides.keys().isdisjoint(Crop.model_fields)
    change_settings(session, "Clear crop", dict(Crop()), shared=not is_own)


def leave_out_frame(session: Session, frame: int) -> None:
    selection = session.settings.of(FrameSelection).without(frame)
    change_settings(session, f"Leave out frame {frame}", dict(selection), shared=False)


def revert_setting(session: Session, label: str, name: str) -> None:
    """Give the acquisition on screen the study's value again."""
    common = session.study.settings.qualified_values()[name]
    change_settings(session, label, {name: common}, shared=False)
