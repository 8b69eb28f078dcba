"""A table of text and numbers, and its forms: aligned text, clipboard, CSV and xlsx."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

from swecore.export.formats import TABLE
from swecore.support.files import replacing

Cell = str | int | float

# Spreadsheets run text that starts with one of these, unless an apostrophe comes first.
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Column:
    """decimals: shown for a number (files keep more); None for text.
    is_detail: written to files, but left off screens and pages.
    """

    name: str
    decimals: int | None = None
    is_detail: bool = False

    def show(self, cell: Cell) -> str:
        if isinstance(cell, str):
            return one_line(cell)
        return f"{cell:.{self.decimals}f}" if math.isfinite(cell) else "–"


Row = dict[Column, Cell]


@dataclass(frozen=True)
class Table:
    """Numbers are in the units that their column names, and NaN where there is none.

    `table[name]` is a column's cells; `print(table)` shows the main columns.
    """

    title: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, title: str, rows: Sequence[Row], notes: Sequence[str] = ()) -> "Table":
        """From one dictionary a row. A cell that a row lacks is empty."""
        columns = tuple(dict.fromkeys(column for row in rows for column in row)) or (Column("ROI"),)
        blanks: Row = {column: "" if column.decimals is None else math.nan for column in columns}
        return cls(title, columns, tuple(tuple((blanks | r).values()) for r in rows), tuple(notes))

    def __getitem__(self, name: str) -> list[Cell]:
        return [record[name] for record in self.records()]

    def records(self) -> list[dict[str, Cell]]:
        """One dictionary a row, as `pandas.DataFrame` takes them."""
        names = [column.name for column in self.columns]
        return [dict(zip(names, row, strict=True)) for row in self.rows]

    def brief(self) -> "Table":
        keep = [index for index, column in enumerate(self.columns) if not column.is_detail]
        rows = tuple(tuple(row[index] for index in keep) for row in self.rows)
        return Table(self.title, tuple(self.columns[index] for index in keep), rows, self.notes)

    def shown(self) -> list[list[str]]:
        """Each row's cells, rounded for reading."""
        return [list(map(Column.show, self.columns, row)) for row in self.rows]

    def __str__(self) -> str:
        table = self.brief()
        names, units = zip(*(split_unit(column.name) for column in table.columns), strict=True)
        lines = [names, *([units] if any(units) else []), *table.shown()]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        formats = [
            f"{'<' if column.decimals is None else '>'}{width}"
            for column, width in zip(table.columns, widths, strict=True)
        ]
        aligned = ("  ".join(map(format, line, formats)).rstrip() for line in lines)
        return "\n".join([*aligned, *map(one_line, self.notes)])

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        """The main columns, for Jupyter, which is told not to read a $ as mathematics."""
        table = self.brief()
        sides = ["left" if column.decimals is None else "right" for column in table.columns]

        def row(tag: str, cells: Sequence[str]) -> str:
            pairs = zip(sides, map(escape, cells), strict=True)
            return "<tr>" + "".join(f'<{tag} style="text-align:{s}">{c}</{tag}>' for s, c in pairs)

        head = row("th", [column.name for column in table.columns])
        body = "".join(row("td", cells) for cells in table.shown())
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><table><caption>{escape(self.title)}'
            f"</caption><thead>{head}</thead><tbody>{body}</tbody></table>"
            f"{paragraphs(self.notes)}</div>"
        )

    def clipboard_text(self, decimal_mark: str = ".") -> str:
        """Tab-separated, ready to paste into a spreadsheet that uses this decimal mark."""
        return self._delimited("\t", "\n", decimal_mark)

    def save(self, path: str | Path) -> None:
        save_tables(path, [self])

    def _delimited(self, delimiter: str, line_end: str, decimal_mark: str = ".") -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, lineterminator=line_end)
        writer.writerow(_inert(column.name, decimal_mark) for column in self.columns)
        writer.writerows([_inert(cell, decimal_mark) for cell in row] for row in self.rows)
        return text.getvalue()


def save_tables(path: str | Path, tables: Sequence[Table]) -> None:
    """Write a workbook with a sheet for each table, or the first table alone as CSV."""
    path = TABLE.require(path)
    if path.suffix.lower() == ".xlsx":
        contents = _workbook(tables)
    else:
        # Without the byte order mark, Excel garbles μ and ².
        contents = tables[0]._delimited(",", "\r\n").encode("utf-8-sig")
    with replacing(path) as temporary:
        temporary.write_bytes(contents)


def one_line(text: str) -> str:
    """Without the line breaks and control characters that would break a row, a label or XML."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]+", " ", text).strip()


def paragraphs(texts: Iterable[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts if text)


def split_unit(heading: str) -> tuple[str, str]:
    """("Depth", "(mm)") from "Depth (mm)"."""
    name, bracket, unit = heading.rpartition(" (")
    return (name, f"({unit}") if bracket and unit.endswith(")") else (heading, "")


def _inert(cell: Cell, decimal_mark: str) -> str:
    if not isinstance(cell, str):
        return f"{cell:.6g}".replace(".", decimal_mark) if math.isfinite(cell) else ""
    text = one_line(cell)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def _workbook(tables: Sequence[Table]) -> bytes:
    import xlsxwriter

    contents = io.BytesIO()
    with xlsxwriter.Workbook(contents, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bottom": 1})
        for table in tables:
            sheet = book.add_worksheet(table.title)
            sheet.freeze_panes(1, 0)
            shown = table.shown()
            for index, column in enumerate(table.columns):
                pattern = f"{0:.{column.decimals or 0}f}"
                number = book.add_format({"num_format": pattern})
                longest = max((len(row[index]) for row in shown), default=0)
                sheet.set_column(index, index, min(max(longest + 2, 13), 50))
                sheet.write_string(0, index, column.name, heading)
                for line, row in enumerate(table.rows, start=1):
                    cell = row[index]
                    if isinstance(cell, str):
                        sheet.write_string(line, index, one_line(cell))
                    elif math.isfinite(cell):
                        sheet.write_number(line, index, cell, number)
            for line, note in enumerate(table.notes, start=len(table.rows) + 2):
                sheet.write_string(line, 0, one_line(note))
    return contents.getvalue()
