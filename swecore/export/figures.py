"""Figures for publication: maps beside their B-mode, and two maps with their difference."""

from collections.abc import Sequence
from string import ascii_lowercase

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from swecore.analysis.map_comparison import Comparison
from swecore.data.grid import Bounds, Image
from swecore.data.result import Result
from swecore.data.roi import Roi
from swecore.export.drawing import (
    DIFFERENCE_COLOURS,
    add_colour_bar,
    draw_image,
    draw_rois,
    enclosing,
    frame_axes,
    house_style,
    save_figure,
    shortened,
)
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods import all_methods
from swecore.study.colors import DEFAULT_COLORS, SIGNED, Colors

__all__ = ["comparison_figure", "draw_maps", "maps_figure", "method_title", "save_figure"]

_PANEL_INCHES = 2.1
_PANELS_IN_A_ROW = 4
_TITLE_POINTS = 7.5


def maps_figure(
    results: Sequence[Result],
    rois: Sequence[Roi] = (),
    quantity: Quantity | str = Quantity.SPEED,
    colors: Colors = DEFAULT_COLORS,
) -> Figure:
    """Figure 2 of Ingle and Varghese (2013): the B-mode with its ROIs, then a map for each result.

    The results are of one acquisition. The maps share one scale.
    """
    first = results[0]
    panels = [(method_title(result.method), result.maps) for result in results]
    bounds = _bounds(first.bmode, panels)
    with house_style():
        figure = _figure(len(panels) + bool(first.bmode), bounds)
        draw_maps(figure, first.bmode, panels, rois, Quantity(quantity), colors)
    return figure


def method_title(name: str) -> str:
    method = all_methods().get(name)
    return method.title if method else name.capitalize()


def draw_maps(
    figure: Figure | SubFigure,
    bmode: Image | None,
    panels: Sequence[tuple[str, Maps]],
    rois: Sequence[Roi],
    quantity: Quantity,
    colors: Colors = DEFAULT_COLORS,
) -> None:
    """Fill a figure with titled maps on one scale, after the B-mode if there is one."""
    limits = colors.limits((maps for _, maps in panels), quantity)
    titles = [f"{title}\n{_meaning(maps, quantity)}" for title, maps in panels]
    grid = _panels(figure, ["B-mode\n", *titles] if bmode else titles, _bounds(bmode, panels))
    if bmode:
        draw_image(grid[0], bmode, (0, 1), "gray")
    drawn = []
    for axes, (_, maps) in zip(grid[bool(bmode) :], panels, strict=True):
        drawn.append(
            draw_image(
                axes, maps.image(quantity), limits, _palette(colors, quantity), quantity.unit
            )
        )
        if not maps.valid.any():
            axes.text(0.5, 0.5, "No trusted pixels", transform=axes.transAxes, ha="center")
    for axes in grid:
        draw_rois(axes, rois, named=axes is grid[0])
    labels = {maps.title(quantity) for _, maps in panels}
    label = labels.pop() if len(labels) == 1 else _plain_title(quantity)
    if any(maps.valid.any() for _, maps in panels):
        add_colour_bar(grid[min(len(grid), _PANELS_IN_A_ROW) - 1], drawn, label)


def comparison_figure(
    comparison: Comparison,
    titles: tuple[str, str],
    rois: tuple[Sequence[Roi], Sequence[Roi]] = ((), ()),
    colors: Colors = DEFAULT_COLORS,
) -> Figure:
    """Two maps on one scale, and the second minus the first."""
    quantity, pair = comparison.quantity, (comparison.first, comparison.second)
    bounds, shared = enclosing(pair), colors.ranges.get(quantity, comparison.limits)
    with house_style():
        figure = _figure(3, bounds, bars=2)
        grid = _panels(figure, [*titles, "Difference, (b) − (a)"], bounds)
        drawn = [
            draw_image(axes, image, shared, colors.palette, quantity.unit)
            for axes, image in zip(grid, pair, strict=False)
        ]
        add_colour_bar(grid[1], drawn, _plain_title(quantity))
        limits, difference = comparison.difference_limits, comparison.difference
        drawn = [draw_image(grid[2], difference, limits, DIFFERENCE_COLOURS, quantity.unit)]
        add_colour_bar(grid[2], drawn, _plain_title(quantity))
        for axes, own in zip(grid, (*rois, rois[0]), strict=True):
            draw_rois(axes, own, named=axes is grid[0])
        if comparison.caution:
            figure.supxlabel(comparison.caution, fontsize=7)
    return figure


def _palette(colors: Colors, quantity: Quantity) -> str:
    return DIFFERENCE_COLOURS if quantity in SIGNED else colors.palette


def _meaning(maps: Maps, quantity: Quantity) -> str:
    """Which kind of speed a map shows, or was converted from."""
    kind = maps.speed_kind
    if kind is SpeedKind.UNSTATED or quantity not in (Quantity.SPEED, Quantity.YOUNGS_MODULUS):
        return ""
    return kind.value if quantity is Quantity.SPEED else f"From {kind[0].lower()}{kind[1:]}"


def _plain_title(quantity: Quantity) -> str:
    return f"{quantity.label} ({quantity.unit})" if quantity.unit else quantity.label


def _bounds(bmode: Image | None, panels: Sequence[tuple[str, Maps]]) -> Bounds:
    images = [maps.image(Quantity.SPEED) for _, maps in panels]
    return enclosing([bmode, *images] if bmode else images)


def _layout(count: int) -> tuple[int, int]:
    return -(-count // _PANELS_IN_A_ROW), min(count, _PANELS_IN_A_ROW)


def _figure(count: int, bounds: Bounds, bars: int = 1) -> Figure:
    rows, columns = _layout(count)
    aspect = (bounds.z_max - bounds.z_min) / (bounds.x_max - bounds.x_min)
    height = _PANEL_INCHES * min(max(aspect, 0.7), 2)
    size = columns * _PANEL_INCHES + 0.5 + 0.75 * bars, rows * (height + 0.8)
    return Figure(figsize=size, layout="compressed")


def _panels(figure: Figure | SubFigure, titles: Sequence[str], bounds: Bounds) -> list[Axes]:
    rows, columns = _layout(len(titles))
    grid = []
    for index, title in enumerate(titles):
        axes = figure.add_subplot(rows, columns, index + 1)
        frame_axes(axes, bounds)
        letter = f"({ascii_lowercase[index]}) " if len(titles) > 1 else ""
        lines = (shortened(line, 32) for line in f"{letter}{title}".split("\n", 1))
        axes.set_title("\n".join(lines), loc="left", fontsize=_TITLE_POINTS)
        if index % columns:
            axes.set_ylabel("")
            axes.tick_params(labelleft=False)
        grid.append(axes)
    return grid
