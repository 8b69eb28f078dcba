"""Each visit's median stiffness, with the span of its middle half."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg

from shearscope import theme
from shearscope.widgets.chart import Chart
from swecore.study.liver import Visit
from swecore.support.units import KPA

_HEIGHT = 150
_LONGEST_TICK = 10


class TrendChart(Chart):
    """In view only when there are several visits."""

    def __init__(self) -> None:
        super().__init__("Trend", "", "kPa")
        self.setFixedHeight(_HEIGHT)
        self.hide()

    def show_visits(self, visits: Sequence[Visit]) -> None:
        readings = [each.reading for each in visits if each.reading.n]
        self.setVisible(len(readings) > 1)
        if len(readings) < 2:
            return
        self.reset(detail="Median and IQR")
        place = np.arange(len(readings))
        kpa = [[value.youngs_modulus_pa / KPA for value in each.counted] for each in readings]
        lower, median, upper = np.transpose([np.quantile(each, [0.25, 0.5, 0.75]) for each in kpa])
        pen = pg.mkPen(theme.ACCENT)
        bars = pg.ErrorBarItem(
            x=place, y=median, top=upper - median, bottom=median - lower, pen=pen
        )
        self.plot.addItem(bars)
        self.plot.plot(place, median, pen=pen, symbol="o", symbolSize=7, symbolBrush=theme.ACCENT)
        names = [str(each.condition.position or each.condition.group or "New") for each in readings]
        if len(names) > 3 or max(map(len, names)) > _LONGEST_TICK:
            names = [str(number + 1) for number in place]
        self.plot.getAxis("bottom").setTicks([list(enumerate(names))])
        self.plot.setRange(xRange=(-0.4, len(names) - 0.6), yRange=(0, 1.15 * upper.max()))
