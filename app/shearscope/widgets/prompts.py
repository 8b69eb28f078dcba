"""Messages, questions and file choosers. None blocks: each calls back with its answer."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

from shearscope import theme

Answer = Callable[[], object]

ANY_FILE = "All files (*)"


def show(dialog: QDialog) -> None:
    """Open a modal dialog that deletes itself."""
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def tell(parent: QWidget | None, title: str, text: str, details: str = "") -> QMessageBox:
    box = _box(parent, title, text, "alert-circle-outline", theme.WARNING)
    box.setDetailedText(details)
    box.setStandardButtons(QMessageBox.StandardButton.Ok)
    box.setEscapeButton(QMessageBox.StandardButton.Ok)
    show(box)
    return box


def inform(parent: QWidget, title: str, text: str) -> None:
    show(_box(parent, title, text, "information-outline", theme.ACCENT))


def ask(
    parent: QWidget,
    title: str,
    text: str,
    answers: Mapping[str, Answer],
    escape: str = "Cancel",
    otherwise: Answer | None = None,
) -> None:
    """The first answer is the default, unless escaping has an effect, `otherwise`."""
    box, role = (
        _box(parent, title, text, "help-circle-outline", theme.ACCENT),
        QMessageBox.ButtonRole,
    )
    buttons = [box.addButton(name, role.AcceptRole) for name in answers]
    effects: dict[object, Answer] = dict(zip(buttons, answers.values(), strict=True))
    way_out = box.addButton(escape, role.RejectRole)
    box.setDefaultButton(way_out if otherwise else buttons[0])
    box.finished.connect(lambda: effects.get(box.clickedButton(), otherwise or (lambda: None))())
    show(box)


def ask_text(
    parent: QWidget,
    title: str,
    question: str,
    offers: list[str],
    then: Callable[[str], object],
    blank: str = "No reason given",
) -> None:
    """The answer may be one of `offers` or typed. `blank` stands for an empty one."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(theme.literal(question))
    dialog.setComboBoxEditable(True)
    dialog.setComboBoxItems(offers)
    dialog.textValueSelected.connect(lambda text: then(" ".join(text.split()) or blank))
    show(dialog)


def choose_files(
    parent: QWidget,
    title: str,
    folder: str,
    filters: list[str],
    then: Callable[[list[str]], object],
    *,
    several: bool = True,
) -> None:
    dialog = _chooser(parent, title, folder, filters)
    mode = QFileDialog.FileMode
    dialog.setFileMode(mode.ExistingFiles if several else mode.ExistingFile)
    dialog.accepted.connect(lambda: then(dialog.selectedFiles()))
    show(dialog)


def choose_file(
    parent: QWidget, title: str, folder: str, name_filter: str, then: Callable[[Path], object]
) -> None:
    filters = [name_filter, ANY_FILE] if name_filter != ANY_FILE else [ANY_FILE]
    choose_files(parent, title, folder, filters, lambda paths: then(Path(paths[0])), several=False)


def choose_folder(parent: QWidget, title: str, start: str, then: Callable[[Path], object]) -> None:
    dialog = _chooser(parent, title, start, [])
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    show(dialog)


def choose_destination(
    parent: QWidget,
    title: str,
    proposal: Path,
    formats: Mapping[str, str],
    then: Callable[[Path], object],
) -> None:
    """`formats` holds names by suffix. The chosen one's suffix is added unless one was typed.

    So a name such as "scan.npz" never puts a study in an acquisition's place.
    """
    suffixes = {f"{name} (*{suffix})": suffix for suffix, name in formats.items()}
    dialog = _chooser(parent, title, str(proposal), list(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def complete() -> None:
        typed = Path(dialog.selectedFiles()[0])
        ending = "" if typed.suffix.lower() in formats else suffixes[dialog.selectedNameFilter()]
        path = typed.with_name(typed.name + ending)
        if ending and path.exists():  # The dialog asked only about the name as it was typed.
            ask(parent, title, f"{path.name} already exists.", {"Replace": lambda: then(path)})
        else:
            then(path)

    dialog.accepted.connect(complete)
    show(dialog)


def _chooser(parent: QWidget, title: str, start: str, filters: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title, start, ";;".join(filters))
    dialog.setViewMode(QFileDialog.ViewMode.List)
    return dialog


def _box(parent: QWidget | None, title: str, text: str, icon: str, color: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setIconPixmap(theme.icon(icon, color).pixmap(36))
    return box
