"""Text, tables and pictures on as many A4 pages as they need. Lengths are in points."""

import io
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from reportlab import platypus
from reportlab.lib.colors import HexColor
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from swecore import __version__
from swecore.export.report import fonts
from swecore.export.table import Table, one_line, split_unit

MARGIN = 44.0
TEXT_WIDTH = A4[0] - 2 * MARGIN

_INK, _GREY, _RULE, _TINT, _ALERT = "#111820", "#4d5763", "#b9c0c9", "#f1f4f7", "#a12800"
_CELL_PADDING = 4
# A table's text is wrapped to this width before the table is split into several.
_NARROWEST_TEXT = 80
_FRAME_PADDING = 6
_HEADER_HEIGHT = 16

# ReportLab's fonts are global, and keep the state of the document that is being set.
_setting = threading.Lock()


def _style(
    size: float, color: str = _INK, font: str = fonts.REGULAR, **more: Any
) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=font, fontSize=size, leading=1.35 * size, textColor=HexColor(color), **more
    )


TITLE = _style(16, font=fonts.BOLD, spaceBefore=6, spaceAfter=2)
FIGURE = _style(14, font=fonts.BOLD, spaceBefore=2, spaceAfter=2)
BODY = _style(9, spaceAfter=3)
STRONG = _style(9, font=fonts.BOLD, spaceAfter=3)
ALERT = _style(9, _ALERT, fonts.BOLD, spaceAfter=3)
SMALL = _style(7.5, _GREY, spaceAfter=3)
_HEADING = _style(11, font=fonts.BOLD, spaceBefore=11, spaceAfter=4)
# The indent parts a text from the number on its left.
_CELL, _CELL_HEAD = _style(7.5, leftIndent=3), _style(7.5, _GREY, leftIndent=3)
_NUMBER, _NUMBER_HEAD = _style(7.5, alignment=TA_RIGHT), _style(7.5, _GREY, alignment=TA_RIGHT)
_LABEL = _style(9, _GREY)


class Illustration(NamedTuple):
    png: bytes
    width: float
    height: float


def text(words: str, style: ParagraphStyle = BODY, width: float = TEXT_WIDTH) -> Flowable:
    """Plain text, never read as markup, with its line breaks kept."""
    lines = [one_line(line) for line in words.strip().splitlines()]
    if fonts.runs_from_the_right(words):
        # Broken before they are reversed, or a paragraph would read from its last line upwards.
        parts = (part for line in lines for part in _broken(line, style, width))
        lines = [fonts.in_visual_order(part) for part in parts]
    marked = (fonts.markup(line, style.fontName) for line in lines)
    return platypus.Paragraph("<br/>".join(marked), style)


def heading(words: str, room: float = 70) -> Iterator[Flowable]:
    """It starts a page unless there is this much room under it."""
    yield platypus.CondPageBreak(room + _HEADING.leading + _HEADING.spaceBefore)
    yield text(words, _HEADING)


def picture(shown: Illustration) -> Flowable:
    return platypus.Image(io.BytesIO(shown.png), shown.width, shown.height, hAlign="LEFT")


def fields(values: Mapping[str, str], style: ParagraphStyle = BODY) -> Iterator[Flowable]:
    """The labelled values that are filled in: short ones two to a line, and then the long ones."""
    label, value = 0.2 * TEXT_WIDTH, 0.3 * TEXT_WIDTH
    given = {name: words for name, words in values.items() if words.strip()}
    short = [
        n for n, w in given.items() if fonts.width(w, style.fontName, style.fontSize) < value - 8
    ]
    pairs = [[text(name, _LABEL), text(given[name], style)] for name in short]
    rows: list[list[Any]] = [
        [*left, *right] for left, right in zip_longest(pairs[::2], pairs[1::2], fillvalue=["", ""])
    ]
    commands: list[Any] = [*_padding(0, 1), ("VALIGN", (0, 0), (-1, -1), "TOP")]
    if rows:
        yield platypus.Table(rows, [label, value] * 2, style=commands)
    for name in (name for name in given if name not in short):
        row = [text(name, _LABEL), text(given[name], style, TEXT_WIDTH - label)]
        yield platypus.Table([row], [label, TEXT_WIDTH - label], style=commands, splitInRow=1)


def signature(name: str) -> Flowable:
    captions = [
        text(f"Signature{f': {name}' if name else ''}", SMALL, 280),
        "",
        text("Date", SMALL),
    ]
    lines: list[Any] = [("LINEABOVE", (column, 1), (column, 1), 0.6, _INK) for column in (0, 2)]
    style = [*lines, *_padding(0, 2), ("VALIGN", (0, 0), (-1, -1), "TOP")]
    block = platypus.Table([[""] * 3, captions], [280, 30, 120], [30, None], style, hAlign="LEFT")
    return platypus.KeepTogether([block])


def table(shown: Table) -> Iterator[Flowable]:
    """Whole. One too wide for the page becomes several, which each name the rows."""
    rows = shown.shown()
    if not rows:
        return
    is_text = [column.decimals is None for column in shown.columns]
    heads = ["\n".join(split_unit(column.name)) for column in shown.columns]
    widths = [
        max(_widest(head.split()), _widest(cells))
        for head, cells in zip(heads, zip(*rows, strict=True), strict=True)
    ]
    least = [min(w, _NARROWEST_TEXT) if t else w for w, t in zip(widths, is_text, strict=True)]
    for part in _parts(least, is_text):
        fitted = _fitted([least[i] for i in part], [widths[i] for i in part])
        cells = [
            [
                text(row[i], styles[is_text[i]], width - 2 * _CELL_PADDING - _CELL.leftIndent)
                for i, width in zip(part, fitted, strict=True)
            ]
            for row, styles in [(heads, (_NUMBER_HEAD, _CELL_HEAD))]
            + [(row, (_NUMBER, _CELL)) for row in rows]
        ]
        commands: list[Any] = [
            *_padding(_CELL_PADDING, 2),
            ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
            ("VALIGN", (0, 1), (-1, -1), "TOP"),
            ("LINEBELOW", (0, 0), (-1, 0), 0.6, _RULE),
            ("ROWBACKGROUNDS", (0, 1), (-1, -1), ["white", _TINT]),
        ]
        yield platypus.LongTable(
            cells, fitted, style=commands, repeatRows=1, splitInRow=1, hAlign="LEFT", spaceAfter=6
        )


def typeset(story: Callable[[], Iterable[Flowable]], title: str, header: str, footer: str) -> bytes:
    """The PDF. Every page has the footer and its number, and all but the first the header."""

    class Numbered(Canvas):
        """The count is a form, which every page uses before it is known."""

        def showPage(self) -> None:
            number = self.getPageNumber()
            self.setFont(fonts.REGULAR, SMALL.fontSize)
            self.setFillColor(_GREY)
            self.drawString(MARGIN, MARGIN / 2, footer)
            self.drawRightString(A4[0] - MARGIN - 14, MARGIN / 2, f"Page {number} of ")
            self.doForm("count")
            if number > 1:
                running.drawOn(self, MARGIN, A4[1] - MARGIN / 2 - running.height)
            super().showPage()

        def save(self) -> None:
            count = self.getPageNumber() - 1
            self.beginForm("count")
            self.setFont(fonts.REGULAR, SMALL.fontSize)
            self.setFillColor(_GREY)
            self.drawString(A4[0] - MARGIN - 14, MARGIN / 2, str(count))
            self.endForm()
            super().save()

    with _setting:
        fonts.register()
        running, pdf = text(header, SMALL), io.BytesIO()
        top = min(running.wrap(TEXT_WIDTH, A4[1])[1], A4[1] / 4) + _HEADER_HEIGHT
        side = MARGIN - _FRAME_PADDING
        document = platypus.SimpleDocTemplate(
            pdf,
            pagesize=A4,
            leftMargin=side,
            rightMargin=side,
            topMargin=top + MARGIN / 2 - _FRAME_PADDING,
            bottomMargin=side,
            title=title,
            author="",
            subject="",
            creator=f"ShearScope {__version__}",
            initialFontName=fonts.REGULAR,
        )
        document.build(list(story()), canvasmaker=Numbered)
    return pdf.getvalue()


def _padding(across: float, down: float) -> list[Any]:
    sides = {"LEFT": across, "RIGHT": across, "TOP": down, "BOTTOM": down}
    return [(f"{side}PADDING", (0, 0), (-1, -1), size) for side, size in sides.items()]


def _widest(cells: Iterable[str]) -> float:
    widths = (fonts.width(cell, _CELL.fontName, _CELL.fontSize) for cell in set(cells))
    return max(widths, default=0) + 2 * _CELL_PADDING + _CELL.leftIndent + 1


def _parts(widths: Sequence[float], is_text: Sequence[bool]) -> Iterator[list[int]]:
    """Runs of columns that fit the page. The leading texts, which name a row, start each run."""
    names: list[int] = []
    for index, width in enumerate(widths):
        if not is_text[index] or sum(widths[: len(names)]) + width > 0.65 * TEXT_WIDTH:
            break
        names.append(index)
    part = list(names)
    for index in range(len(names), len(widths)):
        if part != names and sum(widths[i] for i in (*part, index)) > TEXT_WIDTH:
            yield part
            part = list(names)
        part.append(index)
    yield part


def _fitted(least: Sequence[float], natural: Sequence[float]) -> list[float]:
    """Spare room goes first to the texts that would wrap, and then to all the columns alike."""
    wants = [min(n, TEXT_WIDTH) - w for w, n in zip(least, natural, strict=True)]
    share = min((TEXT_WIDTH - sum(least)) / (sum(wants) or 1), 1)
    widths = [width + share * want for width, want in zip(least, wants, strict=True)]
    return [width + (TEXT_WIDTH - sum(widths)) / len(widths) for width in widths]


def _broken(line: str, style: ParagraphStyle, width: float) -> list[str]:
    lines: list[str] = []
    for word in line.split():
        joined = f"{lines[-1]} {word}" if lines else ""
        if lines and fonts.width(joined, style.fontName, style.fontSize) <= width:
            lines[-1] = joined
        else:
            lines.append(word)
    return lines or [""]
