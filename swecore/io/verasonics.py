"""Verasonics Vantage workspaces with beamformed IQ, and the QIBA phantom sequences' files."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from swecore.data.setup import DEFAULT_SOUND_SPEED_M_S
from swecore.io.draft import Draft
from swecore.io.errors import COPY_AGAIN, dimensions, needs_recipe, require_within_limit
from swecore.io.recipe import Content
from swecore.io.variables import Group, Variable, complex_from
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress
from swecore.support.units import MHZ, MS

_MICROSECOND = 1e-6
# Old sequences give the tracking frequency as a count of this clock's cycles.
_CLOCK_MHZ = 90


def recognises(root: Group) -> bool:
    has_iq = "IQData" in root or ("IData" in root and "QData" in root)
    return has_iq and "PData" in root and "Trans" in root


def read_workspace(root: Group, push: int, progress: Progress) -> Draft:
    """The buffer with the most pages. A page is one tracking instant, and a frame one push."""
    name = "IQData" if "IQData" in root else "IData"
    buffers = {
        number: each
        for number, each in enumerate(root.elements(name), 1)
        if isinstance(each, Variable) and 2 <= len(each.shape) <= 5 and 0 not in each.shape
    }
    pages = {number: _five_axes(each.shape)[3] for number, each in buffers.items()}
    longest = [number for number in pages if pages[number] == max(pages.values())]
    if len(longest) != 1:
        raise needs_recipe(f"It is not clear which buffer of {name} follows the wave.")
    (number,) = longest
    buffer = buffers[number]
    depths, lines, sections, _, frames = shape = _five_axes(buffer.shape)
    is_paged = pages[number] > 1

    def movie(variable: Variable) -> Array:
        if variable.shape != buffer.shape or sections > 1:
            raise needs_recipe(f"{variable.name} is {dimensions(variable.shape)}: not one plane.")
        values = variable.numbers(progress).reshape(shape)[:, :, 0]
        return values[..., _push_index(push, frames)] if is_paged else values[:, :, 0]

    iq = movie(buffer)
    if name == "IData":
        iq = complex_from(iq, movie(root.variable("Q" + buffer.name[1:])))
    recon = next((r for r in root.structs("Recon") if number in r.vector("IntBufDest")[:1]), None)
    title = f"Verasonics workspace, buffer {number}" + _which_push(push, frames if is_paged else 1)
    draft = _on_pixel_grid(title, iq, root, _pixel_grid(root, recon, (depths, lines)))
    return replace(draft, t_s=_page_times(root, recon, pages[number]) if is_paged else None)


def read_qiba(root: Group, real: Path, imaginary: Path, push: int) -> Draft:
    """`root` holds the parameters. Each .bin file is int32 (push, frame, lateral, depth)."""
    grid = _element(root, "PData", 2)
    t_s = root.vector("T") * MS
    depths, lines, _ = _triple(grid, "Size").astype(int).tolist()
    shape = len(t_s), lines, depths
    require_within_limit(shape, np.dtype(np.complex64).itemsize)
    push_bytes = 4 * math.prod(shape)
    size = real.stat().st_size
    if min(*shape, size) < 1 or size % push_bytes or imaginary.stat().st_size != size:
        raise InputError(
            f"{real.name} and {imaginary.name} should each hold whole pushes of "
            f"{dimensions(shape[::-1])} samples: one is cut short or belongs to another "
            f"acquisition. {COPY_AGAIN}"
        )
    pushes = size // push_bytes
    offset = _push_index(push, pushes) * push_bytes
    i, q = (np.memmap(path, "<i4", "r", offset, shape) for path in (real, imaginary))
    iq = np.empty(shape, np.complex64)
    for index, frame in enumerate(iq):
        frame.real, frame.imag = i[index], q[index]
    draft = _on_pixel_grid("QIBA phantom sequence" + _which_push(push, pushes), iq.T, root, grid)
    scalars = {**draft.scalars, "source": "push", "source_x_m": 0.0}
    return replace(draft, t_s=t_s, scalars=scalars)


def _five_axes(shape: tuple[int, ...]) -> tuple[int, ...]:
    """(z, x, section, page, frame): MATLAB drops trailing axes of length 1."""
    if len(shape) == 3:
        # A squeezed buffer; a volume's PData does not fit it and is refused there.
        return (*shape[:2], 1, shape[2], 1)
    return (*shape, 1, 1, 1)[:5]


def _push_index(push: int, pushes: int) -> int:
    if push > pushes:
        raise InputError(f"There is no push {push}. Choose one from 1 to {pushes}.")
    return push - 1


def _which_push(push: int, pushes: int) -> str:
    return f", push {push} of {pushes}" if pushes > 1 else ""


def _element(root: Group, name: str, number: float | None) -> Group:
    structs = root.structs(name)
    if number is None or not 1 <= number <= len(structs):
        raise InputError(f"It lacks element {number or 1:g} of {name}. Save the whole workspace.")
    return structs[int(number) - 1]


def _triple(grid: Group, name: str) -> FloatArray:
    values = grid.vector(name)
    if len(values) not in (2, 3) or not np.isfinite(values).all():
        raise needs_recipe(f"{grid.name}/{name} does not hold three numbers.")
    return np.append(values, 1)[:3]


def _pixel_grid(root: Group, recon: Group | None, shape: tuple[int, int]) -> Group:
    if recon is not None:
        grids = [_element(root, "PData", recon.number("pdatanum"))]
    else:
        grids = root.structs("PData")
    fitting = [grid for grid in grids if tuple(_triple(grid, "Size")) == (*shape, 1)]
    if len({tuple(_triple(grid, "PDelta")) for grid in fitting if "PDelta" in grid}) != 1:
        raise needs_recipe(f"No one PData gives the spacing of its {dimensions(shape)} pixels.")
    return fitting[-1]


def _on_pixel_grid(title: str, iq: Array, root: Group, grid: Group) -> Draft:
    """PData gives its origin and steps as (x, y, z) in wavelengths, but its size as (z, x, y)."""
    if (grid.scalar("Coord") or "rectangular") != "rectangular":
        raise InputError("Its PData is polar or spherical. Reconstruct onto a rectangular grid.")
    probe_mhz = root.number("Trans/frequency")
    if not probe_mhz or probe_mhz < 0:
        raise needs_recipe("Trans.frequency, which sets the size of its pixels, is missing.")
    sound_speed = root.number("Resource/Parameters/speedOfSound") or DEFAULT_SOUND_SPEED_M_S
    wavelength = sound_speed / (probe_mhz * MHZ)
    (x0, _, z0), (dx, _, dz) = (_triple(grid, name) * wavelength for name in ("Origin", "PDelta"))
    frequency = _tracking_mhz(root, probe_mhz) * MHZ
    return Draft(
        title,
        Content.IQ,
        iq,
        rows=z0 + dz * np.arange(iq.shape[0]),
        columns=x0 + dx * np.arange(iq.shape[1]),
        scalars={"center_frequency_hz": frequency, "sound_speed_m_s": sound_speed},
    )


def _tracking_mhz(root: Group, probe_mhz: float) -> float:
    waveforms = [
        each.vector("Parameters") for each in root.structs("TW")[:1] if "Parameters" in each
    ]
    stated = float(waveforms[0][0]) if waveforms and waveforms[0].size else probe_mhz
    readings = (stated, _CLOCK_MHZ / stated) if stated > 10 else (stated,)
    return min(readings, key=lambda mhz: abs(mhz - probe_mhz))


def _page_times(root: Group, recon: Group | None, pages: int) -> FloatArray | None:
    """Follow the event list through the acquisitions that fill the pages; None if unclear."""
    receives = _receives_of_pages(root, recon)
    if len(receives) != pages:
        return None
    waits = {
        number: control.number("argument")
        for number, control in enumerate(root.structs("SeqControl"), 1)
        if control.scalar("command") == "timeToNextAcq"
    }
    times: dict[float | None, float] = {}
    now = 0.0
    for event in root.structs("Event"):
        if (receive := event.number("rcv")) in receives:
            times.setdefault(receive, now)
            if len(times) == pages:
                return np.array([times[each] for each in receives]) * _MICROSECOND
        if times and (receive or event.number("tx")):
            controls = event.vector("seqControl").tolist()
            wait = next((waits[each] for each in controls if each in waits), None)
            if wait is None:
                return None
            now += wait
    return None


def _receives_of_pages(root: Group, recon: Group | None) -> list[float | None]:
    """The number of the first Receive of each page; with compounding, a page has several."""
    if recon is None or "RINums" not in recon:
        return []
    infos = dict(enumerate(root.structs("ReconInfo"), 1))
    first: dict[float, float | None] = {}
    for number in recon.variable("RINums").numbers().ravel("F").tolist():
        if number not in infos:
            return []
        first.setdefault(infos[number].number("pagenum") or 1, infos[number].number("rcvnum"))
    return [first[page] for page in sorted(first)]
