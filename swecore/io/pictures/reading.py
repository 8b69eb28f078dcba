"""Make an acquisition of a scanner's screen: its pane and, given the bar's scale, its maps."""

from dataclasses import replace
from functools import partial

import numpy as np

from swecore.data.acquisition import Acquisition
from swecore.data.findings import Finding, Problem
from swecore.data.grid import Image
from swecore.data.picture import Loop, LoopMap, Picture
from swecore.data.provenance import SCANNER, Provenance
from swecore.io.errors import NeedsRecipe, dimensions
from swecore.io.pictures.answers import ruler_fits, scale_fits
from swecore.io.pictures.choices import Scale
from swecore.io.pictures.decoding import Reading
from swecore.io.pictures.frames import FrameReader, median_of
from swecore.io.pictures.layout import ScreenLayout, find_layout
from swecore.io.pictures.placing import Placement, place
from swecore.io.pictures.screen import Screen
from swecore.io.pictures.tint import COLOURED, chroma
from swecore.io.pixels import brightness, grey
from swecore.io.recipe import Recipe
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.support.arrays import Array
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM

# In modulus. The opacity is asked for when those that fit about as well differ by more.
_MOST_DOUBT = 0.15
# Levels. JPEG at quality 60 leaves a map within 8 of its bar, and another palette is over 20 away.
_MOST_MISFIT = 15.0
_WORTH_A_NOTE = 0.01

_NO_MAP = Finding(
    Problem.NO_WAVE,
    "The scanner drew no map here in the colours of its bar. Choose another frame or picture, "
    "or check the bar and the pane in the import settings.",
)


def read_picture(screen: Screen, recipe: Recipe, progress: Progress = SILENT) -> Acquisition:
    """The pane as a B-mode, with its maps if the recipe gives the bar's scale; see `decoding`."""
    if recipe.variable is not None:
        raise NeedsRecipe(f"It has no array named {recipe.variable}, which the recipe asks for.")
    layout = find_layout(screen, recipe.corrections, recipe.pane, progress)
    if min(layout.pane.shape) < 2:
        raise InputError(f"It is {dimensions(layout.pane.shape)} pixels, which is not a picture.")
    _require_same_labels(layout, recipe)
    placement, chosen = place(layout, recipe), _chosen_frames(screen, layout, recipe)

    def colours(index: int) -> Array:
        return placement.upright(screen.pixels(index, layout.pane))

    pane = colours(chosen[-1])
    picture = Picture(
        colours=pane if (chroma(pane[::2, ::2], layout.tint) > COLOURED).any() else None,
        subject=screen.subject,
        loop=Loop(screen.frame_count, screen.t_s, chosen, colours) if screen.is_loop else None,
        facts=_facts(screen, layout, recipe, chosen),
        lacks_scale=bool(layout.fit and not recipe.scale),
    )
    acquisition = Acquisition(
        screen.format_name,
        recipe.setup,
        bmode=Image(placement.grid, brightness(grey(pane))),
        calibrated=placement.is_calibrated,
        picture=picture,
    )
    if recipe.scale is None:
        return acquisition
    read = _with_maps(acquisition, screen, layout, placement, recipe.scale, chosen, progress)
    return read.with_calibration(placement.is_calibrated)


def _require_same_labels(layout: ScreenLayout, recipe: Recipe) -> None:
    """Refuse a scale or a calibration that was read off a screen with other labels."""
    if recipe.scale and layout.bar is None:
        raise NeedsRecipe("No colour bar was found. Open the picture in the window to mark it.")
    if not scale_fits(recipe, layout):
        raise NeedsRecipe(
            f"Its colour bar or its labels differ from those that were read as {recipe.scale}. "
            "Give it a scale of its own."
        )
    if not ruler_fits(recipe, layout):
        raise NeedsRecipe("Its depth ruler differs from the recipe's. Calibrate it by itself.")


def _chosen_frames(screen: Screen, layout: ScreenLayout, recipe: Recipe) -> range:
    """A plain B-mode is its first frame, and an elastogram its last, unless the recipe says."""
    if not screen.is_loop:
        return range(1)
    last = recipe.frame or (screen.frame_count if layout.fit or recipe.scale else 1)
    first = recipe.first_frame or last
    if max(first, last) > screen.frame_count:
        raise InputError(
            f"There is no frame {max(first, last)}. Choose one from 1 to {screen.frame_count}."
        )
    return range(first - 1, last)


def _with_maps(
    acquisition: Acquisition,
    screen: Screen,
    layout: ScreenLayout,
    placement: Placement,
    scale: Scale,
    chosen: range,
    progress: Progress,
) -> Acquisition:
    assert acquisition.picture
    picture, density = acquisition.picture, acquisition.setup.density
    reader = FrameReader(screen, layout, layout.fit.opacity if layout.fit else 1.0)
    pane, plain, is_on_scale = reader.panes(chosen[-1])
    if not is_on_scale:
        raise InputError(
            f"The bar's labels in frame {chosen.stop} differ from those in frame "
            f"{layout.frame + 1}, to which the scale applies. Choose another frame."
        )
    if len(chosen) == 1:
        reading = reader.read(pane, plain)
    else:
        readings = [run.reading for run in reader.distinct(chosen, progress) if run.reading]
        reading = median_of(readings) if readings else None
    provenance = Provenance(SCANNER)
    if picture.loop:
        decode = partial(_loop_maps, reader, screen.frame_count, placement, scale, density)
        picture = replace(picture, loop=replace(picture.loop, decode=decode))
    if reading is None or layout.fit is None or layout.fit.misfit > _MOST_MISFIT:
        maps = replace(Maps.empty(placement.grid, _NO_MAP), speed_kind=SpeedKind.SCANNER)
        return replace(acquisition, maps=maps, picture=picture, provenance=provenance)
    _require_known_opacity(screen, layout, scale)
    layers = {
        Quantity.SPEED: placement.filled(
            reading.box, scale.speed_m_s(reading.shares, density), np.nan
        ),
        Quantity.CONFIDENCE: placement.filled(reading.box, reading.confidence, 0.0),
        Quantity.CLIPPED: placement.filled(reading.box, reading.clipped, 0.0),
    }
    bare = reader.decoder.without_colour(pane, plain, reading)
    return replace(
        acquisition,
        maps=Maps(placement.grid, layers, SpeedKind.SCANNER, density, _clipping(reading, scale)),
        bmode=Image(placement.grid, brightness(grey(placement.upright(bare)))),
        picture=replace(picture, repainted=placement.upright(reader.decoder.paint(bare, reading))),
        provenance=provenance,
    )


def _require_known_opacity(screen: Screen, layout: ScreenLayout, scale: Scale) -> None:
    """A map of one hue, in a part of the bar that only darkens, can be read at many opacities."""
    assert layout.fit
    if layout.fit.high - layout.fit.low < 0.012:
        return
    moduli = []
    for opacity in (layout.fit.low, layout.fit.high):
        reader = FrameReader(screen, layout, opacity)
        if reading := reader.read(*reader.panes(layout.frame)[:2]):
            moduli.append(np.nanmedian(scale.speed_m_s(reading.shares, 1.0)) ** 2)
    if moduli and max(moduli) * (1 - _MOST_DOUBT) > min(moduli) * (1 + _MOST_DOUBT):
        raise NeedsRecipe(
            f"The map's opacity could be from {layout.fit.low:.0%} to {layout.fit.high:.0%}, and "
            "its values depend on which. Give the opacity that the scanner shows."
        )


def _loop_maps(
    reader: FrameReader,
    frame_count: int,
    placement: Placement,
    scale: Scale,
    density_kg_m3: float,
    progress: Progress,
) -> tuple[LoopMap, ...]:
    def as_map(frames: range, reading: Reading) -> LoopMap:
        speed = scale.speed_m_s(reading.shares.astype(np.float32), density_kg_m3)
        values = map(placement.upright, (speed.astype(np.float16), reading.confidence))
        return LoopMap(frames, placement.cells(reading.box), *values)

    runs = reader.distinct(range(frame_count), progress)
    return tuple(as_map(run.frames, run.reading) for run in runs if run.reading)


def _clipping(reading: Reading, scale: Scale) -> tuple[Finding, ...]:
    clipped = reading.shares[reading.clipped]
    at_top = int(np.sum((clipped > 0.5) != scale.descending))
    ends = (at_top, scale.high, "more"), (clipped.size - at_top, scale.low, "less")
    total = int(np.isfinite(reading.shares).sum())
    return tuple(
        Finding(
            Problem.CLIPPED,
            f"{count / total:.0%} of the map is clipped at the end of the colour bar: it reads "
            f"{value:g} {scale.unit}, and may be {beyond}.",
        )
        for count, value, beyond in ends
        if count >= _WORTH_A_NOTE * total
    )


def _facts(
    screen: Screen, layout: ScreenLayout, recipe: Recipe, chosen: range
) -> tuple[tuple[str, str], ...]:
    facts = []
    for number, region in enumerate(screen.regions if len(screen.regions) > 1 else (), 1):
        depth, lateral = (abs(size) / MM for size in region.step_m)
        mark = ", read" if region == layout.region else ""
        facts.append((f"Pane {number}", f"{region.box}, {depth:.4g} × {lateral:.4g} mm{mark}"))
    if screen.is_loop:
        which = f"{chosen.start + 1} to " * (len(chosen) > 1) + str(chosen.stop)
        facts.append(("Frames", f"{which} of {screen.frame_count}"))
    if layout.bar:
        facts.append(("Colour bar", str(recipe.scale or "found, but its scale is not given")))
    if layout.fit:
        facts.append(("Opacity", f"{layout.fit.opacity:.0%}"))
        facts.append(("Plain pane", "found" if layout.plain_pane else "none"))
    return tuple(facts)
