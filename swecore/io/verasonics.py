"""Verasonics Vantage workspaces with beamformed IQ, and the QIBA phantom sequences' files."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from swecore.data.acquisition import MAX_SHOTS
from swecore.data.setup import EchoSetup
from swecore.io import verasonics_channels
from swecore.io.draft import Draft
from swecore.io.errors import COPY_AGAIN, dimensions, needs_recipe, require_within_limit
from swecore.io.recipe import Content
from swecore.io.variables import Group, Variable, complex_from
from swecore.io.verasonics_events import (
    Firing,
    by_push,
    element,
    firings_of,
    probe_hz,
    push_scalars,
    sound_speed_m_s,
    times_of,
    wavelength_m,
)
from swecore.support.arrays import Array, FloatArray
from swecore.support.errors import InputError
from swecore.support.progress import Progress
from swecore.support.units import MHZ, MS

PushChoice = int | Literal["all"]

# Old sequences give the tracking frequency as a count of this clock's cycles.
_CLOCK_MHZ = 90


def recognises(root: Group) -> bool:
    return _has_iq(root) or verasonics_channels.recognises(root)


def read_workspace(root: Group, push: PushChoice, stated: EchoSetup, progress: Progress) -> Draft:
    """The IQ buffer with the most pages or, where that is only a picture, the channel data.

    A page is one tracking instant, and a frame one push.
    """
    name = "IQData" if "IQData" in root else "IData"
    buffers = {
        number: each
        for number, each in enumerate(root.elements(name) if _has_iq(root) else (), 1)
        if isinstance(each, Variable) and 2 <= len(each.shape) <= 5 and 0 not in each.shape
    }
    pages = {number: _five_axes(each.shape)[3] for number, each in buffers.items()}
    if max(pages.values(), default=1) == 1 and verasonics_channels.recognises(root):
        shots = verasonics_channels.shots_in(root)
        if not buffers or any(shot[-1].push for shot in shots):
            chosen = [shots[index] for index in _chosen(push, len(shots))]
            draft = verasonics_channels.read_rcv_data(root, chosen, stated, progress)
            return replace(draft, format_name=draft.format_name + _which_push(push, len(shots)))
    longest = [number for number in pages if pages[number] == max(pages.values())]
    if len(longest) != 1:
        raise needs_recipe(f"It is not clear which buffer of {name} follows the wave.")
    (number,) = longest
    drafts = _shots_of_buffer(root, number, _iq_of(root, buffers[number], progress))
    title = f"Verasonics workspace, buffer {number}" + _which_push(push, len(drafts))
    return Draft.of_shots(
        [replace(drafts[n], format_name=title) for n in _chosen(push, len(drafts))]
    )


def _has_iq(root: Group) -> bool:
    has_iq = "IQData" in root or ("IData" in root and "QData" in root)
    return has_iq and "PData" in root and "Trans" in root


def _iq_of(root: Group, buffer: Variable, progress: Progress) -> Array:
    """(z, x, page, frame)."""

    def movie(variable: Variable) -> Array:
        if variable.shape != buffer.shape or _five_axes(buffer.shape)[2] > 1:
            raise needs_recipe(f"{variable.name} is {dimensions(variable.shape)}: not one plane.")
        return variable.numbers(progress).reshape(_five_axes(buffer.shape))[:, :, 0]

    if "IQData" in root:
        return movie(buffer)
    return complex_from(movie(buffer), movie(root.variable("Q" + buffer.name[1:])))


def _shots_of_buffer(root: Group, number: int, iq: Array) -> list[Draft]:
    recons = [r for r in root.structs("Recon") if number in r.vector("IntBufDest")[:1]]
    grid = _pixel_grid(root, recons[0] if recons else None, iq)
    iq = iq[: int(_triple(grid, "Size")[0])]
    if iq.shape[2] == 1:
        return [_on_pixel_grid(iq[:, :, 0], root, grid)]
    firings, drafts = firings_of(root), []
    # A buffer may have more frames than the sequence had filled when it was stopped.
    for frame in [n for n in range(iq.shape[3]) if iq[..., n].any()] or [0]:
        draft = _on_pixel_grid(iq[..., frame], root, grid)
        own = next((r for r in recons if frame + 1 in r.vector("IntBufDest")[1:2]), None)
        paged = _firings_of_pages(root, own or next(iter(recons), None), firings)
        if len(paged) != iq.shape[2]:
            drafts.append(replace(draft, scalars={**draft.scalars, **_every_push(root, firings)}))
            continue
        for places in by_push(paged):
            shot = [paged[place] for place in places]
            source = push_scalars(root, shot) if own else _every_push(root, firings)
            if draft.is_polar and source.get("source_x_m"):
                # The beam leans with the probe's curve, so its origin is not where it runs.
                source = source | {"source_x_m": None}
            values = draft.values if len(shot) == len(paged) else draft.values[..., places]
            scalars = {**draft.scalars, **source}
            drafts.append(replace(draft, values=values, t_s=times_of(shot), scalars=scalars))
    return drafts


def _every_push(root: Group, firings: Sequence[Firing]) -> dict[str, Any]:
    """What is true of all the sequence's pushes, for pages that could follow any of them."""
    after_each = {firing.push: firing for firing in firings if firing.push}
    each = [push_scalars(root, [firing]) for firing in after_each.values()]
    return {n: v for n, v in next(iter(each), {}).items() if all(other[n] == v for other in each)}


def read_qiba(root: Group, real: Path, imaginary: Path, push: PushChoice) -> Draft:
    """`root` holds the parameters. Each .bin file is int32 (push, frame, lateral, depth)."""
    grid = element(root, "PData", 2)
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
    chosen, drafts = _chosen(push, pushes), []
    require_within_limit((*shape, len(chosen)), np.dtype(np.complex64).itemsize)
    for index in chosen:
        i, q = (
            np.memmap(path, "<i4", "r", index * push_bytes, shape) for path in (real, imaginary)
        )
        draft = _on_pixel_grid(np.asarray(complex_from(i, q)).T, root, grid)
        title = "QIBA phantom sequence" + _which_push(push, pushes)
        scalars = {**draft.scalars, "source": "push", "source_x_m": 0.0}
        drafts.append(replace(draft, format_name=title, t_s=t_s, scalars=scalars))
    return Draft.of_shots(drafts)


def _five_axes(shape: tuple[int, ...]) -> tuple[int, ...]:
    """(z, x, section, page, frame): MATLAB drops trailing axes of length 1."""
    if len(shape) == 3:
        # A squeezed buffer; a volume's PData does not fit it and is refused there.
        return (*shape[:2], 1, shape[2], 1)
    return (*shape, 1, 1, 1)[:5]


def _chosen(push: PushChoice, pushes: int) -> range:
    if push != "all" and push > pushes:
        raise InputError(f"There is no push {push}. Choose one from 1 to {pushes}.")
    if push == "all" and pushes > MAX_SHOTS:
        raise needs_recipe(f"It holds {pushes} pushes, and at most {MAX_SHOTS} make one map.")
    return range(pushes) if push == "all" else range(push - 1, push)


def _which_push(push: PushChoice, pushes: int) -> str:
    return f", push {push} of {pushes}" if pushes > 1 and push != "all" else ""


def _triple(grid: Group, name: str) -> FloatArray:
    values = grid.vector(name)
    if len(values) not in (2, 3) or not np.isfinite(values).all():
        raise needs_recipe(f"{grid.name}/{name} does not hold three numbers.")
    return np.append(values, 1)[:3]


def _steps(grid: Group) -> tuple[float, float] | None:
    """Across and down, from the first of the fields that the vendor's own code looks for."""
    # Names are matched in any case, so the older `pdelta`, of one value, is found as `PDelta`.
    steps = grid.vector("PDelta") if grid.has("PDelta") else np.empty(0)
    if len(steps) > 1:
        across, second, third = _triple(grid, "PDelta").tolist()
        return across, second if grid.scalar("Coord") == "polar" else third
    either = float(steps[0]) if len(steps) else None
    across, down = (either or grid.number(name) for name in ("pdeltaX", "pdeltaZ"))
    return (across, down) if across and down else None


def _pixel_grid(root: Group, recon: Group | None, iq: Array) -> Group:
    def fits(grid: Group) -> bool:
        """A buffer may have more rows than its PData, if they are empty."""
        rows, *rest = _triple(grid, "Size")
        return rest == [iq.shape[1], 1] and 0 < rows <= len(iq) and not iq[int(rows) :].any()

    grids = [element(root, "PData", recon.number("pdatanum"))] if recon else root.structs("PData")
    fitting = [grid for grid in grids if fits(grid) and _steps(grid)]
    if len(set(map(_steps, fitting))) != 1:
        size = dimensions(iq.shape[:2])
        raise needs_recipe(f"No one PData gives the spacing of its {size} pixels.")
    return fitting[-1]


def _on_pixel_grid(iq: Array, root: Group, grid: Group) -> Draft:
    """PData gives its origin and steps as (x, y, z) in wavelengths, but its size as (z, x, y)."""
    coordinates = grid.scalar("Coord") or "rectangular"
    if coordinates not in ("rectangular", "polar"):
        raise InputError(
            f"Its PData is {coordinates}. Reconstruct onto a rectangular or polar grid."
        )
    if (steps := _steps(grid)) is None:
        raise needs_recipe(f"{grid.name} does not give the spacing of its pixels.")
    (x0, _, z0), (across, down), unit_m = _triple(grid, "Origin"), steps, wavelength_m(root)
    rows, columns = map(np.arange, iq.shape[:2])
    frequency = _tracking_mhz(root, probe_hz(root) / MHZ) * MHZ
    scalars = {"center_frequency_hz": frequency, "sound_speed_m_s": sound_speed_m_s(root)}
    draft = Draft("Verasonics IQ", Content.IQ, iq, scalars=scalars)
    if coordinates == "rectangular":
        return replace(
            draft, rows=(z0 + down * rows) * unit_m, columns=(x0 + across * columns) * unit_m
        )
    # Rows count from the apex, which is the origin, and so begin inside a curved probe.
    face = int(np.searchsorted(down * rows, -z0))
    azimuth = across * (columns - columns.mean())
    range_m = down * rows[face:] * unit_m
    return replace(draft, values=iq[face:]).as_sector(range_m, azimuth, -z0 * unit_m)


def _tracking_mhz(root: Group, probe_mhz: float) -> float:
    waveforms = [
        each.vector("Parameters") for each in root.structs("TW")[:1] if "Parameters" in each
    ]
    stated = float(waveforms[0][0]) if waveforms and waveforms[0].size else probe_mhz
    readings = (stated, _CLOCK_MHZ / stated) if stated > 10 else (stated,)
    return min(readings, key=lambda mhz: abs(mhz - probe_mhz))


def _firings_of_pages(root: Group, recon: Group | None, firings: Sequence[Firing]) -> list[Firing]:
    """The first firing of each page, since with compounding it has several; none if unclear."""
    if recon is None or "RINums" not in recon:
        return []
    infos = dict(enumerate(root.structs("ReconInfo"), 1))
    by_receive: dict[float | None, Firing] = {each.receive: each for each in reversed(firings)}
    first: dict[float, Firing] = {}
    for number in recon.variable("RINums").numbers().ravel("F").tolist():
        if (
            number not in infos
            or (firing := by_receive.get(infos[number].number("rcvnum"))) is None
        ):
            return []
        first.setdefault(infos[number].number("pagenum") or 1, firing)
    return [first[page] for page in sorted(first)]
