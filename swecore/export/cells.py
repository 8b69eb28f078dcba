"""Cells that several of a study's tables have in common."""

from datetime import date
from math import nan

from swecore.export.table import Column, Row
from swecore.study.groups import Condition
from swecore.study.model import Study

COUNTED, OUTLIER = "Counted", "Counted; an outlier"


def condition_cells(study: Study, condition: Condition) -> Row:
    """A column for the group, and one for the position, if the study uses them."""
    members, axis, row = (*study.entries, *study.typed_values), study.position_axis, Row()
    if any(each.group for each in members):
        row[Column("Group")] = condition.group or ""
    positions = [each.position for each in members if each.position is not None]
    if any(isinstance(each, date) for each in positions):
        name = "Date" if all(isinstance(each, date) for each in positions) else "Position"
        row[Column(name)] = "" if condition.position is None else axis.in_words(condition.position)
    elif positions:
        name = f"{axis.label or 'Position'}{f' ({axis.unit})' if axis.unit else ''}"
        decimals = max(len(f"{each:f}".rstrip("0").partition(".")[2]) for each in positions)
        place = condition.position
        row[Column(name, decimals)] = place if isinstance(place, float) else nan
    return row
