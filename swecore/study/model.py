"""The study: everything that the user has decided, and nothing that can be recomputed."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from pydantic import Field

from swecore.analysis.thresholds import Thresholds
from swecore.data.roi import Line, Roi, new_id
from swecore.io.inputs import Input
from swecore.settings import Settings
from swecore.study.colors import Colors
from swecore.support.parameters import Model, Scalar


class Entry(Model):
    """One acquisition of a study.

    overrides: settings (or "method") that differ from the study's for this acquisition alone.
    rois: those of this acquisition alone. One with a shared ROI's id takes its place here.
    rejection: why it is left out of summaries; None while it counts.
    sha256: of the file when it was first saved with the study, or last relinked.
    """

    name: str
    input: Input
    overrides: dict[str, Scalar] = Field(default_factory=dict)
    rois: tuple[Roi, ...] = ()
    lines: tuple[Line, ...] = ()
    rejection: str | None = None
    sha256: str | None = None
    id: str = Field(default_factory=new_id)


class Study(Model):
    """Frozen: every edit returns a new study, which is what makes undo exact.

    extra_methods: run on every acquisition besides its own method, for tables and comparisons.
    rois: shared by all acquisitions.
    thresholds: None until the user chooses; each map then gets `default_thresholds`.
    liver_exam: also read the acquisitions against the liver's rule of four.
    """

    title: str = ""
    entries: tuple[Entry, ...] = ()
    settings: Settings = Field(default_factory=Settings)
    extra_methods: tuple[str, ...] = ()
    rois: tuple[Roi, ...] = ()
    thresholds: Thresholds | None = None
    liver_exam: bool = False
    colors: Colors = Field(default_factory=Colors)

    def entry(self, entry_id: str) -> Entry:
        return {entry.id: entry for entry in self.entries}[entry_id]

    def settings_for(self, entry: Entry) -> Settings:
        return self.settings.updated(entry.overrides)

    def methods_for(self, entry: Entry) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.settings_for(entry).method, *self.extra_methods]))

    def rois_for(self, entry: Entry) -> tuple[Roi, ...]:
        return tuple({roi.id: roi for roi in (*self.rois, *entry.rois)}.values())

    def adding(self, *inputs: Input) -> "Study":
        names = _distinct_names(inputs, self.entries)
        entries = (Entry(name=name, input=each) for name, each in zip(names, inputs, strict=True))
        return self.replace(entries=(*self.entries, *entries))

    def with_entry(self, entry_id: str, **changes: Any) -> "Study":
        entries = (e.replace(**changes) if e.id == entry_id else e for e in self.entries)
        return self.replace(entries=tuple(entries))

    def with_settings(self, **changes: Scalar) -> "Study":
        return self.replace(settings=self.settings.updated(changes))

    def with_roi(self, roi: Roi, entry_id: str | None = None) -> "Study":
        """Add an ROI, or replace the one with its id: on one acquisition, or else shared."""
        if entry_id is None:
            return self.replace(rois=_put(self.rois, roi))
        return self.with_entry(entry_id, rois=_put(self.entry(entry_id).rois, roi))

    def without_roi(self, roi_id: str) -> "Study":
        entries = tuple(e.replace(rois=_drop(e.rois, roi_id)) for e in self.entries)
        return self.replace(rois=_drop(self.rois, roi_id), entries=entries)


def _distinct_names(inputs: Sequence[Input], entries: Sequence[Entry]) -> Iterator[str]:
    """Namesakes are told apart by their folders or, failing that, by a number."""
    taken = {entry.name for entry in entries}
    uses = Counter(each.name for each in (*inputs, *(entry.input for entry in entries)))
    for each in inputs:
        is_shared = uses[each.name] > 1 and not each.example
        name = f"{Path(each.path).absolute().parent.name}/{each.name}" if is_shared else each.name
        name = unused_name(name, taken)
        taken.add(name)
        yield name


def unused_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def _put(rois: tuple[Roi, ...], roi: Roi) -> tuple[Roi, ...]:
    return tuple({each.id: each for each in (*rois, roi)}.values())


def _drop(rois: tuple[Roi, ...], roi_id: str) -> tuple[Roi, ...]:
    return tuple(roi for roi in rois if roi.id != roi_id)
