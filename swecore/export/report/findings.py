"""What the report opens with: the answer that the study's job asks for."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from swecore.export.report import typesetting as page
from swecore.study.guideline import SCOPE
from swecore.study.liver import read_liver, visits_of
from swecore.study.outcomes import Measured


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
    latest = visits_of(readings)[-1]
    for reading in (each for each in readings if each.condition == latest.reading.condition):
        yield page.text(f"{reading.title}: median {reading.median}", page.FIGURE)
        yield page.text(f"{reading.reliability} {reading.moduli}")
        yield page.text(reading.conclusion, page.STRONG if reading.category else page.ALERT)
    if latest.trend and latest.previous:
        since = (
            f"{latest.previous.visit or 'the visit before'}, which read {latest.previous.median}"
        )
        yield page.text(f"{latest.trend}: {latest.change:+.1%} since {since}.", page.STRONG)
    yield page.text(" ".join([*latest.reading.caveats, SCOPE]), page.SMALL)
