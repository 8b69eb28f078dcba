"""Draw a `Plot` for the page."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.text import Annotation
from matplotlib.transforms import Transform

from swecore.export.drawing import (
    DIFFERENCE_COLOURS,
    MAP_COLOURS,
    PaperFigure,
    house_style,
    wrapped,
)
from swecore.export.plot import Curve, Plot, Shade, Style

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_PALETTE = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"
_GREY = "#666666"
# Colours chosen for a dark screen are dimmed to this mean, to show on white.
_LIGHTEST = 0.5
_WIDTH_INCHES, _HEIGHT_INCHES, _LINE_INCHES = 4.6, 3.1, 0.14
_LETTERS_IN_A_LINE = 76
# Of the way across a plot. Beyond it a caption has more room on its other side.
_ROOMY_SHARE = 0.7
# Of a plot's height, the most that a caption takes.
_LINE_SHARE = 0.1
_MOST_LEVEL_LETTERS = 54

_STYLES: dict[Style, dict[str, Any]] = {
    Style.LINE: {"linewidth": 1.3},
    Style.THIN: {"linewidth": 0.5, "alpha": 0.6},
    Style.DASHED: {"linewidth": 1, "linestyle": "--"},
    Style.DOTS: {"linestyle": "", "marker": "o", "markersize": 3},
    Style.JOINED_DOTS: {"linewidth": 1, "marker": "o", "markersize": 3},
}


def plot_figure(plot: Plot) -> PaperFigure:
    """The legend and the notes go under the axes, where they hide nothing."""
    names = [wrapped(curve.name, _LETTERS_IN_A_LINE - 8) for curve in plot.legend]
    columns = int(np.clip(_LETTERS_IN_A_LINE // (max(map(len, names), default=0) + 9), 1, 4))
    foot = wrapped(" ".join(plot.notes), _LETTERS_IN_A_LINE)
    lines = -(-len(names) // columns) + len(foot.splitlines())
    with house_style():
        size = _WIDTH_INCHES, _HEIGHT_INCHES + lines * _LINE_INCHES
        figure = PaperFigure(figsize=size, layout="constrained")
        axes = figure.add_subplot()
        drawn = draw_plot(axes, plot)
        title = ": ".join(filter(None, (plot.title, plot.detail)))
        axes.set_title(wrapped(title, 60), loc="left")
        if names or foot:
            handles = [drawn[curve] for curve in plot.legend]
            style: dict[str, Any] = {"fontsize": 7, "title_fontsize": 6.5, "frameon": False}
            figure.legend(
                handles,
                names,
                loc="outside lower center",
                ncols=columns,
                title=foot or None,
                **style,
            )
    return figure


def draw_plot(axes: Axes, plot: Plot) -> dict[Curve, Artist]:
    """Everything but the title, the legend and the notes. Call it inside `house_style`."""
    if raster := plot.raster:
        palette = DIFFERENCE_COLOURS if raster.is_signed else MAP_COLOURS
        image = axes.imshow(
            raster.values, palette, extent=raster.extent, origin="lower", aspect="auto"
        )
        image.set_clim(*raster.limits)
        axes.figure.colorbar(image, ax=axes, label=raster.label).ax.tick_params(labelsize=7)
    over_dark = bool(raster and not raster.is_signed)
    drawn = {curve: _draw_curve(axes, curve, over_dark) for curve in plot.curves}
    for rule in plot.rules:
        color = _color(rule.shade, over_dark)
        draw = axes.axvline if rule.upright else axes.axhline
        draw(rule.position, color=color, linewidth=0.7, linestyle="--" if rule.caption else "-")
        place = (rule.position, 0.02) if rule.upright else (0.01, rule.position)
        frame = axes.get_xaxis_transform() if rule.upright else axes.get_yaxis_transform()
        _caption(axes, rule.caption, place, color, xycoords=frame)
    if plot.x_names:
        is_crowded = len(plot.x_names) * max(map(len, plot.x_names.values())) > _MOST_LEVEL_LETTERS
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if is_crowded else {}
        axes.set_xticks(list(plot.x_names), list(plot.x_names.values()), **slant)
    axes.set(xlabel=wrapped(plot.x_label, 64), ylabel=wrapped(plot.y_label, 40))
    axes.set(xlim=plot.x_limits or axes.get_xlim(), ylim=plot.y_limits or axes.get_ylim())
    _turn_captions_inwards(axes)
    axes.set_aspect("equal" if plot.is_to_scale else "auto")
    axes.spines[["top", "right"]].set_visible(bool(raster))
    axes.tick_params(length=2.5, width=0.6, labelsize=7)
    return drawn


def _draw_curve(axes: Axes, curve: Curve, over_dark: bool) -> Artist:
    (x, y), color = curve.points, _color(curve.shade, over_dark)
    if curve.style is Style.BARS:
        return axes.stairs(y, curve.bin_edges, fill=True, color=color, alpha=0.5)
    if curve.error is not None:
        axes.errorbar(x, y, curve.error, fmt="none", color=color, elinewidth=0.7, capsize=1.5)
    if curve.caption:
        _caption(
            axes,
            curve.caption,
            (x.mean(), y.mean()),
            color,
            va="top" if (x[-1] > x[0]) == (y[-1] > y[0]) else "bottom",
        )
    return axes.plot(x, y, color=color, **_STYLES[curve.style])[0]


def _caption(axes: Axes, text: str, place: tuple[float, float], color: str, **more: Any) -> None:
    if text:
        style: dict[str, Any] = {"textcoords": "offset points", "color": color, "fontsize": 6.5}
        axes.annotate(text, place, (2, 2), **style, **more).set_in_layout(False)


def _turn_captions_inwards(axes: Axes) -> None:
    """Call it once the limits are set. Those near an edge would cross it."""
    for caption in (each for each in axes.texts if isinstance(each, Annotation)):
        frame = caption.xycoords if isinstance(caption.xycoords, Transform) else axes.transData
        across, up = (frame - axes.transAxes).transform(caption.xy)
        is_right, hangs = across > _ROOMY_SHARE, caption.get_verticalalignment() == "top"
        # A sloping line's two empty sides lie diagonally opposite.
        hangs = up > 1 - _LINE_SHARE or (up > _LINE_SHARE and hangs != is_right)
        caption.set(ha="right" if is_right else "left", va="top" if hangs else "bottom")
        caption.set_position((-2 if is_right else 2, -2 if hangs else 2))


def _color(shade: Shade, over_dark: bool) -> str:
    if isinstance(shade, str):
        rgb = np.array(to_rgb(shade))
        return to_hex(tuple(rgb * _LIGHTEST / max(rgb.mean(), _LIGHTEST)))
    if shade is None:
        return "#dddddd" if over_dark else _GREY
    return _PALETTE[shade % len(_PALETTE)]
