"""The wave as an animated GIF, over the B-mode."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import PIL.Image
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from swecore.analysis.inspection import movie_of
from swecore.data.grid import Image
from swecore.data.motion import GOOD_QUALITY, Motion
from swecore.export.drawing import (
    DIFFERENCE_COLOURS,
    add_colour_bar,
    draw_image,
    frame_axes,
    house_style,
)
from swecore.export.formats import MOVIE
from swecore.support.files import replacing
from swecore.support.progress import SILENT, Progress
from swecore.support.units import MM, MS

_MAX_FRAMES = 150
_MIN_FRAMES_A_SHOT = 24
_FRAME_MS = 50
# Fewer frames to a cycle would make a vibration seem to stand still or run backwards.
_MIN_FRAMES_A_CYCLE = 8


def save_movie(
    path: str | Path,
    shots: Mapping[str, Motion],
    bmode: Image | None = None,
    progress: Progress = SILENT,
    remark: str = "",
) -> None:
    """Particle velocity on one scale throughout, with mm axes, a colour bar and the time.

    shots: by name, all on one grid. They play one after another.
    remark: written under every frame.
    """
    path = MOVIE.require(path)
    parts, limits, captions = [], [], []
    for name, motion in shots.items():
        shown = _frames_to_show(motion, max(_MAX_FRAMES // len(shots), _MIN_FRAMES_A_SHOT))
        movie = movie_of(motion, "velocity")
        tracked = motion.quality[..., None] >= min(GOOD_QUALITY, motion.quality.max())
        parts.append(np.where(tracked, movie.values[..., shown] / MM, np.nan))
        limits.append(movie.limit / MM)
        heading = f"{name}: " if len(shots) > 1 else ""
        captions += [f"{heading}{t_s / MS:.2f} ms" for t_s in motion.t_s[shown]]
    velocity, reach = np.concatenate(parts, axis=-1), float(np.median(limits))
    with house_style():
        canvas = FigureCanvasAgg(Figure(figsize=(4.8, 4), dpi=100, layout="compressed"))
        axes = canvas.figure.add_subplot()
        canvas.figure.supxlabel(remark, fontsize=7)
        if bmode:
            draw_image(axes, bmode, (0, 1), "gray")
        # The colour bar's ends follow the first picture, so that is each cell's largest swing.
        largest = np.nan_to_num(np.abs(velocity)).argmax(axis=-1, keepdims=True)
        first = Image(motion.grid, np.take_along_axis(velocity, largest, -1)[..., 0])
        wave = draw_image(axes, first, (-reach, reach), DIFFERENCE_COLOURS)
        frame_axes(axes, motion.grid.bounds)
        add_colour_bar(axes, [wave], "Particle velocity (mm/s)")
        clock = axes.set_title("0 ms", parse_math=False)
        # Animated artists are left out of the background, which is then drawn only once.
        wave.set_animated(True)
        canvas.draw()
        canvas.figure.set_layout_engine("none")
        clock.set_text("")
        canvas.draw()
        background = canvas.copy_from_bbox(canvas.figure.bbox)
        pictures: list[PIL.Image.Image] = []
        for index, caption in enumerate(captions):
            progress.report(index / velocity.shape[-1])
            wave.set_array(velocity[..., index])
            if bmode:  # Tissue at rest is see-through.
                wave.set_alpha(
                    np.nan_to_num(3 * np.abs(velocity[..., index]) / reach - 0.2).clip(0, 1)
                )
            clock.set_text(caption)
            canvas.restore_region(background)
            axes.draw_artist(wave)
            axes.draw_artist(clock)
            picture = PIL.Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            pictures.append(_paletted(picture, pictures[0] if pictures else None))
    with replacing(path) as temporary:
        pictures[0].save(
            temporary,
            save_all=True,
            append_images=pictures[1:],
            duration=_FRAME_MS,
            loop=0,
        )


def _paletted(picture: PIL.Image.Image, like: PIL.Image.Image | None) -> PIL.Image.Image:
    """One palette throughout, or colours would flicker. The colour bar puts them all in it."""
    method = PIL.Image.Quantize.MAXCOVERAGE
    return picture.quantize(method=method, palette=like, dither=PIL.Image.Dither.NONE)


def _frames_to_show(motion: Motion, most: int) -> slice:
    """All of a pulse, thinned if need be; the last cycles of a vibration."""
    count = len(motion.t_s)
    stride = -(-count // most)
    if frequency_hz := motion.setup.vibration_frequency_hz:
        frames_a_cycle = 1 / (frequency_hz * motion.frame_interval_s)
        stride = min(stride, max(int(frames_a_cycle / _MIN_FRAMES_A_CYCLE), 1))
    return slice(max(count - stride * most, 0), None, stride)
