"""Use a combo box as a person does."""

from PySide6.QtCore import Qt


def choose(qtbot, combo, text):
    """Open the list, and pick the item with this text."""
    combo.showPopup()
    view = combo.view()
    view.setCurrentIndex(combo.model().index(combo.findText(text), 0))
    qtbot.keyClick(view, Qt.Key.Key_Return)
