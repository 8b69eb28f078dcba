"""Read acquisitions' places in a series from text: typed, pasted, or in their names."""

import datetime
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from swecore.study.groups import Condition, PositionAxis, SeriesPosition
from swecore.support.errors import InputError

ANGLE = PositionAxis(label="Angle", unit="°")
TEMPERATURE = PositionAxis(label="Temperature", unit="°C")
TIMES = {unit: PositionAxis(label="Time", unit=unit) for unit in ("ms", "s", "min", "h", "d")}

_BY_UNIT = {
    **dict.fromkeys(("c", "°c", "degc"), TEMPERATURE),
    **dict.fromkeys(("°", "deg", "degrees"), ANGLE),
    **TIMES,
    "sec": TIMES["s"],
}
_BY_WORD = {
    **dict.fromkeys(("temp", "temperature"), TEMPERATURE),
    **dict.fromkeys(("angle", "ang", "rot"), ANGLE),
    "day": TIMES["d"],
    **{word: PositionAxis(label=word.capitalize()) for word in ("time", "step", "week")},
}
_REPEAT_WORDS = {"r", "rep", "repeat", "run", "trial", "take"}

# A date, or a number whose decimal mark may be a "p", as in 37p5.
_FIELD = re.compile(r"(\d{4}-\d\d-\d\d|(?:19|20)\d\d[01]\d[0-3]\d(?!\d)|\d+(?:[.p]\d+)?)")
_SUFFIX = re.compile(r"\.[A-Za-z]\w{0,4}( \(\d+\))?$")
_WORD = re.compile(r"[^\W\d_]+")


def typed_position(text: str, number: Callable[[str], float] = float) -> SeriesPosition | None:
    """A number, a date as 2026-03-04, or None for no text. `number` reads the user's decimals."""
    if not (text := text.strip()):
        return None
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            return datetime.date.fromisoformat(text)
        if math.isfinite(value := number(text)):
            return value
    raise InputError(f"“{text[:40]}” is not a position. Give a number, or a date as 2026-03-04.")


class Named(NamedTuple):
    """What some names say: a condition for each, and what their numbers are."""

    conditions: list[Condition]
    axis: PositionAxis


def read_names(names: Sequence[str]) -> Named:
    """The position is the number or date that differs; the group is the words that differ.

    Of several such numbers, one with a known unit or label is taken first, and one that counts
    repeats never. A name with more or fewer numbers than most gets no position.
    """
    # Words and numbers alternate, with the numbers at odd places.
    split = [_FIELD.split(_SUFFIX.sub("", name)) for name in names]
    usual = Counter(len(each) for each in split if len(each) > 1).most_common(1)
    alike = [parts for parts in split if usual and len(parts) == usual[0][0]]
    fields = {place: _values(alike, place) for place in range(1, usual[0][0] if usual else 0, 2)}
    varying = [
        place
        for place, values in fields.items()
        if len(set(values)) > 1 and _word_before(alike[0], place) not in _REPEAT_WORDS
    ]
    if not varying:
        raise InputError("No number or date differs between the names. Type the positions.")
    axes = {place: _axis(alike[0], place) for place in varying}
    chosen = max(varying, key=lambda place: (bool(axes[place].unit), bool(axes[place].label)))
    others = [place for place in varying if place != chosen]
    positions = dict(zip(map(tuple, alike), fields[chosen], strict=True))
    labels = [_labels(parts, others if tuple(parts) in positions else []) for parts in split]
    common = set.intersection(*(set(_labels(parts, others)) for parts in alike))
    groups = [" ".join(word for word in each if word not in common) or None for each in labels]
    places = (positions.get(tuple(parts)) for parts in split)
    return Named(list(map(Condition, groups, places)), axes[chosen])


def _values(split: list[list[str]], place: int) -> list[SeriesPosition]:
    """A hyphen is a minus sign if it follows a separator, or if other names do without it."""
    is_optional = not all(parts[place - 1].endswith("-") for parts in split)
    values: list[SeriesPosition] = []
    for parts in split:
        before, text = parts[place - 1 : place + 1]
        is_negative = re.search(r"-$" if is_optional else r"(^|[-_ =])-$", before) and (
            before != "-" or place == 1 or is_optional
        )
        try:
            values.append(datetime.date.fromisoformat(text))
        except ValueError:
            values.append(
                float(text.replace("p", ".").replace("-", "")) * (-1 if is_negative else 1)
            )
    return values


def _word_before(parts: list[str], place: int) -> str:
    """Unless it is the unit of the number before."""
    words = _WORD.findall(parts[place - 1])
    return words[-1].lower() if words else ""


def _axis(parts: list[str], place: int) -> PositionAxis:
    unit = re.match(r" ?(°?[A-Za-z]*)", parts[place + 1])
    by_word = _BY_WORD.get(_word_before(parts, place), PositionAxis())
    return _BY_UNIT.get(unit[1].lower() if unit else "", by_word)


def _labels(parts: list[str], varying: list[int]) -> list[str]:
    """A name's words, and those of its other numbers that are named, as in "sample2" or "30deg".

    A bare number may only count the files, and so makes no group.
    """
    labels = [word for text in parts[::2] for word in _WORD.findall(text)]
    for place in varying:
        if unit := _axis(parts, place).unit:
            labels.append(f"{parts[place]} {unit}")
        elif (word := _word_before(parts, place)) and parts[place - 1][-1].isalpha():
            labels.append(f"{word}{parts[place]}")
    return labels
