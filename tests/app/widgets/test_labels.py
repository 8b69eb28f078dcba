"""No text crosses a plot's edge, or runs into its neighbour."""

from itertools import pairwise

import pyqtgraph as pg
import pytest
from PySide6.QtGui import QImage, QPainter

from shearscope.widgets.labels import Label, LineLabel, axes


@pytest.fixture
def plot(qtbot):
    qtbot.addWidget(plot := pg.PlotWidget(axisItems=axes()))
    plot.resize(230, 160)
    plot.setRange(xRange=(-19, 19), yRange=(0, 1), padding=0)
    plot.show()
    return plot


def is_whole(label, plot):
    plot.grab()
    return plot.getViewBox().sceneBoundingRect().contains(label.textItem.sceneBoundingRect())


@pytest.mark.parametrize("place", [(-19, 0), (18.5, 1), (0, 0.5)])
def test_a_label_stays_whole_until_its_place_leaves_the_view(plot, place):
    plot.addItem(label := Label("26 ms", anchor=(0.5, 0.5)), ignoreBounds=True)
    label.setPos(*place)
    assert is_whole(label, plot)
    plot.setXRange(30, 40)
    plot.grab()
    assert label.opacity() == 0
    plot.setXRange(-19, 19, padding=0)
    assert is_whole(label, plot)
    assert label.opacity() == 1


def test_a_label_goes_rather_than_cover_another(plot):
    labels = [Label("26 ms"), Label("18 ms")]
    for x, label in enumerate(labels):
        plot.addItem(label, ignoreBounds=True)
        label.setPos(x, 0.5)
    plot.grab()
    assert [each.opacity() for each in labels] == [1, 0]
    plot.setXRange(-0.5, 2)
    plot.grab()
    assert [each.opacity() for each in labels] == [1, 1]


def test_the_label_of_a_line_stays_whole(plot):
    plot.addItem(line := pg.InfiniteLine(18))
    assert is_whole(LineLabel(line, "arrival", position=0.99), plot)


def test_an_axis_keeps_its_numbers_apart_and_its_title_inside(plot):
    axis = plot.getAxis("bottom")
    axis.setTickSpacing(levels=[(5, 0)])
    plot.setLabel("left", "A title that is much longer than the plot is high")
    plot.grab()
    with QPainter(image := QImage(9, 9, QImage.Format.Format_RGB32)) as painter:
        texts = axis.generateDrawSpecs(painter)[2]
    del image
    assert [text for *_, text in texts] == ["-10", "0", "10"]
    assert all(a[0].right() < b[0].left() for a, b in pairwise(texts))
    title = plot.getAxis("left").label.sceneBoundingRect()
    assert -0.5 <= title.top() < title.bottom() <= plot.height() + 0.5
