"""A scanner's own picture, beside the maps that were read from its colours."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from swecore.support.arrays import Array, FloatArray
from swecore.support.progress import Progress


@dataclass(frozen=True)
class Subject:
    """Whose picture a DICOM file is. It is shown on screen, and never stored or exported."""

    name: str = ""
    id: str = ""

    @property
    def key(self) -> Hashable:
        """Equal for two files of one person, and empty when the file names nobody."""
        return self.id or self.name.casefold()

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.name, self.id and f"ID {self.id}")))


@dataclass(frozen=True, eq=False)
class LoopMap:
    """One of a loop's distinct maps, which the scanner repeats over `frames` (counting from 0).

    speed_m_s, confidence: in half precision, over the `cells` of the pane that hold colour.
    """

    frames: range
    cells: tuple[slice, slice]
    speed_m_s: FloatArray
    confidence: FloatArray


@dataclass(frozen=True, eq=False)
class Loop:
    """A cine loop, whose frames stay in the file until they are asked for.

    chosen: the frames that are measured.
    colours: gives a frame's pane, as `Picture.colours`.
    decode: gives every distinct map. None for a picture with no scale.
    """

    frame_count: int
    t_s: FloatArray | None
    chosen: range
    colours: Callable[[int], Array]
    decode: Callable[[Progress], tuple[LoopMap, ...]] | None = None


@dataclass(frozen=True, eq=False)
class Picture:
    """The image pane of a scanner's screen. The rest, with its burnt-in name, is dropped.

    colours: (row, column, RGB) bytes, a pixel for each of the B-mode's; None if all are grey.
    repainted: the same pane painted afresh from the decoded values, if there are any.
    facts: what was found, as pairs of a label and its text.
    lacks_scale: whether it has a colour bar and colours to match, but was given no range.
    """

    colours: Array | None = None
    repainted: Array | None = None
    subject: Subject = Subject()
    loop: Loop | None = None
    facts: tuple[tuple[str, str], ...] = ()
    lacks_scale: bool = False
