"""Keep whatever users type as text: each character is set in a font that has it."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, cast
from xml.sax.saxutils import escape

import matplotlib
from matplotlib import font_manager
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont

REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"

_BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
# The CJK fonts that PDF viewers supply themselves, by the character set that each covers.
_VIEWERS_FONTS = {
    "gb2312": "STSong-Light",
    "shift_jis": "HeiseiKakuGo-W5",
    "gbk": "STSong-Light",
    "cp949": "HYGothic-Medium",
}


class _Font(TTFont):
    def addObjects(self, doc: Any) -> None:
        """ReportLab maps a glyph back to its character in a form that stops at U+FFFF."""
        super().addObjects(doc)
        for name, stream in doc.idToObject.items():
            if name.startswith("toUnicodeCMap:"):
                stream.content = re.sub(r"<(\w{5,6})>", _as_utf16, stream.content)


def markup(line: str, font: str = REGULAR) -> str:
    """A line of plain text, for a ReportLab paragraph whose own font is `font`."""
    runs = groupby(line, lambda character: _font_for(character, font))
    return "".join(
        escape("".join(run))
        if name == font
        else f'<font name="{name}">{escape("".join(run))}</font>'
        for name, run in runs
    )


def width(line: str, font: str, size: float) -> float:
    runs = groupby(line, lambda character: _font_for(character, font))
    return sum(pdfmetrics.stringWidth("".join(run), name, size) for name, run in runs)


def runs_from_the_right(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(c) in ("R", "AL") for c in text)


def in_visual_order(line: str) -> str:
    """A PDF holds glyphs from left to right, and Arabic letters in their joined forms."""
    import arabic_reshaper
    import bidi

    return str(bidi.get_display(arabic_reshaper.reshape(line)))


@cache
def register() -> None:
    for name in (REGULAR, BOLD):
        _embeddable(str(_BUNDLED / f"{name}.ttf"), name)


@cache
def _font_for(character: str, usual: str) -> str:
    """The usual font, or else one of this computer's, or else one of the viewer's."""
    code = ord(character)
    for name in (usual, REGULAR):
        if code in _face(name).charToGlyph:
            return name
    for path in _installed():
        if font_manager.get_font(path).get_char_index(code):
            with suppress(TTFError):  # It has no TrueType outlines, or forbids embedding.
                return _embeddable(path, Path(path).stem)
    if unicodedata.east_asian_width(character) in "WFH":
        for encoding, name in _VIEWERS_FONTS.items():
            if character.encode(encoding, "ignore"):
                pdfmetrics.registerFont(UnicodeCIDFont(name))
                return name
    _face(usual).charToGlyph[code] = 0  # It shows as a box, but is found and copied as itself.
    return usual


@cache
def _embeddable(path: str, name: str) -> str:
    pdfmetrics.registerFont(_Font(name, path))
    return name


def _face(name: str) -> Any:
    return cast(TTFont, pdfmetrics.getFont(name)).face


@cache
def _installed() -> list[str]:
    """The upright fonts, those of regular weight first."""
    upright = (each for each in font_manager.fontManager.ttflist if each.style == "normal")
    ordered = sorted(upright, key=lambda each: (each.weight not in (400, "normal"), each.fname))
    return [
        each.fname
        for each in ordered
        if Path(each.fname).parent != _BUNDLED and "LastResort" not in each.fname
    ]


def _as_utf16(code: re.Match[str]) -> str:
    return f"<{chr(int(code[1], 16)).encode('utf-16-be').hex().upper()}>"
