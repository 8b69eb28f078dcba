"""The dark look: colours, style sheet, icons, and a few helpers that keep panels alike."""

import html
from importlib.resources import files
from string import Template

import pyqtgraph as pg
import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QLabel

from swecore.data.roi import ROI_COLORS

CANVAS = "#0b0e12"
WINDOW = "#151a21"
PANEL = "#1b212a"
CONTROL = "#262e3a"
BORDER = "#333d4b"
TEXT = "#e3e8ef"
MUTED = "#97a3b4"
DISABLED = "#5b6675"
ACCENT = "#3fb6e8"
SELECTION = "#1d4a63"
GOOD = "#5ccf9a"
WARNING = "#f2b84b"
ERROR = "#f47c7c"

# For curves and ROIs alike.
SERIES = ROI_COLORS

_ICONS = files("swecore.resources") / "icons"


def apply(application: QApplication) -> None:
    """Call once, before any widget is made."""
    pg.setConfigOptions(imageAxisOrder="row-major", background=CANVAS, foreground=MUTED)
    application.setStyle("Fusion")
    application.setPalette(_palette())
    font = application.font()
    font.setPixelSize(12)
    application.setFont(font)
    colors = {name: value for name, value in globals().items() if name.isupper()}
    sheet = Template((_ICONS / "theme.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(colors, ICONS=str(_ICONS).replace("\\", "/")))
    application.setWindowIcon(logo())


def icon(name: str, color: str = TEXT) -> QIcon:
    """A Material Design icon, named as at pictogrammers.com, such as "folder-open-outline"."""
    return qtawesome.icon(f"mdi6.{name}", color=color, color_disabled=DISABLED)


def logo() -> QIcon:
    return QIcon(str(_ICONS / "shearscope.svg"))


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup.

    role: "title", "heading", "muted", "figure" (a large number), "good", "warning" or "error".
    """
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


def paragraph(role: str = "") -> QLabel:
    """An empty wrapping label, in which no long word can widen the panel that holds it."""
    widget = label(role=role, wrap=True)
    widget.setMinimumWidth(1)
    return widget


def literal(text: str) -> str:
    """Markup that shows text as it is, for tooltips, message boxes and pyqtgraph's labels."""
    return f"<span>{html.escape(text).replace(chr(10), '<br>')}</span>"


def _palette() -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(CONTROL), QColor(WINDOW))
    texts = role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText
    colors = dict.fromkeys(texts, TEXT) | {
        role.Base: PANEL,
        role.AlternateBase: WINDOW,
        role.ToolTipBase: CONTROL,
        role.Highlight: SELECTION,
        role.PlaceholderText: MUTED,
        role.Link: ACCENT,
        role.Accent: ACCENT,
    }
    for each, color in colors.items():
        palette.setColor(each, QColor(color))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(DISABLED))
    return palette
