"""Short names for what Qt's item models and delegates repeat."""

import re

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def breakable(text: str) -> str:
    """The text, with a long word such as a file's name free to wrap at any of its characters."""
    return re.sub(r"\S{16,}", lambda word: "\N{ZERO WIDTH SPACE}".join(word[0]), text)
