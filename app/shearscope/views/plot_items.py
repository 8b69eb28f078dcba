"""A `Plot`'s curves and raster as pyqtgraph's items."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor

from shearscope import theme
from shearscope.views.raster import WAVE_COLORS, shades
from shearscope.widgets.labels import Label
from swecore.export.plot import Curve, Raster, Shade, Style

# In the order of the page's: blue, orange, green, pink.
_PALETTE = theme.ACCENT, *(theme.SERIES[index] for index in (3, 4, 2, 0, 5, 6))
_WIDTHS = {Style.THIN: 1, Style.JOINED_DOTS: 1}
# Dots shrink when there are more than this.
_MANY_DOTS = 60
# A curve narrower than this share of the plot has no room for its caption.
_CAPTIONED_SHARE = 0.06
_CAPTION_WIDTH_SHARE = 0.35


def color_of(shade: Shade) -> str:
    return _PALETTE[shade % len(_PALETTE)] if isinstance(shade, int) else shade or theme.MUTED


def colormap_of(raster: Raster) -> str:
    return WAVE_COLORS if raster.is_signed else "viridis"


def raster_item(raster: Raster) -> pg.ImageItem:
    item = pg.ImageItem(raster.values, levels=raster.limits, lut=shades(colormap_of(raster)))
    left, right, bottom, top = raster.extent
    item.setRect(QRectF(left, bottom, right - left, top - bottom))
    return item


def curve_item(curve: Curve) -> pg.PlotDataItem:
    (x, y), color = curve.points, QColor(color_of(curve.shade))
    if curve.style is Style.BARS:
        fill = QColor(color)
        fill.setAlpha(90)
        style: dict[str, Any] = {"stepMode": "center", "fillLevel": 0, "fillBrush": fill}
        return pg.PlotDataItem(curve.bin_edges, y, pen=color, name=curve.name, **style)
    if curve.style is Style.THIN:
        color.setAlpha(110)
    pen = pg.mkPen(color, width=_WIDTHS.get(curve.style, 2))
    if curve.style is Style.DASHED:
        pen.setStyle(Qt.PenStyle.DashLine)
    style = {"pen": None if curve.style is Style.DOTS else pen}
    if curve.style in (Style.DOTS, Style.JOINED_DOTS):
        size = 4 if len(x) > _MANY_DOTS else 6
        style |= {"symbol": "o", "symbolSize": size, "symbolPen": None, "symbolBrush": color}
    return pg.PlotDataItem(x, y, connect="finite", antialias=True, name=curve.name, **style)


def error_bars(curve: Curve) -> pg.ErrorBarItem:
    (x, y), error = curve.points, np.asarray(curve.error, float)
    known = np.isfinite(y + error)
    return pg.ErrorBarItem(
        x=x[known], y=y[known], height=2 * error[known], pen=color_of(curve.shade)
    )


def captions(curves: tuple[Curve, ...], x_limits: list[float]) -> Iterator[Label]:
    """They keep to the empty side of a sloping line, above and below it by turns."""
    width = np.ptp(x_limits)
    for index, curve in enumerate(each for each in curves if each.caption):
        x, y = curve.points
        if np.ptp(x) >= _CAPTIONED_SHARE * width:
            # Below is also outwards, where the plot's edge may leave no room.
            has_room = np.abs(x_limits - x.mean()).min() > _CAPTION_WIDTH_SHARE * width
            side = index % 2 if has_room else 0
            anchor = (1 - side if x[-1] > x[0] else side, 1 - side)
            label = Label(curve.caption, color_of(curve.shade), anchor=anchor)
            label.setPos(x.mean(), y.mean())
            yield label
