"""An ablation: the tumour of the pictures before it, laid over the zone of those after it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from swecore.analysis.alignment import Alignment
from swecore.analysis.margin import Coverage, coverage, least_margin
from swecore.data.roi import Polygon, Roi
from swecore.study.exam import Job
from swecore.study.lesion_sizes import WHOLLY_SEEN, LesionSize
from swecore.study.model import Entry, Study
from swecore.study.outcomes import Measured
from swecore.support.units import MM, with_minus_signs

IN_ONE_PLANE = "One plane cannot show the margin out of that plane."
NOT_ALIGNED = "Align before with after, or confirm that the probe did not move."
NOT_SIZED = "A margin needs both files to be readable, and to state their pixel size."

Stage = Literal["before", "after"]


@dataclass(frozen=True)
class Marked:
    """An ROI on one acquisition."""

    entry: Entry
    roi: Roi


@dataclass(frozen=True)
class Margin:
    """The tumour against one acquisition's ablated zone.

    range_m: the least margin at both ends of the maps' intervals, widened by the landmarks'
        misfit; None if neither outline has any leeway. It starts at −∞ if the zone may vanish.
    unseen: the outlines that meet unmeasured tissue, by name.
    """

    tumour: Marked
    zone: Marked
    coverage: Coverage
    wanted_m: float
    range_m: tuple[float, float] | None
    unseen: tuple[str, ...]

    @property
    def least_m(self) -> float:
        return self.coverage.least.length_m

    @property
    def verdict(self) -> str:
        """Judged to 0.1 mm, as it is printed."""
        least_mm, wanted_mm = round(self.least_m / MM, 1), round(self.wanted_m / MM, 1)
        if not self.is_covered:
            return "Tumour left uncovered"
        if least_mm < wanted_mm:
            return f"Covered, but by less than {wanted_mm:g} mm"
        if not self.is_met:
            return f"{wanted_mm:g} mm reached, but not beyond doubt"
        return f"{wanted_mm:g} mm reached all round"

    @property
    def is_met(self) -> bool:
        least_m = self.range_m[0] if self.range_m else self.least_m
        return round(least_m / MM, 1) >= round(self.wanted_m / MM, 1)

    @property
    def is_covered(self) -> bool:
        return round(self.least_m / MM, 1) >= 0

    @property
    def headline(self) -> str:
        return f"Least margin {self.coverage.least}"

    @property
    def details(self) -> tuple[str, ...]:
        found, covered = [], self.coverage
        if self.range_m and np.isfinite(self.range_m[0]):
            found.append(f"Range {' to '.join(map(_in_mm, self.range_m))} mm.")
        elif self.range_m:
            found.append("The map is too uncertain to bound the margin.")
        if not self.is_covered:
            share = covered.uncovered_m2 / covered.tumour.area_m2
            found.append(
                f"{covered.uncovered_m2 / MM**2:.1f} mm² of tumour ({share:.0%}) uncovered."
            )
        percent = int(100 * covered.band_share)
        found.append(f"{percent}% of the {self.wanted_m / MM:g} mm band is ablated.")
        found += [f"{name} meets unmeasured tissue, and may be larger." for name in self.unseen]
        return tuple(found)

    def __str__(self) -> str:
        return " ".join((f"{self.headline}. {self.verdict}.", *self.details, IN_ONE_PLANE))


def tumour_of(study: Study) -> Marked | None:
    """On the first accepted acquisition of the group before that has one."""
    return next(iter(_marked(study, study.ablation.before, study.ablation.tumour)), None)


def zones_of(study: Study) -> list[Marked]:
    return _marked(study, study.ablation.after, study.ablation.zone)


def alignment_of(study: Study) -> Alignment | None:
    """None until the user has made or confirmed one for the acquisitions now in both groups."""
    plan = study.ablation
    if (made := study.alignments.get(plan.before)) is None:
        return None
    sides = (plan.before, made.own_ids), (plan.after, made.reference_ids)
    holds = all(entry.id in ids for group, ids in sides for entry in members(study, group))
    return made if holds else None


def members(study: Study, group: str) -> list[Entry]:
    """Those that are not rejected."""
    return [entry for entry in study.entries if entry.group == group and entry.rejection is None]


def with_stage(study: Study, entry_id: str, stage: Stage) -> Study:
    """Mark an acquisition as before or after. A group of the user's own is taken as it is."""
    plan, group = study.ablation, study.entry(entry_id).group
    if group not in (None, plan.before, plan.after) and not members(study, getattr(plan, stage)):
        return study.replace(ablation=plan.replace(**{stage: group}))
    return study.with_group(getattr(plan, stage), [entry_id])


def missing_outline(study: Study, entry: Entry) -> str | None:
    """The name for a new ROI here, if the tumour or the zone is yet to be drawn on it."""
    plan = study.ablation
    if study.job is not Job.ABLATION:
        return None
    if entry.group == plan.before and not tumour_of(study):
        return plan.tumour
    has_zone = any(each.entry.id == entry.id for each in zones_of(study))
    return plan.zone if entry.group == plan.after and not has_zone else None


def ablation_needs(study: Study) -> tuple[str, ...]:
    """What to do before there is a margin; empty once there is one."""
    plan = study.ablation
    if (
        not (members(study, plan.before) and members(study, plan.after))
        or plan.before == plan.after
    ):
        return ("For a margin, mark one acquisition as before and another as after.",)
    wants = (
        "" if tumour_of(study) else "Outline the tumour on an acquisition from before.",
        "" if zones_of(study) else "Outline the ablated zone on an acquisition from after.",
        "" if alignment_of(study) else NOT_ALIGNED,
    )
    return tuple(filter(None, wants))


def coverage_on(study: Study, entry: Entry) -> Coverage | None:
    """What to draw over an acquisition from after. It needs no maps."""
    if study.job is not Job.ABLATION or ablation_needs(study):
        return None
    tumour, alignment = tumour_of(study), alignment_of(study)
    zone = next((each for each in zones_of(study) if each.entry.id == entry.id), None)
    if not (tumour and alignment and zone):
        return None
    return coverage(alignment.moved(tumour.roi.shape), zone.roi.shape, study.ablation.margin_m)


def read_margins(measured: Measured) -> tuple[Margin, ...]:
    """One for each acquisition after the ablation that has a zone, the least first."""
    study, margins = measured.study, []
    tumour, alignment = tumour_of(study), alignment_of(study)
    sizes = {(entry.id, each.roi.name): each for entry, each in measured.lesion_sizes}
    for zone in zones_of(study):
        if tumour and alignment and (covered := coverage_on(study, zone.entry)):
            keys = [(each.entry.id, each.roi.name) for each in (tumour, zone)]
            if not all(key in sizes for key in keys):
                continue
            pair = [sizes[key] for key in keys]
            unseen = tuple(each.roi.name for each in pair if each.seen_share < WHOLLY_SEEN)
            reach = _range(covered, zone.roi, alignment, *pair)
            margins.append(Margin(tumour, zone, covered, study.ablation.margin_m, reach, unseen))
    return tuple(sorted(margins, key=lambda each: each.least_m))


def coverage_in(measured: Measured, entry: Entry) -> Coverage | None:
    """That of the acquisition's margin, if it has one."""
    return next((m.coverage for m in read_margins(measured) if m.zone.entry.id == entry.id), None)


def why_no_margin(measured: Measured) -> tuple[str, ...]:
    """For a study in which `read_margins` finds none."""
    return ablation_needs(measured.study) or (NOT_SIZED,)


def _range(
    covered: Coverage, zone: Roi, alignment: Alignment, *sizes: LesionSize
) -> tuple[float, float] | None:
    of_tumour, of_zone = (each.leeway for each in sizes)
    if not (of_tumour or of_zone):
        return None
    small = large = covered.tumour
    if of_tumour:
        small = alignment.moved(of_tumour.least) if of_tumour.least else small
        large = alignment.moved(of_tumour.greatest)
    least, greatest = (of_zone.least, of_zone.greatest) if of_zone else (zone.shape, zone.shape)
    low = least_margin(large, least).length_m if least else -np.inf
    high, nominal = least_margin(small, greatest).length_m, covered.least.length_m
    return min(low, nominal) - alignment.misfit_m, max(high, nominal) + alignment.misfit_m


def _marked(study: Study, group: str, name: str) -> list[Marked]:
    entries = members(study, group)
    every = [Marked(entry, roi) for entry in entries for roi in study.rois_for(entry)]
    chosen = [each for each in every if each.roi.name == name]
    # A shared outline is on both groups, and so cannot tell a tumour from a zone.
    chosen = chosen or [
        each
        for each in every
        if isinstance(each.roi.shape, Polygon) and each.roi in each.entry.rois
    ]
    firsts = {each.entry.id: each for each in reversed(chosen)}
    return [firsts[entry.id] for entry in entries if entry.id in firsts]


def _in_mm(length_m: float) -> str:
    return with_minus_signs(f"{length_m / MM:z.1f}")
