"""Undoable changes of settings, for the whole study or for one acquisition."""

from collections.abc import Hashable, Mapping

import numpy as np

from shearscope.editing.geometry import stretched
from shearscope.session import Session
from swecore.data.setup import Spacing
from swecore.study.model import Entry, Study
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
        common = {"method": study.settings.method, **study.settings.all_values()}
        kept = {name: value for name, value in entry.overrides.items() if name not in changes}
        own = {name: value for name, value in changes.items() if value != common[name]}
        study = study.with_entry(entry.id, overrides=kept | own)
    entries = tuple(_following_the_picture(session, study, each) for each in study.entries)
    for each in entries:
        study.settings_for(each)
    session.edit(label, study.replace(entries=entries), merge_key)


def revert_setting(session: Session, label: str, name: str) -> None:
    """Give the acquisition on screen the study's value again."""
    common = session.study.settings.all_values()[name]
    change_settings(session, label, {name: common}, shared=False)


def _following_the_picture(session: Session, study: Study, entry: Entry) -> Entry:
    """What was placed on an acquisition stays on its tissue when the spacing is corrected."""
    after = study.settings_for(entry).of(Spacing)
    before = session.study.settings_for(session.study.entry(entry.id)).of(Spacing)
    if after == before or not (own := session.scheduler.own_spacings.get(entry.input)):
        return entry
    kx, kz = np.divide(after.stretch(own), before.stretch(own)).tolist()
    rois = (roi.replace(shape=stretched(roi.shape, (kx, kz))) for roi in entry.rois)
    lines = []
    for line in entry.lines:
        start, end = ((x * kx, z * kz) for x, z in (line.start_m, line.end_m))
        lines.append(line.replace(start_m=start, end_m=end))
    overrides = dict(entry.overrides)
    if source_x_m := overrides.get("source_x_m"):
        overrides["source_x_m"] = float(source_x_m) * kx
    return entry.replace(rois=tuple(rois), lines=tuple(lines), overrides=overrides)
