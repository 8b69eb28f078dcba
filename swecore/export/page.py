"""Set text and tables on one A4 page from the top down. Lengths are in points."""

from collections.abc import Sequence
from functools import cache

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from swecore.export.table import Table, one_line, split_unit

WIDTH, HEIGHT, MARGIN = 595.3, 841.9, 42.0
TEXT_WIDTH = WIDTH - 2 * MARGIN
INK, GREY, RULE = "#111820", "#56606c", "#b9c0c9"

SMALL, BODY = 6.5, 7.5
LEADING = 1.4

_POINTS_PER_INCH = 72
_COLUMN_GAP = 8
_FEWEST_ROWS = 3
_HEADING_HEIGHT = 24
_ROW_HEIGHT = BODY * LEADING


class Page:
    """`top` is where the next item goes; nothing is set below `bottom`."""

    def __init__(self) -> None:
        self.figure = Figure(figsize=(WIDTH / _POINTS_PER_INCH, HEIGHT / _POINTS_PER_INCH))
        self.top, self.bottom = MARGIN - 8, HEIGHT - MARGIN

    def text(
        self, text: str, size: float = BODY, colour: str = INK, bold: bool = False, lines: int = 3
    ) -> None:
        """A paragraph of at most so many lines."""
        room = int((self.bottom - self.top + 0.01) / (size * LEADING))
        for line in wrapped(text, TEXT_WIDTH, size, min(lines, room), bold):
            self._put(MARGIN, line, size, colour, bold)
            self.top += size * LEADING

    def heading(self, text: str) -> None:
        self.top += 9
        self._put(MARGIN, text, 9, INK, bold=True)
        self.top += _HEADING_HEIGHT - 9

    def rule(self) -> None:
        x, y = [MARGIN / WIDTH, 1 - MARGIN / WIDTH], [1 - self.top / HEIGHT] * 2
        self.figure.add_artist(Line2D(x, y, color=RULE, linewidth=0.5))
        self.top += 2

    def reserve_for_axes(self, height: float) -> None:
        """The figure's axes are laid out in the next `height` points."""
        self.top += height
        box = MARGIN / WIDTH, 1 - self.top / HEIGHT, TEXT_WIDTH / WIDTH, height / HEIGHT
        self.figure.set_layout_engine("compressed", rect=box)

    def table(
        self, title: str, table: Table, keep_free: float = 0, *, only_whole: bool = False
    ) -> None:
        """As many rows as fit above the last `keep_free` points, then how many did not."""
        table = table.brief()
        rows = table.shown()
        head = _head(table, rows)
        room = self.bottom - keep_free - self.top - _HEADING_HEIGHT - 8
        fitting = int(room / _ROW_HEIGHT) - len(head)
        shown = rows if len(rows) <= fitting else rows[: max(fitting - 1, 0)]
        if not rows:
            return
        if len(shown) < (len(rows) if only_whole else min(len(rows), _FEWEST_ROWS)):
            self.top += 4
            self.text(f"{title}: see the exported tables.", SMALL, GREY)
            return
        widths = _column_widths(table, head, shown)
        self.heading(title)
        for cells in head:
            self._row(table, cells, widths, GREY)
        self.rule()
        for cells in shown:
            self._row(table, cells, widths, INK)
        self.rule()
        if len(shown) < len(rows):
            self.text(
                f"{len(rows) - len(shown)} more rows are in the exported tables.", SMALL, GREY
            )

    def _row(self, table: Table, cells: Sequence[str], widths: list[float], colour: str) -> None:
        left, gap = MARGIN, (TEXT_WIDTH - sum(widths)) / max(len(widths) - 1, 1)
        for column, cell, width in zip(table.columns, cells, widths, strict=True):
            text = _elided(cell, width, BODY)
            if column.decimals is None:
                self._put(left, text, BODY, colour)
            else:
                self._put(left + width, text, BODY, colour, align="right")
            left += width + gap
        self.top += _ROW_HEIGHT

    def _put(
        self, x: float, text: str, size: float, colour: str, bold: bool = False, align: str = "left"
    ) -> None:
        place = x / WIDTH, 1 - (self.top + size) / HEIGHT
        weight = "bold" if bold else "normal"
        self.figure.text(*place, text, size=size, color=colour, weight=weight, ha=align)


def wrapped(text: str, width: float, size: float, most: int, bold: bool = False) -> list[str]:
    """At most `most` lines; what does not fit ends in an ellipsis."""
    lines: list[str] = []
    for word in filter(None, one_line(text).split(" ")):
        if lines and (len(lines) >= most or _width(f"{lines[-1]} {word}", size, bold) <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [_elided(line, width, size, bold) for line in lines[: max(most, 0)]]


def _head(table: Table, rows: list[list[str]]) -> list[list[str]]:
    """The headings, line by line. Names are broken only if the table is otherwise too wide."""
    names, units = zip(*(split_unit(column.name) for column in table.columns), strict=True)
    width = sum(_widest(cells) + _COLUMN_GAP for cells in zip(names, *rows, strict=True))
    if width <= TEXT_WIDTH:
        return [list(names), list(units)]
    parts = [name.partition(", " if ", " in name else " ") for name in names]
    return [[first for first, _, _ in parts], [rest for _, _, rest in parts], list(units)]


def _widest(cells: Sequence[str]) -> float:
    return max(_width(cell, BODY) for cell in cells)


def _column_widths(table: Table, head: list[list[str]], rows: list[list[str]]) -> list[float]:
    """When the page is too narrow, the widest text gives way."""
    widths = [_widest(cells) for cells in zip(*head, *rows, strict=True)]
    room = TEXT_WIDTH - _COLUMN_GAP * (len(widths) - 1)
    widths = [min(width, room) for width in widths]
    texts = [index for index, column in enumerate(table.columns) if column.decimals is None]
    while sum(widths) > room:
        widest = max(texts, key=widths.__getitem__)
        widths[widest if widths[widest] > 40 else widths.index(max(widths))] -= 1
    return widths


def _elided(text: str, width: float, size: float, bold: bool = False) -> str:
    if _width(text, size, bold) <= width + 0.01:
        return text
    used = _width("…", size, bold)
    for count, character in enumerate(text):
        used += _width(character, size, bold)
        if used > width:
            return f"{text[:count]}…"
    return text


def _width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


@cache
def _advance(character: str, bold: bool) -> float:
    """A character's width at one point, measured between bars so that a space has one too."""
    font = FontProperties(size=1, weight="bold" if bold else "normal")
    with_it, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return with_it - without
