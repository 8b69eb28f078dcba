"""The import dialog: say how to read a file, while watching what that makes of it."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.importing.form import RecipeForm
from shearscope.importing.preview import PreviewPane
from shearscope.jobs import Jobs
from shearscope.session import Session
from shearscope.widgets import prompts
from swecore.io.errors import naming
from swecore.io.proposal import Inventory, inventory_of
from swecore.io.recipe import Recipe, load_recipe, save_recipe
from swecore.support.errors import InputError
from swecore.support.progress import Progress

if TYPE_CHECKING:
    from swecore.io.preview import Preview

_FORM_WIDTH = 430


class ImportDialog(QDialog):
    """Starts from `recipe` if there is one, or else from what the file shows.

    others: how many more files are waiting, for which the user may have the choices kept.
    """

    def __init__(
        self,
        session: Session,
        path: Path | str,
        recipe: Recipe | None = None,
        parent: QWidget | None = None,
        others: int = 0,
    ) -> None:
        super().__init__(parent)
        self._path = path = Path(path)
        self._checked = recipe
        self._opens_once_checked = self._shows_refusal = False
        self.setWindowTitle(f"Import {path.name}")
        self.resize(1120, 660)
        self.form, self.preview = RecipeForm(path), PreviewPane(session)
        self.message = theme.label(wrap=True)
        self.load_button = _button("Load recipe…", "Use the choices saved for another file")
        self.save_button = _button(
            "Save recipe…", "Keep these choices for other files and --recipe"
        )
        self.cancel_button, self.open_button = _button("Cancel"), _button("Open")
        self.for_others = QCheckBox(
            f"Also for the other {others} files" if others > 1 else "Also for the other file"
        )
        self.for_others.setToolTip(
            "A file of another size, or one that contradicts these choices, is asked about"
        )
        self.for_others.setChecked(True)
        self._inventory: Inventory | None = None
        self._lay_out()
        self.for_others.setVisible(others > 0)
        self.form.changed.connect(self._check)
        self.form.refused.connect(self._refuse)
        self.load_button.clicked.connect(self._load)
        self.save_button.clicked.connect(self._save)
        self.cancel_button.clicked.connect(self.reject)
        self.open_button.clicked.connect(self.accept)

        def take_stock(progress: Progress) -> Inventory:
            with naming(path.name):
                return inventory_of(path, progress)

        self._set_usable(False)
        self._jobs = jobs = Jobs(self)
        self.destroyed.connect(lambda: jobs.shut_down())
        self._lane = self._jobs.lane(self)
        self._lane.busy_changed.connect(self.preview.set_busy)
        self._lane.run(take_stock, self._start, self._fail)

    @property
    def is_busy(self) -> bool:
        return self._lane.is_busy

    def recipe(self) -> Recipe | None:
        """The choices once they are known to open the file, as they are after acceptance."""
        return self._checked

    def accept(self) -> None:
        self.form.commit()
        if self._shows_refusal:
            # The click that ended a mistyped number must not open the file without it.
            self._shows_refusal = False
        elif self.is_busy:
            self._opens_once_checked = True
        elif self._checked is None:
            self._say(self.message.text(), "error")
        else:
            super().accept()

    def done(self, result: int) -> None:
        self._lane.cancel()
        self._jobs.shut_down()
        super().done(result)

    def _start(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._set_usable(True)
        self.form.start(inventory, self._checked)

    def _check(self) -> None:
        path, choices, inventory = self._path, self.form.choices(), self._inventory

        def look(progress: Progress) -> "Preview":
            from swecore.io.preview import preview_of

            return preview_of(path, choices, progress, inventory)

        self._checked = None
        self._opens_once_checked = self._shows_refusal = False
        self.save_button.setEnabled(False)
        self._lane.run(look, self._show, self._fail)

    def _show(self, preview: "Preview") -> None:
        self._checked = preview.recipe
        self.preview.show_preview(preview)
        self.save_button.setEnabled(preview.recipe is not None)
        if not self._shows_refusal:
            caution = " ".join(filter(None, (self.form.remark, preview.problem)))
            self._say(caution or "Ready to open.", "warning" if caution else "good")
        if self._opens_once_checked:
            self._opens_once_checked = False
            if preview.recipe is not None:
                super().accept()

    def _refuse(self, reason: str) -> None:
        self._shows_refusal = True
        self._say(reason, "error")

    def _fail(self, error: Exception) -> None:
        self._say(str(error), "error")

    def _load(self) -> None:
        def load(path: Path) -> None:
            try:
                self.form.show_recipe(load_recipe(path))
            except InputError as error:
                self._fail(error)

        prompts.choose_file(self, "Load recipe", str(self._path.parent), "Recipes (*.json)", load)

    def _save(self) -> None:
        if (recipe := self._checked) is None:
            return

        def save(path: Path) -> None:
            try:
                save_recipe(path, recipe)
                self._say(f"Saved {path.name}.", "good")
            except InputError as error:
                self._fail(error)

        proposal = self._path.with_suffix(".recipe.json")
        prompts.choose_destination(self, "Save recipe", proposal, {".json": "Recipes"}, save)

    def _say(self, text: str, role: str) -> None:
        self.message.setText(text)
        self.message.setProperty("role", role)
        self.message.style().polish(self.message)

    def _set_usable(self, is_usable: bool) -> None:
        for widget in (self.load_button, self.save_button, self.open_button):
            widget.setEnabled(is_usable)
        self.form.setVisible(is_usable)

    def _lay_out(self) -> None:
        scroller = QScrollArea()
        scroller.setWidget(self.form)
        scroller.setWidgetResizable(True)
        scroller.setFixedWidth(_FORM_WIDTH)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        body, footer = QHBoxLayout(), QHBoxLayout()
        body.addWidget(scroller)
        body.addWidget(self.preview, 1)
        footer.addWidget(self.load_button)
        footer.addWidget(self.save_button)
        footer.addSpacing(12)
        footer.addWidget(self.message, 1)
        footer.addWidget(self.for_others)
        footer.addWidget(self.cancel_button)
        footer.addWidget(self.open_button)
        self.open_button.setIcon(theme.icon("check", theme.ACCENT))
        layout = QVBoxLayout(self)
        layout.addLayout(body, 1)
        layout.addLayout(footer)


def _button(text: str, tip: str = "") -> QPushButton:
    button = QPushButton(text)
    button.setToolTip(tip)
    # Enter confirms a number and redraws the preview; it must not close the dialog.
    button.setAutoDefault(False)
    return button
