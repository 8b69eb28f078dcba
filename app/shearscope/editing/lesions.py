"""One click in a lesion outlines it as an ROI."""

from PySide6.QtCore import QObject, Signal

from shearscope.editing import edits
from shearscope.session import Session
from swecore.analysis.lesion import Lesion, outline_lesion
from swecore.data.roi import Roi
from swecore.data.setup import WaveSetup
from swecore.support.units import MM

# With less of its edge seen, a lesion's figures are said to be lower bounds.
_WHOLLY_SEEN = 0.9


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
        result, thresholds, scene = session.final_result, session.thresholds, session.scene
        if not (result and thresholds and scene):
            self._refuse("A lesion can be outlined once the final map is on screen.")
            return
        setup = scene.acquisition.setup.overridden_by(result.settings.of(WaveSetup))
        needle_x_m = result.source_x_m if setup.source == "needle" else None
        self._lane.run(
            lambda _: outline_lesion(result.maps, thresholds, z_m, x_m, needle_x_m), self._add
        )

    def _add(self, lesion: Lesion) -> None:
        roi = edits.new_roi(self._session, lesion.shape, shared=False, stem="Lesion")
        self._found[roi.id] = lesion
        edits.put(self._session, "Outline lesion", roi)
        self._refuse("")

    def _refuse(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()

    def _in_words(self, roi: Roi, lesion: Lesion) -> str:
        unit = self._session.length_unit
        figures = [
            f"area {lesion.area_m2 / MM**2:.1f} {unit}²",
            f"{lesion.width_m / MM:.1f} {unit} wide",
            f"{lesion.height_m / MM:.1f} {unit} high",
            f"longest diameter {lesion.longest_m / MM:.1f} {unit}",
        ]
        if lesion.volume_m3 is not None:
            figures.append(f"volume about the needle {lesion.volume_m3 / MM**3:.0f} {unit}³")
        text = f"{roi.name} ({'stiff' if lesion.is_stiff else 'soft'}): {', '.join(figures)}."
        if lesion.seen_share < _WHOLLY_SEEN:
            unseen = 1 - lesion.seen_share
            text += f" It may be larger: {unseen:.0%} of its edge meets unmeasured tissue."
        return text
