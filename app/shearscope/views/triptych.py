"""The three linked views: anatomy, a quantity, and classes."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QWidget

from shearscope.editing.editor import Editor
from shearscope.readings import name_of
from shearscope.scheduler import Status
from shearscope.session import Session
from shearscope.views.coloring import Coloring
from shearscope.views.greys import Greys
from shearscope.views.interaction import Interaction
from shearscope.views.marks import Marks
from shearscope.views.picture import PictureView, link_views
from shearscope.views.raster import GRAY
from shearscope.widgets.controls import Choice, tool_button
from swecore.analysis.agreement import class_areas
from swecore.data.grid import Point
from swecore.maps import Quantity
from swecore.motion.amplitude import AMPLITUDE_RANGE_DB
from swecore.support.units import MM

# Classes are few and flat, so the anatomy can show through them more than through a map.
_CLASS_OPACITY_SHARE = 0.8

_FOLD_TIP = "Fold this view away. The View menu brings it back"

ANATOMY, MAP, CLASSES = range(3)


class Triptych(QWidget):
    """pointed: the (x, z) in metres under the mouse, or None.

    toggles: for each view, an action that is checked unless the view is folded away.
    """

    pointed = Signal(object)

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__()
        self._session = session
        self.anatomy, self.map = PictureView("B-mode"), PictureView()
        self.classes = PictureView("Classes")
        self.views = self.anatomy, self.map, self.classes
        self.marks = [Marks(view, session, editor) for view in self.views]
        self.toggles = [self._toggle(*each) for each in enumerate(("B-mode", "Map", "Classes"))]
        self._enlargers = [self._enlarger(view) for view in self.views]
        self.quantity, self.methods = Choice(), QMenu(self)
        self.method_button = tool_button("swap-horizontal", "Show another method's map")
        self.coloring = Coloring(session)
        self.over_bmode = tool_button("layers-outline", "Show the map over the B-mode")
        self.greys = Greys(session)
        self.marks[MAP].gives_values = True
        self._equip_headers()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        self.folders = [tool_button("close", _FOLD_TIP, each.trigger) for each in self.toggles]
        for index, (view, marks) in enumerate(zip(self.views, self.marks, strict=True)):
            view.header.addWidget(self._enlargers[index])
            view.header.addWidget(self.folders[index])
            layout.addWidget(view, 1)
            Interaction(view, marks, session, editor).pointed.connect(self._point)
        link_views(*self.views)
        self._show_views()
        session.scene_changed.connect(self._show_scene)
        session.colors_changed.connect(self._show_underlays)
        for signal in (
            session.result_changed,
            session.quantity_changed,
            session.job_changed,
            session.methods_changed,
            self.coloring.changed,
        ):
            signal.connect(self._show_map)
        for signal in (session.classes_changed, self.coloring.changed):
            signal.connect(self._show_classes)
        session.results_changed.connect(self._show_state)
        for signal in (session.result_changed, session.classes_changed, session.quantity_changed):
            signal.connect(self._show_state)
        self._show_state()

    @property
    def folded(self) -> tuple[int, ...]:
        return tuple(index for index, each in enumerate(self.toggles) if not each.isChecked())

    def fold(self, indices: Collection[int]) -> None:
        """Fold these views away, and show the others."""
        for index, toggle in enumerate(self.toggles):
            toggle.setChecked(index not in indices)
        self._show_views()

    def fit(self) -> None:
        if scene := self._session.scene:
            for view in self.views:
                view.fit(scene.bounds)

    def _equip_headers(self) -> None:
        self.map.title.hide()
        self.quantity.setToolTip("The quantity shown in this view")
        self.quantity.activated.connect(
            lambda: self._session.show_quantity(Quantity(self.quantity.currentData()))
        )
        self.method_button.setMenu(self.methods)
        self.method_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.methods.aboutToShow.connect(self._list_methods)
        self.over_bmode.setCheckable(True)
        self.over_bmode.toggled.connect(self._show_scene)
        self.color_button = self._opener(self.coloring, "palette-outline", "Colours and range")
        self.grey_button = self._opener(self.greys, "brightness-6", "Brightness and contrast")
        self.anatomy.header.addWidget(self.grey_button)
        self.map.header.addWidget(self.quantity, 1)
        self.map.header.addWidget(self.method_button)
        self.map.header.addWidget(self.over_bmode)
        self.map.header.addWidget(self.color_button)

    def _list_methods(self) -> None:
        self.methods.clear()
        for name in self._session.methods:
            action = self.methods.addAction(name, partial(self._session.show_method, name))
            action.setCheckable(True)
            action.setChecked(name == self._session.method)

    def _opener(self, popup: QWidget, icon: str, tip: str) -> QToolButton:
        def pop_up() -> None:
            popup.move(button.mapToGlobal(button.rect().bottomLeft()))
            popup.show()

        popup.setParent(self, Qt.WindowType.Popup)
        button = tool_button(icon, tip, pop_up)
        return button

    def _toggle(self, index: int, title: str) -> QAction:
        action = QAction(title, self, checkable=True, checked=True)
        action.setShortcut(f"Ctrl+{index + 1}")
        action.triggered.connect(lambda: self._show_views())
        return action

    def _enlarger(self, view: PictureView) -> QToolButton:
        button = tool_button("arrow-expand", "Show this view alone")
        button.setCheckable(True)
        button.clicked.connect(lambda on: self._show_views(view if on else None))
        return button

    def _show_views(self, alone: PictureView | None = None) -> None:
        if len(self.folded) == len(self.views):
            self.toggles[MAP].setChecked(True)
        unfolded = [view for index, view in enumerate(self.views) if index not in self.folded]
        shown = [alone] if alone else unfolded
        for index, view in enumerate(self.views):
            view.setVisible(view in shown)
            self.marks[index].names_rois = view is shown[0]  # Once: names would hide the maps.
            self._enlargers[index].setChecked(view is alone)
            self.folders[index].setEnabled(len(unfolded) > 1)
        self.setFocusProxy((self.map if self.map in shown else shown[0]).plot)
        self.setFocus()

    def _point(self, point: Point | None) -> None:
        for marks in self.marks:
            marks.cursor_m = point
            marks.update()
        self.pointed.emit(point)

    def _show_scene(self) -> None:
        scene = self._session.scene
        is_amplitude = bool(scene and scene.shows_amplitude)
        self.anatomy.title.setText("Wave amplitude, no echoes" if is_amplitude else "B-mode")
        if scene and scene.undecoded_colours is not None:
            self.anatomy.title.setText("Picture")
        self.anatomy.key.clear()
        if is_amplitude:
            self.anatomy.key.show_bar("Wave amplitude (dB)", (-AMPLITUDE_RANGE_DB, 0), GRAY)
        for view in self.views:
            view.set_calibrated(self._session.calibrated)
            view.set_extent(scene.bounds if scene else None)
        self._show_underlays()
        self._show_map()
        self._show_classes()

    def _show_underlays(self) -> None:
        scene = self._session.scene
        backdrop = scene.backdrop if scene else None
        bmode = None if scene and scene.shows_amplitude else backdrop
        for button in (self.over_bmode, self.grey_button):
            button.setEnabled(bmode is not None)
        underlays = backdrop, bmode if self.over_bmode.isChecked() else None, bmode
        for view, underlay in zip(self.views, underlays, strict=True):
            view.set_underlay(underlay, self._session.colors.bmode_limits if bmode else (0, 1))
        if scene and bmode and (colours := scene.undecoded_colours) is not None:
            self.anatomy.set_colours(bmode.grid, colours)

    def _opacity(self, view: PictureView, share: float = 1.0) -> float:
        return share * self.coloring.opacity.value() / 100 if view.underlay.bounds else 1.0

    def _show_map(self) -> None:
        maps, quantity = self._session.maps, self._session.quantity
        offered = maps.quantities if maps else (quantity,)
        self.quantity.offer(
            {each.value: name_of(self._session, each) for each in offered}, quantity.value
        )
        if maps is None or not (maps.valid.any() or quantity is Quantity.CONFIDENCE):
            self.map.clear_overlay()
            return
        image, title = maps.image(quantity), self._session.worded(maps.title(quantity))
        if len(self._session.methods) > 1 and (result := self._session.result):
            title = f"{title}, by {result.method}"
        levels, colormap = self.coloring.levels, self.coloring.colormap
        self.map.show_map(image, title, levels, quantity.unit, colormap, self._opacity(self.map))

    def _show_classes(self) -> None:
        session = self._session
        maps, thresholds = session.maps, session.thresholds
        self.classes.title.setText(f"Classes: {thresholds.name}" if thresholds else "Classes")
        if not (maps and thresholds and maps.valid.any()) or session.classes is None:
            self.classes.clear_overlay()
            return
        areas = class_areas(maps.grid, session.classes, len(thresholds.classes)) / MM**2
        legend = [
            (f"{each.name}  ·  {area:.0f} {session.length_unit}²", each.color)
            for each, area in zip(thresholds.classes, areas, strict=True)
        ]
        opacity = self._opacity(self.classes, _CLASS_OPACITY_SHARE)
        self.classes.show_classes(maps.grid, session.classes, legend, opacity)

    def _show_state(self) -> None:
        session = self._session
        outcome, maps = session.outcome, session.maps
        self.method_button.setVisible(len(session.methods) > 1)
        is_pending = bool(outcome and outcome.is_pending)
        absence = "Computing…" if is_pending else "No map"
        if outcome and outcome.status is Status.DONE:
            absence = "Nothing here can be trusted"
        is_blank = not (maps and maps.valid.any())
        if session.scene:
            self.anatomy.set_note("" if session.scene.backdrop else "This file holds only maps")
        else:
            self.anatomy.set_note("Reading…" if is_pending else "No picture")
        self.map.set_note("" if self.map.overlay.bounds else absence)
        self.classes.set_note(absence if is_blank else session.classes_problem)
        for view in (self.map, self.classes):
            view.set_badge(session.caveat)
        for view in self.views:
            view.plot.getPlotItem().setVisible(session.entry is not None)
            view.unit.setVisible(session.entry is not None)
