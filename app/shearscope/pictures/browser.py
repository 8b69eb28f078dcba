"""Choose pictures from a folder, by their exams and thumbnails."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from shearscope import theme
from shearscope.jobs import Jobs
from shearscope.pictures.canvas import as_image
from swecore.io.pictures.folders import ExamKey, Listed, list_exams, thumbnail
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.progress import Progress

_THUMBNAIL = QSize(200, 150)


class FolderDialog(QDialog):
    """Once accepted, `paths` are the chosen files, all of one exam."""

    def __init__(self, folder: Path, jobs: Jobs, parent: QWidget) -> None:
        super().__init__(parent)
        self.lane = jobs.lane(parent)
        self.paths: list[str] = []
        self._exams: list[list[Listed]] = []
        self._shown: list[Listed] = []
        self.exams, self.pictures = QListWidget(), QListWidget()
        self.status = theme.label("Looking through the folder…", "muted", wrap=True)
        self.setWindowTitle(f"Pictures in {folder.name}")
        self._lay_out()
        self.exams.currentRowChanged.connect(self._show_exam)
        self.pictures.itemSelectionChanged.connect(self._count)
        self.pictures.itemDoubleClicked.connect(self.accept)
        self._count()
        self.lane.run(
            lambda progress: list_exams(folder, progress),
            self._list,
            lambda error: self.status.setText(str(error)),
        )

    def done(self, result: int) -> None:
        self.lane.cancel()
        super().done(result)

    def _lay_out(self) -> None:
        self.resize(QSize(1000, 620).boundedTo(self.screen().availableSize() * 0.95))
        self.exams.setFixedWidth(280)
        self.exams.setWordWrap(True)
        self.exams.setSpacing(3)
        self.exams.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        pictures = self.pictures
        pictures.setViewMode(QListWidget.ViewMode.IconMode)
        pictures.setMovement(QListWidget.Movement.Static)
        pictures.setResizeMode(QListWidget.ResizeMode.Adjust)
        pictures.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        pictures.setIconSize(_THUMBNAIL)
        pictures.setSpacing(4)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.open_button = buttons.addButton("Open", QDialogButtonBox.ButtonRole.AcceptRole)
        self.open_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        lists, foot, whole = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for title, view in (("Exams", self.exams), ("Pictures", pictures)):
            column = QVBoxLayout()
            column.addWidget(theme.label(title, "heading"))
            column.addWidget(view)
            lists.addLayout(column)
        foot.addWidget(self.status, 1)
        foot.addWidget(buttons)
        whole.addLayout(lists, 1)
        whole.addLayout(foot)

    def _list(self, exams: dict[ExamKey, list[Listed]]) -> None:
        self._exams = list(exams.values())
        self.exams.addItems([f"{visit}\n{_pictures(len(own))}" for visit, own in exams.items()])
        self.status.setText(
            "Click a picture to open it alone, or several with Ctrl or Shift held."
            if exams
            else "This folder holds no ultrasound pictures. Open other data as files."
        )
        self.exams.setCurrentRow(0)

    def _show_exam(self, row: int) -> None:
        self.pictures.clear()
        self._shown = shown = self._exams[row] if row >= 0 else []
        for each in shown:
            frames = f"  ·  {each.frame_count} frames" * (each.frame_count > 1)
            item = QListWidgetItem(each.path.name + frames, self.pictures)
            item.setSizeHint(_THUMBNAIL + QSize(12, 30))
        self._count()

        def thumbnails(progress: Progress) -> Iterator[tuple[int, Array]]:
            for index, each in enumerate(shown):
                progress.check()
                with suppress(InputError, OSError):  # Opening it will say what is wrong.
                    yield index, thumbnail(each.path, 2 * _THUMBNAIL.width())

        self.lane.stream(thumbnails, self._show_thumbnail)

    def _show_thumbnail(self, numbered: tuple[int, Array]) -> None:
        icon = QIcon(pixmap := QPixmap.fromImage(as_image(numbered[1])))
        icon.addPixmap(pixmap, QIcon.Mode.Selected)  # Qt would tint the colours otherwise.
        self.pictures.item(numbered[0]).setIcon(icon)

    def _count(self) -> None:
        rows = sorted(index.row() for index in self.pictures.selectedIndexes())
        chosen = [self._shown[row] for row in rows] or self._shown
        self.paths = [str(each.path) for each in chosen]
        self.open_button.setText(f"Open {_pictures(len(chosen))}" if chosen else "Open")
        self.open_button.setEnabled(bool(chosen))


def _pictures(count: int) -> str:
    return f"{count} picture{'s' * (count != 1)}"
