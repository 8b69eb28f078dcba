"""Built-in examples that are whole studies, made of the simulated acquisitions."""

from dataclasses import dataclass
from datetime import date

from swecore.analysis.alignment import Alignment, Landmark
from swecore.data.roi import Roi
from swecore.io.inputs import EXAMPLE_PREFIX, Input
from swecore.simulation import examples
from swecore.study.ablation_plan import AFTER, BEFORE, TUMOUR, ZONE
from swecore.study.exam import Exam, Job
from swecore.study.model import Entry, Study
from swecore.support.units import MM


@dataclass(frozen=True)
class StudyExample:
    title: str
    description: str
    study: Study


def _ablation() -> Study:
    sides = (
        ("before-ablation", BEFORE, Roi(name=TUMOUR, shape=examples.TUMOUR_SHAPE)),
        ("after-ablation", AFTER, Roi(name=ZONE, shape=examples.ZONE_SHAPE)),
    )
    entries = tuple(
        Entry(name=name, id=name, input=Input(path=EXAMPLE_PREFIX + name), group=group, rois=(roi,))
        for name, group, roi in sides
    )
    pairs = zip(examples.LANDMARKS_BEFORE_MM, examples.LANDMARKS_AFTER_MM, strict=True)
    landmarks = [
        Landmark(own_m=(x * MM, z * MM), reference_m=(later_x * MM, later_z * MM))
        for (x, z), (later_x, later_z) in pairs
    ]
    return Study(job=Job.ABLATION, entries=entries).with_alignment(Alignment.fitted(landmarks))


def _liver_exam() -> Study:
    entries = tuple(
        Entry(
            name=f"liver-{seed}",
            id=f"liver-{seed}",
            input=Input(path=f"{EXAMPLE_PREFIX}push-liver:{seed}"),
            position=date(2026, 3, 16),
        )
        for seed in range(1, 6)
    )
    study = Study(
        job=Job.LIVER_EXAM,
        entries=entries,
        rois=examples.EXAMPLES["push-liver"].rois,
        exam=Exam(date=date(2026, 3, 16), fasting_h=6, capsule_depth_m=18 * MM),
    )
    study = study.adding_typed([10.4, 9.6, 11.2, 10.1, 10.9], position=date(2024, 9, 9))
    return study.adding_typed([9.8, 9.1, 10.3, 9.5, 9.9], position=date(2025, 6, 2))


STUDY_EXAMPLES = {
    "liver-exam": StudyExample(
        "Liver exam, with earlier visits",
        "Five simulated pushes in viscous liver, and made-up values for two earlier visits.",
        _liver_exam(),
    ),
    "ablation": StudyExample(
        "Ablation, before and after",
        "A simulated tumour and the zone that was ablated around it, outlined and aligned.",
        _ablation(),
    ),
}

EVERY_EXAMPLE: dict[str, StudyExample | examples.Example] = {**STUDY_EXAMPLES, **examples.BUILT_IN}
_PARTS = {
    e.input.example[0] for s in STUDY_EXAMPLES.values() for e in s.study.entries if e.input.example
}
# Without the acquisitions that a study among them holds.
WHOLE_EXAMPLES = {name: each for name, each in EVERY_EXAMPLE.items() if name not in _PARTS}


def study_example(path: str) -> StudyExample | None:
    """The one that "example:NAME" names, if any."""
    is_example = path.startswith(EXAMPLE_PREFIX)
    return STUDY_EXAMPLES.get(path.removeprefix(EXAMPLE_PREFIX)) if is_example else None
