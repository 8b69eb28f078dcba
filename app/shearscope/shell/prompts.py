"""Messages, questions and file choosers. None blocks: each calls back with its answer."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QMessageBox, QWidget

from shearscope import theme

Answer = Callable[[], object]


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


def ask(
    parent: QWidget, title: str, text: str, answers: Mapping[str, Answer], escape: str = "Cancel"
) -> None:
    """The first answer is the default."""
    box, role = (
        _box(parent, title, text, "help-circle-outline", theme.ACCENT),
        QMessageBox.ButtonRole,
    )
    buttons = [box.addButton(name, role.AcceptRole) for name in answers]
    effects: dict[object, Answer] = dict(zip(buttons, answers.values(), strict=True))
    box.setDefaultButton(buttons[0])
    box.addButton(escape, role.RejectRole)
    box.finished.connect(lambda: effects.get(box.clickedButton(), lambda: None)())
    show(box)


def ask_text(
    parent: QWidget, title: str, question: str, offers: list[str], then: Callable[[str], object]
) -> None:
    """The answer may be one of `offers` or typed, but not empty."""
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLabelText(theme.literal(question))
    dialog.setComboBoxEditable(True)
    dialog.setComboBoxItems(offers)
    dialog.textValueSelected.connect(lambda text: then(" ".join(text.split()) or "No reason given"))
    show(dialog)


def choose_files(
    parent: QWidget,
    title: str,
    folder: str,
    filters: list[str],
    then: Callable[[list[str]], object],
    *,
    several: bool = False,
) -> None:
    dialog = QFileDialog(parent, title, folder, ";;".join(filters))
    mode = QFileDialog.FileMode
    dialog.setFileMode(mode.ExistingFiles if several else mode.ExistingFile)
    dialog.accepted.connect(lambda: then(dialog.selectedFiles()))
    show(dialog)


def choose_destination(
    parent: QWidget, title: str, proposal: str, name_filter: str, then: Callable[[str], object]
) -> None:
    dialog = QFileDialog(parent, title, proposal, name_filter)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(proposal.rpartition(".")[2])
    dialog.accepted.connect(lambda: then(dialog.selectedFiles()[0]))
    show(dialog)


def _box(parent: QWidget | None, title: str, text: str, icon: str, color: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setIconPixmap(theme.icon(icon, color).pixmap(36))
    return box
