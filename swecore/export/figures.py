"""Figures for publication: maps beside their B-mode, and two maps with their difference."""

from collections.abc import Sequence
from string import ascii_lowercase

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from swecore.analysis.map_comparison import Comparison, extents_of
from swecore.data.grid import Bounds
from swecore.data.result import Result
from swecore.data.roi import Roi
from swecore.export.drawing import (
    DIFFERENCE_COLOURS,
    Drawn,
    add_colour_bar,
    draw_image,
    draw_rois,
    enclosing,
    frame_axes,
    house_style,
    save_figure,
    separate_labels,
    wrapped,
)
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.methods import all_methods
from swecore.study.colors import DEFAULT_COLORS, SIGNED, Colors
from swecore.study.exam import Job
from swecore.study.model import Entry
from swecore.study.outcomes import Measured
from swecore.study.wording import RESEARCH_USE, without_symbols

__all__ = [
    "comparison_figure",
    "draw_map",
    "maps_figure",
    "method_title",
    "save_figure",
    "statement",
    "study_figure",
]

_PANEL_INCHES = 2.1
_PANELS_IN_A_ROW = 4
_TITLE_POINTS = 7.5


def maps_figure(
    results: Sequence[Result],
    rois: Sequence[Roi] = (),
    quantity: Quantity | str = Quantity.SPEED,
    colors: Colors = DEFAULT_COLORS,
    *,
    for_patient: bool = False,
) -> Figure:
    """Figure 2 of Ingle and Varghese (2013): the B-mode with its ROIs, then a map for each result.

    The results are of one acquisition. The maps share one scale. For a patient, each ROI carries
    its value, and the figure says that it is for research use.
    """
    quantity, bmode, every_map = Quantity(quantity), results[0].bmode, [r.maps for r in results]
    colors = colors.fitted(map(extents_of, every_map))
    words = without_symbols if for_patient else str
    titles = [words(f"{method_title(r.method)}\n{_meaning(r.maps, quantity)}") for r in results]
    images = [maps.image(Quantity.SPEED) for maps in every_map]
    bounds = enclosing([bmode, *images] if bmode else images)
    with house_style():
        figure = _figure(len(results) + bool(bmode), bounds)
        titles = ["B-mode\n", *titles] if bmode else titles
        grid = _panels(figure, titles, bounds, every_map[0].length_unit)
        if bmode:
            draw_image(grid[0], bmode, colors.bmode_limits, "gray")
            draw_rois(grid[0], rois)
        drawn = []
        for axes, maps in zip(grid[bool(bmode) :], every_map, strict=True):
            drawn.append(draw_map(axes, maps, quantity, colors))
            values = (maps, quantity) if for_patient else None
            draw_rois(axes, rois, named=axes is grid[0], values=values)
        labels = {maps.title(quantity) for maps in every_map}
        label = labels.pop() if len(labels) == 1 else _plain_title(quantity)
        if any(maps.valid.any() for maps in every_map):
            add_colour_bar(grid[min(len(grid), _PANELS_IN_A_ROW) - 1], drawn, words(label))
        if foot := statement(results, for_patient=for_patient):
            figure.supxlabel(foot, fontsize=7)
        separate_labels(figure)
    return figure


def study_figure(
    measured: Measured,
    entry: Entry,
    results: Sequence[Result],
    quantity: Quantity | str | None = None,
) -> Figure:
    """One acquisition on the study's scale: by default its speed, or for a patient its modulus."""
    study = measured.study
    for_patient = study.job is not Job.RESEARCH
    quantity = quantity or (Quantity.YOUNGS_MODULUS if for_patient else Quantity.SPEED)
    rois = study.rois_for(entry)
    return maps_figure(results, rois, quantity, measured.colors, for_patient=for_patient)


def statement(results: Sequence[Result], *, for_patient: bool) -> str:
    """What a picture of these results must say of itself."""
    is_simulated = any(result.is_simulated for result in results)
    parts = [f"{RESEARCH_USE}; not a medical device."] * for_patient
    return " ".join(parts + ["Simulated data."] * is_simulated)


def method_title(name: str) -> str:
    method = all_methods().get(name)
    return method.title if method else name.capitalize()


def draw_map(axes: Axes, maps: Maps, quantity: Quantity, colors: Colors) -> Drawn:
    """`colors` are fitted ones, which have every range."""
    if not maps.valid.any():
        axes.text(0.5, 0.5, "No trusted pixels", transform=axes.transAxes, ha="center")
    palette = DIFFERENCE_COLOURS if quantity in SIGNED else colors.palette
    return draw_image(axes, maps.image(quantity), colors.ranges[quantity], palette, quantity.unit)


def comparison_figure(
    comparison: Comparison,
    titles: tuple[str, str],
    rois: tuple[Sequence[Roi], Sequence[Roi]] = ((), ()),
    colors: Colors = DEFAULT_COLORS,
    remarks: str = "",
) -> Figure:
    """Two maps on one scale, and the second minus the first. `remarks` go under them."""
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
        if foot := "\n".join(filter(None, (comparison.caution, remarks))):
            figure.supxlabel(foot, fontsize=7)
    return figure


def _meaning(maps: Maps, quantity: Quantity) -> str:
    """Which kind of speed a map shows, or was converted from."""
    kind = maps.speed_kind
    if kind is SpeedKind.UNSTATED or quantity not in (Quantity.SPEED, Quantity.YOUNGS_MODULUS):
        return ""
    return kind.value if quantity is Quantity.SPEED else f"From {kind[0].lower()}{kind[1:]}"


def _plain_title(quantity: Quantity) -> str:
    return f"{quantity.label} ({quantity.unit})" if quantity.unit else quantity.label


def _layout(count: int) -> tuple[int, int]:
    return -(-count // _PANELS_IN_A_ROW), min(count, _PANELS_IN_A_ROW)


def _figure(count: int, bounds: Bounds, bars: int = 1) -> Figure:
    rows, columns = _layout(count)
    aspect = (bounds.z_max - bounds.z_min) / (bounds.x_max - bounds.x_min)
    height = _PANEL_INCHES * min(max(aspect, 0.7), 2)
    size = columns * _PANEL_INCHES + 0.5 + 0.75 * bars, rows * (height + 0.8)
    return Figure(figsize=size, layout="compressed")


def _panels(
    figure: Figure | SubFigure, titles: Sequence[str], bounds: Bounds, unit: str = "mm"
) -> list[Axes]:
    rows, columns = _layout(len(titles))
    grid = []
    for index, title in enumerate(titles):
        axes = figure.add_subplot(rows, columns, index + 1)
        frame_axes(axes, bounds, unit=unit)
        letter = f"({ascii_lowercase[index]}) " if len(titles) > 1 else ""
        lines = (wrapped(line, 32) for line in f"{letter}{title}".split("\n", 1))
        axes.set_title("\n".join(lines), loc="left", fontsize=_TITLE_POINTS)
        if index % columns:
            axes.set_ylabel("")
            axes.tick_params(labelleft=False)
        grid.append(axes)
    return grid
