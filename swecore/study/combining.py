"""Make one acquisition of several, whose files then count as its shots, and part them again."""

from collections.abc import Sequence

from swecore.data.roi import new_id
from swecore.data.setup import Spacing, Timing, WaveSetup
from swecore.io.inputs import Input
from swecore.io.recipe import AS_IT_COMES
from swecore.settings import shot_of
from swecore.study.model import Entry, Study, unused_name
from swecore.support.errors import InputError
from swecore.support.parameters import Scalar

# What a recipe can state of one file, and so may differ between the files that are combined.
_OF_A_FILE = (*WaveSetup.model_fields, "center_frequency_hz", "sound_speed_m_s")


def combined(study: Study, entry_ids: Sequence[str]) -> Study:
    """The first of these acquisitions takes the others' files, ROIs and callipers.

    A correction that is not the same for all, such as a source's position, stays with its file.
    """
    chosen = [entry for entry in study.entries if entry.id in entry_ids]
    _require_combinable(study, chosen)
    first = chosen[0]
    own = [name for name in _OF_A_FILE if len({e.overrides.get(name) for e in chosen}) > 1]
    source = Input.combining([_stating(entry, own) for entry in chosen])
    others = {entry.name for entry in study.entries if entry not in chosen}
    merged = first.replace(
        name=unused_name(source.title, others) if first.name == first.input.title else first.name,
        input=source,
        overrides={name: value for name, value in first.overrides.items() if name not in own},
        # Repeats of one measurement carry namesakes, of which the first stands for all.
        rois=tuple({r.name: r for e in reversed(chosen) for r in e.rois}.values()),
        lines=tuple({n.name: n for e in reversed(chosen) for n in e.lines}.values()),
        sha256=None,
    )
    entries = (merged if e is first else e for e in study.entries if e not in chosen[1:])
    return study.replace(entries=tuple(entries))


def separated(study: Study, entry_id: str) -> Study:
    """Each file of a combined acquisition as one of its own, with the ROIs and settings."""
    entries: list[Entry] = []
    taken = {entry.name for entry in study.entries if entry.id != entry_id}
    for entry in study.entries:
        if entry.id != entry_id or not entry.input.others:
            entries.append(entry)
            continue
        overrides = {name: v for name, v in entry.overrides.items() if not shot_of(name)}
        for number, part in enumerate(entry.input.parts):
            taken.add(name := unused_name(part.name, taken))
            own = entry.replace(name=name, input=part, overrides=overrides, sha256=None)
            entries.append(own.replace(id=new_id()) if number else own)
    return study.replace(entries=tuple(entries))


def _require_combinable(study: Study, chosen: Sequence[Entry]) -> None:
    if len(chosen) < 2:
        raise InputError("Select two or more acquisitions in the list, with Ctrl or Shift.")
    if len({entry.condition for entry in chosen}) > 1:
        raise InputError("These acquisitions differ in their group or position.")
    if rejected := next((entry for entry in chosen if entry.rejection is not None), None):
        raise InputError(f"{rejected.name} is rejected. Accept it, or leave it out.")
    for entry in chosen[1:]:
        if any(map(shot_of, entry.overrides)):
            raise InputError(f"{entry.name} has corrections to single shots. Undo those first.")
    for group, words in ((Timing, "frame rate"), (Spacing, "spacing")):
        if len({study.settings_for(entry).of(group) for entry in chosen}) > 1:
            raise InputError(
                f"The {words} is corrected differently in these acquisitions. "
                "Give each file's in its import settings instead."
            )


def _stating(entry: Entry, names: Sequence[str]) -> Input:
    """The entry's input, with these of its corrections written into each file's recipe."""
    stated: dict[str, Scalar] = {n: entry.overrides[n] for n in names if n in entry.overrides}
    if not stated or entry.input.example:
        return entry.input
    recipes = ((part, part.recipe or AS_IT_COMES) for part in entry.input.parts)
    return Input.combining(
        [part.replace(recipe=r.replace(setup=r.setup.replace(**stated))) for part, r in recipes]
    )
