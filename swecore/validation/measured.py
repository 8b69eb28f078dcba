"""The default method on a measured wave: four pushes in a phantom, from the University of Oslo.

The phantom has no certified truth, so what is scored is whether the repeats agree.
"""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile

import numpy as np

from swecore.data.roi import Circle, Rectangle
from swecore.export.table import Column, Row, Table
from swecore.io.inputs import Input
from swecore.maps import Maps, Quantity
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress
from swecore.support.units import KPA, MM
from swecore.validation.scoring import WRONG_ERROR

_SIGNAL = "velocity_m_s"
_PUSHES, _FRAMES_PER_PUSH = 4, 50
# The film smooths over six frames, so three at each end of a push are mixed with its neighbour.
_MIXED_FRAMES = 3
_LESION = Circle(x_m=7.6 * MM, z_m=15.5 * MM, diameter_m=6 * MM)
_ABOUT_LESION = _LESION.replace(diameter_m=14 * MM)
_BACKGROUND = Rectangle(x_m=-9 * MM, z_m=14 * MM, width_m=8 * MM, height_m=8 * MM)


@dataclass(frozen=True, eq=False)
class MeasuredResult:
    """The maps of each push alone, and of the whole record as it came."""

    pushes: tuple[Maps, ...]
    whole: Maps

    def table(self) -> Table:
        named = {f"Push {n}": maps for n, maps in enumerate(self.pushes, 1)}
        rows = [_row(name, maps) for name, maps in (named | {"Whole record": self.whole}).items()]
        table = Table.of("Measured phantom", rows)
        lesions = np.array(table["Lesion (kPa)"][:-1], float)
        note = f"The lesion's SD over the pushes is {lesions.std(ddof=1) / lesions.mean():.1%}."
        return Table.of(table.title, rows, [note])


def read_record(path: Path) -> dict[str, np.ndarray]:
    """Refuses any file that cannot be the four pushes."""
    try:
        with np.load(path) as file:
            variables = dict(file)
        if round(variables[_SIGNAL].shape[2] / _FRAMES_PER_PUSH) == _PUSHES:
            return variables
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except (LookupError, TypeError, ValueError, EOFError, BadZipFile):
        pass
    raise InputError(
        f"{path} is not the measured record, an .npz whose `{_SIGNAL}` holds {_PUSHES} pushes of "
        f"{_FRAMES_PER_PUSH} frames. The accuracy page says where it comes from."
    )


def measure_record(
    record: dict[str, np.ndarray], settings: Settings, progress: Progress = SILENT
) -> MeasuredResult:
    starts = range(0, _PUSHES * _FRAMES_PER_PUSH, _FRAMES_PER_PUSH)
    spans = [slice(n + _MIXED_FRAMES, n + _FRAMES_PER_PUSH - _MIXED_FRAMES) for n in starts]
    spans.append(slice(None))
    maps = []
    with TemporaryDirectory() as folder:
        for index, span in enumerate(spans):
            path = Path(folder, f"{index}.npz")
            part = record | {_SIGNAL: record[_SIGNAL][..., span].astype(np.float32)}
            np.savez(path, allow_pickle=False, **part)
            step = progress.part(index / len(spans), (index + 1) / len(spans))
            maps.append(Pipeline().result(Input(path=str(path)), settings, step).maps)
    return MeasuredResult(tuple(maps[:-1]), maps[-1])


def _row(name: str, maps: Maps) -> Row:
    kpa, positions = np.ma.masked_invalid(maps[Quantity.YOUNGS_MODULUS] / KPA), maps.grid.positions
    lesion = kpa[_LESION.contains(*positions)]
    background = np.ma.median(kpa[_BACKGROUND.contains(*positions)])
    elsewhere = np.ma.log(kpa[~_ABOUT_LESION.contains(*positions)] / background)
    figures = {
        "Lesion (kPa)": lesion.mean(),
        "Lesion shown (%)": 100 * lesion.count() / max(lesion.size, 1),
        "Background (kPa)": background,
        "False (%)": 100 * (abs(elsewhere) > 2 * np.log(1 + WRONG_ERROR)).mean(),
    }
    numbers = {Column(key, 1): float(np.ma.filled(v, np.nan)) for key, v in figures.items()}
    return {Column("Data"): name, **numbers}
