"""Every docked panel. One line here gives a panel its tab, menu item and remembered place."""

from shearscope.ablation.panel import AblationPanel
from shearscope.classes.panel import ThresholdsPanel
from shearscope.exporting.details import DetailsPanel
from shearscope.inspector.window import Inspector
from shearscope.liver.panel import LiverPanel
from shearscope.panels.accuracy import AccuracyPanel
from shearscope.panels.algorithm import AlgorithmPanel
from shearscope.panels.compare import ComparePanel
from shearscope.panels.measurements import MeasurementsPanel
from shearscope.panels.rois import RoiPanel
from shearscope.panels.series import SeriesPanel
from shearscope.panels.summary import SummaryPanel
from shearscope.pictures.check import PicturePanel, is_decoded
from shearscope.pictures.loop import LoopPanel, is_loop
from shearscope.shell.docks import Panel
from shearscope.shell.layout import Place, Room
from swecore.study.exam import Job

_CLINICAL = Job.LIVER_EXAM, Job.ABLATION


def _analysis(title: str, make: type, place: Place, icon: str, keys: str, tip: str) -> Panel:
    return Panel(title, make, place, (), icon, keys, tip, room=Room.TALL, in_toolbar=True)


def _question(title: str, make: type, tip: str) -> Panel:
    return Panel(title, make, Place.BOTTOM, (Job.RESEARCH,), tip=tip, room=Room.MEDIUM)


# In each dock, a job starts with the first of its panels in view.
PANELS = (
    Panel("Liver", LiverPanel, Place.SIDE, (Job.LIVER_EXAM,), tip="The exam's reading and visits"),
    Panel("Ablation", AblationPanel, Place.SIDE, (Job.ABLATION,), edits=True),
    Panel("Algorithm", AlgorithmPanel, Place.SIDE, (Job.RESEARCH,)),
    Panel("Thresholds", ThresholdsPanel, Place.SIDE, (Job.ABLATION, Job.RESEARCH)),
    Panel("Details", DetailsPanel, Place.SIDE, _CLINICAL, tip="The patient and the exam"),
    Panel("ROIs", RoiPanel, Place.BOTTOM, tuple(Job)),
    Panel("Study summary", SummaryPanel, Place.BOTTOM, tuple(Job)),
    Panel("Loop", LoopPanel, Place.BOTTOM, edits=True, room=Room.TALL, applies=is_loop),
    Panel("Colour check", PicturePanel, Place.BOTTOM, room=Room.TALL, applies=is_decoded),
    _question("Series", SeriesPanel, "An ROI through time, temperature or probe angle"),
    _question("Accuracy", AccuracyPanel, "Methods against known values"),
    # These two follow what is done in the pictures, so they take no room from them.
    _analysis("Inspect", Inspector, Place.SIDE, "waveform", "Ctrl+I", "See the wave itself"),
    _analysis(
        "Measure",
        MeasurementsPanel,
        Place.SIDE,
        "chart-bar",
        "Ctrl+M",
        "Ratios, histograms, profiles",
    ),
    _analysis(
        "Compare",
        ComparePanel,
        Place.BOTTOM,
        "compare",
        "Ctrl+K",
        "Two methods or two acquisitions",
    ),
)
