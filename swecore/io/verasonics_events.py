"""What a Verasonics sequence did, and when: its list of events, walked in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from swecore.data.setup import DEFAULT_SOUND_SPEED_M_S
from swecore.io.errors import needs_recipe
from swecore.io.variables import Group
from swecore.support.arrays import FloatArray
from swecore.support.errors import InputError
from swecore.support.units import MHZ

_MICROSECOND = 1e-6
# Foci of one beam lie within this many wavelengths of each other across the picture.
_SAME_BEAM_WAVELENGTHS = 1.0


@dataclass(frozen=True)
class Firing:
    """An event that receives.

    transmit, receive: the numbers of its `TX` and its `Receive`, from 1.
    t_s: on a clock that starts anew after any event whose wait is not stated.
    clock: the number of that clock.
    push: the latest before it, if any.
    """

    transmit: int
    receive: int
    t_s: float
    clock: int
    push: "PushEvents | None"


@dataclass(eq=False)
class PushEvents:
    """Successive events that transmit and receive nothing: the foci of one push, or a comb."""

    transmits: list[int]
    t_s: float
    clock: int


def firings_of(root: Group) -> list[Firing]:
    """`timeToNextAcq` is the time from the event that carries it to the next that fires."""
    waits = {
        number: control.number("argument")
        for number, control in enumerate(root.structs("SeqControl"), 1)
        if control.scalar("command") == "timeToNextAcq"
    }
    firings: list[Firing] = []
    now, clock, push, is_pushing = 0.0, 0, None, False
    for event in root.structs("Event"):
        transmit, receive = (int(np.clip(event.number(n) or 0, 0, 2**31)) for n in ("tx", "rcv"))
        if receive:
            firings.append(Firing(transmit, receive, now, clock, push))
        elif transmit:
            push = push if push and is_pushing else PushEvents([], now, clock)
            push.transmits.append(transmit)
        else:
            continue
        is_pushing = not receive
        controls = event.vector("seqControl").tolist()
        wait = next((waits[each] for each in controls if each in waits), None)
        now, clock = (0.0, clock + 1) if wait is None else (now + wait * _MICROSECOND, clock)
    return firings


def by_push(firings: Sequence[Firing]) -> list[list[int]]:
    """The places in `firings` of each shot. A few before the first push are its reference."""
    by: dict[PushEvents | None, list[int]] = {}
    for place, firing in enumerate(firings):
        by.setdefault(firing.push, []).append(place)
    shots = list(by.values())
    # A later frame's reference follows the frame before, and so an earlier push.
    if len(shots) > 1 and (None in by or 2 * len(shots[0]) <= len(shots[1])):
        return [shots[0] + shots[1], *shots[2:]]
    return shots


def times_of(shot: Sequence[Firing]) -> FloatArray | None:
    """Counted from the start of the push where that is known; None if a wait is not stated."""
    if len({each.clock for each in shot}) > 1:
        return None
    push = shot[-1].push
    zero = push.t_s if push and push.clock == shot[0].clock else shot[0].t_s
    return np.array([each.t_s for each in shot]) - zero


def push_scalars(root: Group, shot: Sequence[Firing]) -> dict[str, Any]:
    """The source of a shot. A comb or a steered push gets no position, so that it is found."""
    if (push := shot[-1].push) is None:
        return {}
    transmits = dict(enumerate(root.structs("TX"), 1))
    known = map(transmits.get, push.transmits)
    places = [_beam_wavelengths(each) if each else np.nan for each in known]
    is_one_beam = np.ptp(places) <= _SAME_BEAM_WAVELENGTHS
    x_m = float(np.mean(places)) * wavelength_m(root) if is_one_beam else None
    return {"source": "push", "source_x_m": x_m}


def _beam_wavelengths(transmit: Group) -> float:
    """Where a push's beam runs, or NaN if it is steered or its aperture is in several parts."""

    def first(name: str) -> float:
        return float(transmit.vector(name)[0]) if transmit.has(name) else np.nan

    is_on = transmit.vector("Apod") != 0 if transmit.has("Apod") else np.ones(1, bool)
    if np.count_nonzero(np.diff(np.flatnonzero(is_on)) > 2) or abs(first("Steer")) > 0.02:
        return np.nan
    # Scripts that aim with `focusX` may leave `Origin` at zero.
    stated = [first(name) for name in ("Origin", "focusX") if transmit.has(name)]
    return max(stated, key=abs, default=np.nan)


def element(root: Group, name: str, number: float | None) -> Group:
    structs = root.structs(name)
    if number is None or not 1 <= number <= len(structs):
        raise InputError(f"It lacks element {number or 1:g} of {name}. Save the whole workspace.")
    return structs[int(number) - 1]


def sound_speed_m_s(root: Group) -> float:
    return root.number("Resource/Parameters/speedOfSound") or DEFAULT_SOUND_SPEED_M_S


def probe_hz(root: Group) -> float:
    megahertz = root.number("Trans/frequency")
    if not megahertz or megahertz < 0:
        raise needs_recipe("Trans.frequency, which sets the size of its pixels, is missing.")
    return megahertz * MHZ


def wavelength_m(root: Group) -> float:
    """The unit of the workspace's lengths."""
    return sound_speed_m_s(root) / probe_hz(root)
