"""Use a combo box or a file chooser as a person does."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QFileDialog, QLineEdit


def choose(qtbot, combo, text):
    """Open the list, and pick the item with this text."""
    combo.showPopup()
    view = combo.view()
    view.setCurrentIndex(combo.model().index(combo.findText(text), 0))
    qtbot.keyClick(view, Qt.Key.Key_Return)


def give_paths(parent, *paths, name_filter=None):
    """Answer the file chooser that is open over a widget."""
    (dialog,) = (each for each in parent.findChildren(QFileDialog) if each.isVisible())
    if name_filter:
        dialog.selectNameFilter(name_filter)
    dialog.setDirectory(str(Path(paths[0]).parent))
    for listing in dialog.findChildren(QAbstractItemView):
        listing.clearSelection()  # As typing would.
    text = " ".join(f'"{path}"' for path in paths) if len(paths) > 1 else str(paths[0])
    dialog.findChild(QLineEdit, "fileNameEdit").setText(text)
    dialog.accept()
