"""The order of a liver exam's visits, and edits to one: all that share a group and a date."""

from collections.abc import Sequence
from datetime import date
from typing import TypeVar

from swecore.study.exam import TypedValue
from swecore.study.groups import Condition, Grouped, conditions_of, position_order
from swecore.study.model import Study

Member = TypeVar("Member", bound=Grouped)


def visits_in_order(study: Study) -> list[Condition]:
    """Earliest first: by date if all have one, or else as listed, after those only typed in.

    What has neither name nor date was added last, and is the latest.
    """
    held, with_files = conditions_of([*study.entries, *study.typed_values]), study.conditions
    named = [each for each in held if each != Condition()]
    if all(isinstance(each.position, date) for each in named):
        named.sort(key=lambda each: position_order(each.position))
    elif any(each.position is None for each in named):
        named.sort(key=lambda each: each in with_files)
    return list(dict.fromkeys([*named, *held]))


def with_visit_renamed(study: Study, old: Condition, new: Condition) -> Study:
    """Giving a visit another's name and date joins the two."""

    def moved(members: tuple[Member, ...]) -> tuple[Member, ...]:
        return tuple(m.replace(**new._asdict()) if m.condition == old else m for m in members)

    return study.replace(entries=moved(study.entries), typed_values=moved(study.typed_values))


def with_typed_values(study: Study, visit: Condition, values: Sequence[TypedValue]) -> Study:
    """These in place of the visit's own. One that is unchanged keeps its depth and rejection."""
    own = [each for each in study.typed_values if each.condition == visit]
    kept = []
    for value in values:
        same = next(
            (e for e in own if (e.value, e.quantity) == (value.value, value.quantity)), None
        )
        own = [each for each in own if each is not same]
        kept.append(same or value.replace(**visit._asdict()))
    # The visits stay in their order, which is that of their first members.
    first = next((n for n, e in enumerate(study.typed_values) if e.condition == visit), None)
    others = [each for each in study.typed_values if each.condition != visit]
    place = len(others) if first is None else first
    return study.replace(typed_values=(*others[:place], *kept, *others[place:]))
