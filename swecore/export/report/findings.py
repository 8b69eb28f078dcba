"""What the report opens with: the answer that the study's job asks for."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from swecore.export.report import typesetting as page
from swecore.study.liver import read_liver
from swecore.study.outcomes import Measured


def findings(measured: Measured) -> Iterator[Flowable]:
    for reading in read_liver(measured):
        yield from page.heading("Liver stiffness")
        yield page.text(f"{reading.roi_name}: median {reading.median}", page.FIGURE)
        yield page.text(reading.reliability)
        yield page.text(reading.conclusion, page.STRONG)
