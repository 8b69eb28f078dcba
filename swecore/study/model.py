"""The study: everything that the user has decided, and nothing that can be recomputed."""

from collections.abc import Container, Iterable, Mapping
from itertools import chain, count
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, Field, ValidationError, model_validator

from swecore.analysis.alignment import Alignment
from swecore.analysis.thresholds import Thresholds
from swecore.data.roi import Line, Roi, new_id, require_few_enough
from swecore.io.inputs import Input
from swecore.methods.group_speed import Reporting
from swecore.settings import Settings
from swecore.study.ablation_plan import AblationPlan
from swecore.study.colors import Colors
from swecore.study.exam import Exam, Job, Patient, TypedValue
from swecore.study.figure_style import FigureStyle
from swecore.study.groups import Condition, Grouped, PositionAxis, SeriesPosition, conditions_of
from swecore.study.positions import read_names
from swecore.study.respacing import following_the_tissue
from swecore.study.typing_in import typed_value
from swecore.support.errors import InputError
from swecore.support.parameters import Model, Scalar
from swecore.support.units import KPA

Identified = TypeVar("Identified", Roi, Line, TypedValue)


def _with_own_ids(items: tuple[Identified, ...]) -> tuple[Identified, ...]:
    """A copy that came with its original's id gets another, so that neither hides the other."""
    require_few_enough(items)
    distinct: dict[str, Identified] = {}
    for each in items:
        each = each.replace(id=new_id()) if each.id in distinct else each
        distinct[each.id] = each
    return tuple(distinct.values())


Rois = Annotated[tuple[Roi, ...], AfterValidator(_with_own_ids)]
Lines = Annotated[tuple[Line, ...], AfterValidator(_with_own_ids)]


class Entry(Grouped):
    """One acquisition of a study.

    overrides: settings (or "method") that differ from the study's for this acquisition alone.
    rois, lines: those of this acquisition alone. One with a shared one's id takes its place here.
    rejection: why it is left out of summaries; None while it counts.
    sha256: of the file when it was first saved with the study, or last relinked.
    """

    name: str
    input: Input
    overrides: dict[str, Scalar] = Field(default_factory=dict)
    rois: Rois = ()
    lines: Lines = ()
    rejection: str | None = None
    sha256: str | None = None
    id: str = Field(default_factory=new_id)

    @classmethod
    def standing_for(cls, name: str) -> "Entry":
        """For numbers that have no file in a study."""
        return cls(name=name, input=Input(path=name))


class Study(Model):
    """Frozen: every edit returns a new study, which is what makes undo exact.

    extra_methods: run on every acquisition besides its own method, for tables and comparisons.
    rois, lines: shared by all acquisitions.
    thresholds: None until the user chooses; each map then gets `default_thresholds`.
    typed_values: readings of a liver exam that have no file.
    alignments: by group, how its pictures lie over those of another.
    """

    title: str = ""
    job: Job = Job.RESEARCH
    entries: tuple[Entry, ...] = ()
    settings: Settings = Field(default_factory=Settings)
    extra_methods: tuple[str, ...] = ()
    rois: Rois = ()
    lines: Lines = ()
    thresholds: Thresholds | None = None
    colors: Colors = Field(default_factory=Colors)
    figure: FigureStyle = Field(default_factory=FigureStyle)
    position_axis: PositionAxis = Field(default_factory=PositionAxis)
    alignments: dict[str, Alignment] = Field(default_factory=dict)
    typed_values: Annotated[tuple[TypedValue, ...], AfterValidator(_with_own_ids)] = ()
    ablation: AblationPlan = Field(default_factory=AblationPlan)
    patient: Patient = Field(default_factory=Patient)
    exam: Exam = Field(default_factory=Exam)

    @model_validator(mode="before")
    @classmethod
    def _liver_exam_names_the_job(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or not isinstance(given.get("liver_exam"), bool):
            return given
        fields = dict(given)
        if fields.pop("liver_exam"):
            fields["job"] = Job.LIVER_EXAM
        elif fields.get("job") == Job.LIVER_EXAM:
            fields["job"] = Job.RESEARCH
        return fields

    @property
    def liver_exam(self) -> bool:
        return self.job is Job.LIVER_EXAM

    @property
    def conditions(self) -> list[Condition]:
        return conditions_of(self.entries)

    @property
    def input_files(self) -> list[Path]:
        return [file for entry in self.entries for file in entry.input.files()]

    @property
    def roi_names(self) -> list[str]:
        own = (roi for entry in self.entries for roi in entry.rois)
        return list(dict.fromkeys(roi.name for roi in (*self.rois, *own)))

    def entry(self, entry_id: str) -> Entry:
        return {entry.id: entry for entry in self.entries}[entry_id]

    def settings_for(self, entry: Entry) -> Settings:
        """A liver exam's maps show the speed that a scanner would, unless the user says not."""
        settings = self.settings.restored(entry.overrides)
        if self.liver_exam and settings.of(Reporting).reported_speed is None:
            return settings.restored({"reported_speed": "group"})
        return settings

    def methods_for(self, entry: Entry) -> tuple[str, ...]:
        return tuple(dict.fromkeys([self.settings_for(entry).method, *self.extra_methods]))

    def rois_for(self, entry: Entry) -> tuple[Roi, ...]:
        return tuple({roi.id: roi for roi in (*self.rois, *entry.rois)}.values())

    def lines_for(self, entry: Entry) -> tuple[Line, ...]:
        return tuple({line.id: line for line in (*self.lines, *entry.lines)}.values())

    def adding(self, *inputs: Input) -> "Study":
        """Namesakes are told apart by a number, never by their folders, which may name patients."""
        entries = list(self.entries)
        taken = {entry.name for entry in entries}
        for each in inputs:
            entries.append(Entry(name=unused_name(each.title, taken), input=each))
            taken.add(entries[-1].name)
        return self.replace(entries=tuple(entries))

    def adding_typed(
        self,
        values: Iterable[float],
        unit: Literal["kPa", "m/s"] = "kPa",
        *,
        group: str | None = None,
        position: SeriesPosition | None = None,
    ) -> "Study":
        """Add a liver exam's readings as a scanner showed them, one for each acquisition."""
        typed = (typed_value(each, unit).replace(group=group, position=position) for each in values)
        return self.replace(typed_values=(*self.typed_values, *typed))

    def for_another_patient(self) -> "Study":
        """Without what was typed about this one. The equipment stays."""
        equipment = self.exam.model_dump(include={"institution", "scanner", "probe", "technique"})
        return self.replace(patient=Patient(), exam=Exam(**equipment), typed_values=())

    def with_group(self, group: str | None, entry_ids: Iterable[str]) -> "Study":
        chosen = set(entry_ids)
        entries = (e.replace(group=group) if e.id in chosen else e for e in self.entries)
        return self.replace(entries=tuple(entries))

    def with_positions(
        self, positions: Iterable[SeriesPosition | None], label: str = "", unit: str = ""
    ) -> "Study":
        """One for each acquisition, in order: dates, or numbers such as "Time" in "s"."""
        if len(positions := list(positions)) != len(self.entries):
            raise InputError(
                f"There are {len(positions)} positions for {len(self.entries)} acquisitions."
            )
        try:
            entries = [e.replace(position=p) for e, p in zip(self.entries, positions, strict=True)]
        except ValidationError:
            raise InputError("Each position must be a number, a date or None.") from None
        axis = PositionAxis(label=label, unit=unit) if label or unit else self.position_axis
        return self.replace(entries=tuple(entries), position_axis=axis)

    def with_positions_from_names(self) -> "Study":
        """And their groups, where the names hold any; see `read_names`."""
        conditions, axis = read_names([entry.name for entry in self.entries])
        pairs = zip(self.entries, conditions, strict=True)
        grouped = self.replace(entries=tuple(e.replace(group=c.group or e.group) for e, c in pairs))
        return grouped.with_positions((each.position for each in conditions), axis.label, axis.unit)

    def with_nominal(self, roi_name: str, modulus_kpa: float | None) -> "Study":
        """Give the ROIs of this name the Young's modulus that they are known to have."""
        if roi_name not in self.roi_names:
            raise InputError(f"There is no ROI named {roi_name!r}.")

        def valued(rois: Iterable[Roi]) -> tuple[Roi, ...]:
            nominal_pa = None if modulus_kpa is None else modulus_kpa * KPA
            try:
                return tuple(
                    r.replace(nominal_pa=nominal_pa) if r.name == roi_name else r for r in rois
                )
            except ValidationError:
                raise InputError(f"{modulus_kpa} kPa is not a modulus. Give one above 0.") from None

        return self.replace(
            rois=valued(self.rois),
            entries=tuple(e.replace(rois=valued(e.rois)) for e in self.entries),
        )

    def with_alignment(self, alignment: Alignment | None) -> "Study":
        """Lay the pictures from before an ablation over those from after it, or undo that."""
        others = {g: each for g, each in self.alignments.items() if g != self.ablation.before}
        if alignment is None:
            return self.replace(alignments=others)
        own, reference = (
            tuple(entry.id for entry in self.entries if entry.group == group)
            for group in (self.ablation.before, self.ablation.after)
        )
        made = alignment.replace(own_ids=own, reference_ids=reference)
        return self.replace(alignments=others | {self.ablation.before: made})

    def with_figure(self, **changes: Any) -> "Study":
        """Change the panels, marks or sizes of its figure."""
        return self.replace(figure=self.figure.updated(changes))

    def with_entry(self, entry_id: str, **changes: Any) -> "Study":
        entries = (e.replace(**changes) if e.id == entry_id else e for e in self.entries)
        return self.replace(entries=tuple(entries))

    def with_settings(self, **changes: Scalar) -> "Study":
        """A corrected spacing takes the ROIs and callipers along with their tissue."""
        return following_the_tissue(self, self.replace(settings=self.settings.updated(changes)))

    def with_roi(self, roi: Roi, entry_id: str | None = None) -> "Study":
        """Add an ROI, or replace the one with its id: on one acquisition, or else shared."""
        if entry_id is None:
            return self.replace(rois=_put(self.rois, roi))
        return self.with_entry(entry_id, rois=_put(self.entry(entry_id).rois, roi))

    def without_roi(self, roi_id: str) -> "Study":
        entries = tuple(e.replace(rois=_drop(e.rois, roi_id)) for e in self.entries)
        return self.replace(rois=_drop(self.rois, roi_id), entries=entries)

    def with_line(self, line: Line, entry_id: str | None = None) -> "Study":
        """As `with_roi`, for a calliper."""
        if entry_id is None:
            return self.replace(lines=_put(self.lines, line))
        return self.with_entry(entry_id, lines=_put(self.entry(entry_id).lines, line))

    def without_line(self, line_id: str) -> "Study":
        entries = tuple(e.replace(lines=_drop(e.lines, line_id)) for e in self.entries)
        return self.replace(lines=_drop(self.lines, line_id), entries=entries)


def unused_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def _put(items: tuple[Identified, ...], item: Identified) -> tuple[Identified, ...]:
    return tuple(({each.id: each for each in items} | {item.id: item}).values())


def _drop(items: tuple[Identified, ...], item_id: str) -> tuple[Identified, ...]:
    return tuple(each for each in items if each.id != item_id)
