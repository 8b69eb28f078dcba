"""One click in a lesion outlines it as an ROI."""

from PySide6.QtCore import QObject, Signal

from shearscope.editing import edits
from shearscope.session import Session
from swecore.analysis.lesion import Lesion, outline_lesion
from swecore.analysis.size import size_of
from swecore.data.roi import Roi
from swecore.study.lesion_sizes import WHOLLY_SEEN, needle_of
from swecore.support.units import ML, MM


class LesionTool(QObject):
    """changed: `figures` or `problem` is different."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._lane = session.jobs.lane(self)
        self._found: dict[str, Lesion] = {}
        self.problem = ""
        self._lane.failed.connect(self._refuse)
        for signal in (session.entry_changed, session.classes_changed):
            signal.connect(self._lane.cancel)
            signal.connect(lambda: self._refuse(""))

    @property
    def figures(self) -> str:
        """Those of the selected ROI, while it is still the outline that was found."""
        roi = self._session.roi
        lesion = self._found.get(roi.id) if roi else None
        is_intact = roi and lesion and lesion.shape == roi.shape
        return self._in_words(roi, lesion) if roi and lesion and is_intact else ""

    def outline(self, z_m: float, x_m: float) -> None:
        session = self._session
        result, thresholds = session.final_result, session.thresholds
        if not (result and thresholds):
            self._refuse("A lesion can be outlined once the final map is on screen.")
            return
        self._lane.run(lambda _: outline_lesion(result.maps, thresholds, z_m, x_m), self._add)

    def _add(self, lesion: Lesion) -> None:
        roi = edits.new_roi(self._session, lesion.shape, shared=False, stem="Lesion")
        self._found[roi.id] = lesion
        edits.put(self._session, "Outline lesion", roi)
        self._refuse("")

    def _refuse(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()

    def _in_words(self, roi: Roi, lesion: Lesion) -> str:
        unit, result = self._session.length_unit, self._session.result
        size = size_of(lesion.shape, needle_of(result) if result else None)
        figures = [
            f"{size.longest_m / MM:.1f} × {size.across_m / MM:.1f} {unit}",
            f"area {size.area_m2 / MM**2:.1f} {unit}²",
            *[f"volume {size.volume_m3 / ML:.2f} mL"] * self._session.calibrated,
        ]
        text = f"{roi.name} ({'stiff' if lesion.is_stiff else 'soft'}): {', '.join(figures)}."
        if lesion.seen_share < WHOLLY_SEEN:
            unseen = 1 - lesion.seen_share
            text += f" It may be larger: {unseen:.0%} of its edge meets unmeasured tissue."
        return text
