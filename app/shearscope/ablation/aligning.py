"""Lay the picture from before an ablation over that from after it, by landmarks or by hand."""

import cmath
import math
from functools import partial

from PySide6.QtCore import QSize, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.ablation.overlay import FusedView, Greyscale, LandmarkView
from shearscope.session import Session
from shearscope.widgets.controls import NumberField
from swecore.analysis.alignment import Alignment, Landmark
from swecore.analysis.margin import TUMOUR_COLOR
from swecore.data.grid import Point
from swecore.maps import Quantity
from swecore.study import ablation
from swecore.study.model import Entry
from swecore.support.units import DEGREE, MM

BEFORE, AFTER = range(2)

_SIZE = QSize(1500, 680)
_FURTHEST_M, _FIELD_WIDTH = 0.2, 84
# The whole window takes too long to follow each step of a drag, so it catches up at each pause.
_PAUSE_MS = 200
_INSTRUCTION = (
    "Click a feature that you can see in both pictures, first in one and then in the other. "
    "One pair shifts; two or more also turn. Or drag the right picture, with Shift to turn it."
)


class AlignDialog(QDialog):
    """Every change is an undoable edit of the study, so closing loses nothing."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Align before with after")
        self._session = session
        self._pictures: list[Greyscale] = []
        self._drawn: object = None
        self._unpaired: dict[int, Point] = {}
        self._dragged: Alignment | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.views, self.fused = (LandmarkView(), LandmarkView()), FusedView()
        self.state = theme.label(role="heading", wrap=True)
        self.across, self.down = (NumberField("mm", -_FURTHEST_M, _FURTHEST_M) for _ in range(2))
        self.turn = NumberField(low=-math.pi, high=math.pi)
        self.turn.set_unit("°", DEGREE)
        self.remove_button = QPushButton("Remove last landmark", autoDefault=False)
        self.clear_button = QPushButton("Start again", autoDefault=False)
        self._lay_out()
        self.resize(_SIZE.boundedTo(parent.window().size() - QSize(40, 60)))
        for side, view in enumerate(self.views):
            view.clicked.connect(partial(self._pick, side))
        for index, field in enumerate((self.across, self.down, self.turn)):
            field.entered.connect(partial(self._type, index))
            field.refused.connect(self.state.setText)
        self.fused.dragged.connect(self._drag)
        self._pause.timeout.connect(self._put_dragged)
        self.fused.dropped.connect(self._put_dragged)
        self.fused.dropped.connect(session.end_gesture)
        self.remove_button.clicked.connect(self._remove_last)
        self.clear_button.clicked.connect(lambda: self._put(None))
        QShortcut(QKeySequence.StandardKey.Undo, self, session.document.undo_stack.undo)
        for signal in (session.study_changed, session.results_changed, session.entry_changed):
            signal.connect(self._show)

    @property
    def _alignment(self) -> Alignment:
        return self._dragged or ablation.alignment_of(self._session.study) or Alignment()

    @property
    def _pivot(self) -> Point:
        """A turn by hand is about the middle of the picture from before."""
        return self._pictures[BEFORE].image.grid.bounds.centre

    @property
    def _motion(self) -> list[float]:
        """Across, down and the turn, as the fields show them."""
        alignment, pivot = self._alignment, self._pivot
        return [*(alignment.apply(pivot) - pivot).tolist(), alignment.angle_rad]

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._put_dragged()

    def _lay_out(self) -> None:
        pictures, controls = QHBoxLayout(), QHBoxLayout()
        for view in (*self.views, self.fused):
            pictures.addWidget(view, 1)
        for name, field in {
            "Right": self.across,
            "Down": self.down,
            "Clockwise": self.turn,
        }.items():
            field.setFixedWidth(_FIELD_WIDTH)
            controls.addWidget(theme.label(name))
            controls.addWidget(field)
            controls.addSpacing(8)
        controls.addStretch()
        self.done_button = QPushButton("Done", autoDefault=False)
        self.done_button.clicked.connect(self.accept)
        for button in (self.remove_button, self.clear_button, self.done_button):
            controls.addWidget(button)
        column = QVBoxLayout(self)
        column.addWidget(theme.label(_INSTRUCTION, "muted", wrap=True))
        column.addLayout(pictures, 1)
        column.addWidget(self.state)
        column.addLayout(controls)

    def _entries(self) -> list[Entry]:
        """Of each group, the one on screen, or else one that is outlined, or else its first."""
        session, study = self._session, self._session.study
        marked = ablation.tumour_of(study), *ablation.zones_of(study)
        preferred = [session.entry, *(each.entry for each in marked if each), *study.entries]
        groups = (ablation.members(study, g) for g in (study.ablation.before, study.ablation.after))
        return [next(each for each in preferred if each and each in own) for own in groups if own]

    def _picture(self, entry: Entry) -> Greyscale | None:
        """The B-mode or, in a file with only maps, the stiffness."""
        outcome, colors = self._session.scheduler.outcome(entry.id), self._session.colors
        if outcome.scene and outcome.scene.backdrop:
            return Greyscale(outcome.scene.backdrop, colors.bmode_limits)
        shown = Quantity.YOUNGS_MODULUS
        result = outcome.result
        return Greyscale(result.maps.image(shown), colors.ranges[shown]) if result else None

    def _show(self) -> None:
        if not self.isVisible():
            return
        entries = self._entries()
        if len(entries) < 2:
            self.close()
            return
        pictures = [each for entry in entries if (each := self._picture(entry))]
        is_ready = len(pictures) == 2
        for control in (*self.views, self.fused, self.across, self.down, self.turn):
            control.setEnabled(is_ready)
        if not is_ready:
            self.state.setText("Both pictures must be read before they can be aligned.")
            return
        scenes = [self._session.scheduler.outcome(entry.id).scene for entry in entries]
        if self._drawn != (drawn := (scenes, [each.levels for each in pictures])):
            self._drawn, self._pictures, self._unpaired = drawn, pictures, {}
            self.fused.show_pair(*pictures)
            for view, picture in zip(self.views, pictures, strict=True):
                view.set_underlay(*picture)
        for view, stage, entry in zip(self.views, ("Before", "After"), entries, strict=True):
            view.title.setText(f"{stage}: {entry.name}")
        self._show_alignment(entries[AFTER])

    def _show_alignment(self, after: Entry) -> None:
        study, alignment = self._session.study, self._alignment
        pairs = [(each.own_m, each.reference_m) for each in alignment.landmarks]
        for side, view in enumerate(self.views):
            unpaired = [self._unpaired[side]] if side in self._unpaired else []
            view.show_landmarks([*(pair[side] for pair in pairs), *unpaired])
        self.fused.show_alignment(alignment)
        rois = [each.roi for each in ablation.zones_of(study) if each.entry.id == after.id]
        if tumour := ablation.tumour_of(study):
            moved = alignment.moved(tumour.roi.shape)
            rois.append(tumour.roi.replace(shape=moved, color=TUMOUR_COLOR))
        self.fused.outlines.show_rois(*rois)
        across, down, turn = self._motion
        self.across.show_value(round(across / MM, 1) * MM)
        self.down.show_value(round(down / MM, 1) * MM)
        self.turn.show_value(round(turn / DEGREE, 1) * DEGREE)
        self.remove_button.setEnabled(bool(pairs or self._unpaired))
        if self._unpaired:
            other = "after" if BEFORE in self._unpaired else "before"
            self.state.setText(f"Now click the same feature in the picture from {other}.")
        else:
            self.state.setText(
                str(self._dragged or ablation.alignment_of(study) or "Not aligned yet.")
            )

    def _pick(self, side: int, point: Point) -> None:
        self._unpaired[side] = point
        if len(self._unpaired) < 2:
            self._show()
            return
        pair = Landmark(own_m=self._unpaired[BEFORE], reference_m=self._unpaired[AFTER])
        self._put(Alignment.fitted([*self._alignment.landmarks, pair]))

    def _remove_last(self) -> None:
        if self._unpaired:
            self._unpaired = {}
            self._show()
        else:
            kept = self._alignment.landmarks[:-1]
            self._put(Alignment.fitted(kept) if kept else None)

    def _type(self, index: int, value: float | None) -> None:
        motion = self._motion
        motion[index] = value or 0.0
        self._put(Alignment.by_hand(self._pivot, motion[:2], motion[2]))

    def _drag(self, start: Point, end: Point, turns: bool) -> None:
        across, down, turn = self._motion
        first, last = complex(*start), complex(*end)
        shift = complex(across, down) + (0 if turns else last - first)
        middle = complex(*self._pivot) + shift
        if turns:
            swept = cmath.phase(last - middle) - cmath.phase(first - middle)
            turn = math.remainder(turn + swept, math.tau)
        if abs(shift) <= _FURTHEST_M:
            self._dragged = Alignment.by_hand(self._pivot, (shift.real, shift.imag), turn)
            self._unpaired = {}
            self._pause.start()
            self._show()

    def _put_dragged(self) -> None:
        if self._dragged:
            self._put(self._dragged, self)

    def _put(self, alignment: Alignment | None, merge_key: object = None) -> None:
        self._unpaired, self._dragged = {}, None
        self._session.edit("Align", self._session.study.with_alignment(alignment), merge_key)
        self._show()
