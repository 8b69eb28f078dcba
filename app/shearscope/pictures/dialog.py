"""Ask for a picture's scale, and show what was found on it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import ValidationError
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QVBoxLayout, QWidget

from shearscope import theme
from shearscope.jobs import Jobs
from shearscope.pictures.canvas import Canvas, Marking
from shearscope.pictures.found_form import FoundForm
from shearscope.pictures.scale_form import ScaleForm
from shearscope.widgets import prompts
from swecore.io.errors import NeedsRecipe
from swecore.io.pictures.answers import ruler_fits, scale_fits, with_legends
from swecore.io.pictures.bar import snapped
from swecore.io.pictures.box import Box
from swecore.io.pictures.choices import DepthRuler
from swecore.io.pictures.files import open_screen
from swecore.io.pictures.layout import ScreenLayout, find_layout
from swecore.io.pictures.legend import labels_box
from swecore.io.pictures.reading import read_picture
from swecore.io.pictures.screen import Screen
from swecore.io.pictures.tint import find_tint
from swecore.io.recipe import Content, Recipe, load_recipe, save_recipe
from swecore.maps import Quantity
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.parameters import reason_for
from swecore.support.progress import Progress
from swecore.support.units import si_per

_QUESTION = (
    "Type the highest value on the colour bar. Colour Doppler, strain and quality maps have no "
    "such scale: open those as pictures."
)
_NO_BAR = "No colour bar was found. If there is one, choose Colour bar and drag a box about it."
_FIELDS = {
    Marking.BAR: "bar",
    Marking.PANE: "pane",
    Marking.PLAIN_PANE: "plain_pane",
    Marking.TINT: "tint",
}

Place = tuple[float, float]


@dataclass(frozen=True, eq=False)
class _Found:
    screen: Screen
    layout: ScreenLayout
    labels: Array | None


class PictureDialog(QDialog):
    """Once accepted, `answer` is the recipe, bound to this picture's labels."""

    def __init__(self, path: Path, recipe: Recipe | None, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self._path, self._base = path, recipe or Recipe()
        self._line = (ruler.start, ruler.end) if (ruler := self._base.ruler) else None
        self._found: _Found | None = None
        self._is_checked = recipe is None
        self.answer = self._base
        self.lane = jobs.lane(parent)
        self.canvas, self.form = Canvas(), ScaleForm(self._base.scale)
        self.found = FoundForm(ruler)
        self.found.pane.offer({self._base.pane: ""})
        self.heading, self.hint = theme.label(path.name, "heading"), theme.label(role="muted")
        self.status = theme.label("Looking at the picture…", wrap=True)
        self._lay_out()
        self._connect()
        self._refresh()
        self.form.high.setFocus()

    def done(self, result: int) -> None:
        self.lane.cancel()
        super().done(result)

    def _lay_out(self) -> None:
        self.setWindowTitle("Scanner's picture")
        self.resize(QSize(1180, 680).boundedTo(self.screen().availableSize() * 0.95))
        buttons, role = QDialogButtonBox(), QDialogButtonBox.ButtonRole
        self.load = buttons.addButton("Load recipe…", role.ResetRole)
        self.save = buttons.addButton("Save recipe…", role.ResetRole)
        self.plain = buttons.addButton("Open as a picture", role.ActionRole)
        self.plain.setToolTip("In its own colours, with no numbers")
        self.measure = buttons.addButton("Read stiffness", role.ActionRole)
        cancel = buttons.addButton("Cancel", role.RejectRole)
        for button in (self.load, self.save, self.plain, cancel):
            button.setAutoDefault(False)
        self.measure.setDefault(True)
        buttons.rejected.connect(self.reject)
        left, right = QVBoxLayout(), QVBoxLayout(side := QWidget())
        side.setFixedWidth(380)
        right.setContentsMargins(6, 0, 0, 0)
        for widget in (self.heading, self.canvas, self.hint):
            left.addWidget(widget)
        right.addWidget(theme.label("What does the colour bar say?", "heading"))
        right.addWidget(self.form, 1)
        self.status.setMinimumHeight(3 * self.fontMetrics().lineSpacing() + 4)
        right.addWidget(self.status)
        right.addWidget(theme.label("What was found", "heading"))
        right.addWidget(self.found)
        body, whole = QHBoxLayout(), QVBoxLayout(self)
        body.addLayout(left, 1)
        body.addWidget(side)
        whole.addLayout(body, 1)
        whole.addWidget(buttons)

    def _connect(self) -> None:
        found = self.found
        self.measure.clicked.connect(lambda: self._finish(with_scale=True))
        self.plain.clicked.connect(lambda: self._finish(with_scale=False))
        self.save.clicked.connect(self._choose_destination)
        self.load.clicked.connect(self._choose_recipe)
        self.canvas.dragged.connect(self._dragged)
        self.form.changed.connect(self._refresh)
        found.changed.connect(self._refresh)
        found.chosen.connect(self._take)
        found.reset.connect(self._reset)
        found.no_plain_pane.clicked.connect(lambda: self._correct(plain_pane=False))
        found.opacity_given.connect(lambda share: self._correct(opacity=share))
        found.opacity_reset.clicked.connect(lambda: self._correct(opacity=None))
        found.pane.activated.connect(self._choose_pane)

    def _recipe(self, *, with_scale: bool = True) -> Recipe:
        """As the controls have it. Raises `InputError` for what cannot be used."""
        scale, ruler = self.form.scale() if with_scale else None, None
        if self._line:
            if (depths := self.found.depths_mm()) is None:
                raise InputError("Type the depth at which the drag along the ruler ended.")
            (start, end), (start_mm, end_mm) = sorted(self._line), depths
            try:
                ruler = DepthRuler(start=start, end=end, start_mm=start_mm, end_mm=end_mm)
            except ValidationError as error:
                raise InputError(f"These cannot be the depths: {reason_for(error)}.") from None
        holds = Content.ELASTOGRAM if scale else None
        return self._base.replace(holds=holds, scale=scale, ruler=ruler)

    def _refresh(self) -> None:
        path, base, problem = self._path, self._base, ""
        try:
            recipe = self._recipe()
        except InputError as error:
            recipe, problem = base.replace(holds=None, scale=None, ruler=None), str(error)

        def work(progress: Progress) -> Iterator[_Found | str]:
            screen = open_screen(path)
            layout = find_layout(screen, base.corrections, base.pane, progress)
            yield _Found(screen, layout, _labels(layout))
            if problem:
                raise InputError(problem)
            yield (
                _reading(screen, recipe, progress)
                if recipe.scale
                else _QUESTION
                if layout.bar
                else _NO_BAR
            )

        self._enable(recipe)
        self.lane.stream(work, lambda each: self._show(each, recipe), self._complain)

    def _enable(self, recipe: Recipe) -> None:
        layout = self._found.layout if self._found else None
        self.measure.setEnabled(bool(recipe.scale and layout and layout.bar))
        for button in (self.plain, self.save):
            button.setEnabled(layout is not None)

    def _show(self, found: _Found | str, recipe: Recipe) -> None:
        if isinstance(found, str):
            self._say(found)
            return
        is_first, self._found, layout = self._found is None, found, found.layout
        if not self._is_checked and self._dropped_stale(layout):
            return
        self.heading.setText(
            "  ·  ".join(filter(None, (self._path.name, str(found.screen.subject))))
        )
        self.canvas.show_pixels(layout.pixels)
        boxes = {Marking.PANE: layout.pane, Marking.PLAIN_PANE: layout.plain_pane}
        self.canvas.show_marks(
            boxes | {Marking.BAR: layout.bar.box if layout.bar else None}, self._line
        )
        self.form.labels.show_pixels(found.labels)
        self.found.show_layout(found.screen, layout, self._base.corrections, recipe.ruler)
        self._enable(recipe)
        if is_first and not layout.region:
            self.found.tools[Marking.RULER].click()

    def _dropped_stale(self, layout: ScreenLayout) -> bool:
        """Empty the fields of a recipe that was made on a picture with other labels."""
        self._is_checked = True
        scale_is_own, ruler_is_own = scale_fits(self._base, layout), ruler_fits(self._base, layout)
        if not scale_is_own:
            self.form.show_scale(None)
            self.hint.setText(
                "The recipe's scale was left out: this bar's labels are not the same."
            )
        if not ruler_is_own:
            self._line = None
            self.found.show_ruler(None)
        if not (scale_is_own and ruler_is_own):
            self._refresh()
        return not (scale_is_own and ruler_is_own)

    def _say(self, text: str, color: str = theme.TEXT) -> None:
        self.status.setText(text)
        self.status.setStyleSheet(f"color: {color}")

    def _complain(self, error: Exception) -> None:
        self._say(str(error), theme.WARNING)
        if isinstance(error, NeedsRecipe):
            self.measure.setEnabled(False)

    def _take(self, mark: Marking) -> None:
        self.canvas.marking = mark
        self.hint.setText(mark.instruction)

    def _dragged(self, start: Place, end: Place) -> None:
        assert self._found
        assert self.canvas.marking
        mark, layout = self.canvas.marking, self._found.layout
        if mark is Marking.RULER:
            self._line = start, end
            self.found.depths.show()
            self.found.end.setFocus()
            self._refresh()
            return
        box = Box.of(
            *(
                slice(round(min(ends)), round(max(ends)) + 1)
                for ends in zip(start, end, strict=True)
            )
        )
        if mark is Marking.TINT:
            self._correct(tint=find_tint(layout.pixels[box.slices]))
        elif mark is Marking.BAR:
            self._correct(bar=snapped(layout.pixels, layout.tint, box))
        else:
            self._correct(**{_FIELDS[mark]: box})

    def _reset(self, mark: Marking) -> None:
        if mark is Marking.RULER:
            self._line = None
            self.found.show_ruler(None)
            self._refresh()
        else:
            self._correct(**{_FIELDS[mark]: None})

    def _correct(self, **changes: object) -> None:
        self._base = self._base.replace(corrections=self._base.corrections.replace(**changes))
        self._refresh()

    def _choose_pane(self) -> None:
        self._base = self._base.replace(pane=self.found.pane.currentData())
        self._correct(pane=None)

    def _bound(self, *, with_scale: bool) -> Recipe | None:
        try:
            recipe = self._recipe(with_scale=with_scale)
            assert self._found
            # At once, unless a correction has only just been made.
            layout = find_layout(self._found.screen, recipe.corrections, recipe.pane)
        except InputError as error:
            self._complain(error)
            return None
        return with_legends(recipe, layout)

    def _finish(self, *, with_scale: bool) -> None:
        if recipe := self._bound(with_scale=with_scale):
            self.answer = recipe
            self.accept()

    def _choose_destination(self) -> None:
        def save(path: Path) -> None:
            try:
                if recipe := self._bound(with_scale=True):
                    save_recipe(path, recipe)
            except InputError as error:
                self._complain(error)

        proposal = self._path.with_name("recipe.json")
        prompts.choose_destination(self, "Save recipe", proposal, {".json": "Recipe"}, save)

    def _choose_recipe(self) -> None:
        def adopt(path: Path) -> None:
            try:
                recipe = load_recipe(path)
                if recipe.variable:
                    raise InputError(f"{path.name} is for a file of arrays, not for a picture.")
            except InputError as error:
                self._complain(error)
                return
            self._base, self._is_checked = recipe, False
            self._line = (recipe.ruler.start, recipe.ruler.end) if recipe.ruler else None
            self.form.show_scale(recipe.scale)
            self.found.show_ruler(recipe.ruler)
            self._refresh()

        prompts.choose_file(self, "Load recipe", str(self._path.parent), "Recipe (*.json)", adopt)


def _labels(layout: ScreenLayout) -> Array | None:
    if layout.bar is None:
        return None
    box = labels_box(layout.pixels, layout.bar.box).grown(8, Box.whole(layout.pixels.shape))
    return layout.pixels[box.slices]


def _reading(screen: Screen, recipe: Recipe, progress: Progress) -> str:
    maps = read_picture(screen, recipe, progress).maps
    assert maps
    assert recipe.scale
    notes = " ".join(finding.message for finding in maps.findings)
    if not maps.valid.any():
        raise InputError(notes)
    quantity = Quantity.SPEED if recipe.scale.unit == "m/s" else Quantity.YOUNGS_MODULUS
    median = np.nanmedian(maps[quantity]) / si_per(quantity.unit)
    return f"The map's median is {median:.3g} {quantity.unit}. {notes}"
