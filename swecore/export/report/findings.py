"""What the report opens with: the answer that the study's job asks for."""

import io
from collections.abc import Iterator

from matplotlib.figure import Figure
from reportlab.lib.units import inch
from reportlab.platypus import Flowable

from swecore.export.drawing import house_style
from swecore.export.liver_plot import trend_plot
from swecore.export.plot import Plot
from swecore.export.plot_figure import draw_plot
from swecore.export.report import typesetting as page
from swecore.study.guideline import SCOPE
from swecore.study.liver import read_liver, visits_of
from swecore.study.outcomes import Measured

_PLOT_HEIGHT, _DOTS_PER_INCH = 1.5 * inch, 200


def findings(measured: Measured) -> Iterator[Flowable]:
    if measured.study.liver_exam:
        yield from _liver(measured)


def _liver(measured: Measured) -> Iterator[Flowable]:
    """The latest visit in full. The table of visits has the earlier ones."""
    readings = read_liver(measured)
    yield from page.heading("Liver stiffness")
    if not readings:
        yield page.text("Nothing was measured. Place an ROI, or type in the scanner's values.")
        return
    *_, latest = visits = visits_of(readings)
    for reading in (each for each in readings if each.condition == latest.reading.condition):
        yield page.text(f"{reading.title}: median {reading.median}", page.FIGURE)
        yield page.text(f"{reading.reliability} {reading.moduli}")
        yield page.text(reading.conclusion, page.STRONG if reading.category else page.ALERT)
    if latest.change_in_words:
        yield page.text(latest.change_in_words, page.STRONG)
    yield page.text(" ".join([*latest.caveats, SCOPE]), page.SMALL)
    if trend := trend_plot(visits):
        yield page.picture(_drawn(trend))


def _drawn(plot: Plot) -> page.Illustration:
    with house_style():
        figure = Figure(figsize=(page.TEXT_WIDTH / inch, _PLOT_HEIGHT / inch), layout="constrained")
        draw_plot(axes := figure.add_subplot(), plot)
        axes.set_title(plot.detail, loc="left")
        figure.savefig(png := io.BytesIO(), format="png", dpi=_DOTS_PER_INCH)
    return page.Illustration(png.getvalue(), page.TEXT_WIDTH, _PLOT_HEIGHT)
