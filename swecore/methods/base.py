"""What a method is."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from swecore.data.motion import Motion
from swecore.maps import Maps
from swecore.motion.survey import Survey
from swecore.motion.wave import Wave
from swecore.support.parameters import Declaration, Parameters, declarations
from swecore.support.progress import Progress

P = TypeVar("P", bound=Parameters)

# Takes a stage's name and the way to compute it, and returns its result, perhaps an earlier one.
Keep = Callable[[Hashable, Callable[[], Any]], Any]


@dataclass(frozen=True)
class Method(Generic[P]):
    """An estimator, built in or from outside: see docs/adding-a-method.md.

    estimate: returns a value wherever it has one, with a confidence from 0 to 1 on which 0.5 is
        the edge of trust. The pipeline cuts the holes.
    objection: why this kind of data cannot be used at all (a pulse where a vibration is needed,
        say), or None when it can.
    estimate_jointly: makes one set of maps from all usable shots, be it one or several, which come
        aligned and on one grid. Without it, `estimate` runs on each shot, and the maps are
        combined by their confidence.
    estimate_in_stages: the same, but hands whatever depends on no parameter to a `Keep`, so that
        it is computed once for these shots. What is kept must never be changed.
    """

    name: str
    title: str
    summary: str
    parameters: type[P]
    estimate: Callable[[Motion, Survey, P, Progress], Maps]
    objection: Callable[[Motion], str | None] = lambda motion: None
    estimate_jointly: Callable[[Sequence[Wave], P, Progress], Maps] | None = None
    estimate_in_stages: Callable[[Sequence[Wave], P, Progress, Keep], Maps] | None = None

    @property
    def declarations(self) -> tuple[Declaration, ...]:
        """Its parameters under their full names, METHOD.NAME."""
        own = declarations(self.parameters)
        return tuple(replace(each, name=f"{self.name}.{each.name}") for each in own)
