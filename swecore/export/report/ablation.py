"""What an ablation's report opens with: the margin."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from swecore.export.report import typesetting as page
from swecore.study import ablation
from swecore.study.exam import Job
from swecore.study.outcomes import Measured


def ablation_findings(measured: Measured) -> Iterator[Flowable]:
    """The least of the margins in full. The table of margins has any others."""
    study, margins = measured.study, ablation.read_margins(measured)
    if margins:
        least = margins[0]
        where = f"It is the least of {len(margins)}, on {least.zone.entry.name}." * (
            len(margins) > 1
        )
        yield from page.heading("Ablation margin")
        yield page.text(least.headline, page.FIGURE)
        yield page.text(f"{least.verdict}.", page.STRONG if least.is_met else page.ALERT)
        yield page.text(" ".join([where, *least.details, str(ablation.alignment_of(study))]))
        yield page.text(ablation.IN_ONE_PLANE, page.SMALL)
    elif study.job is Job.ABLATION and any(
        entry.group == study.ablation.after for entry in study.entries
    ):
        yield from page.heading("Ablation margin")
        yield page.text(" ".join(["Not measured.", *ablation.why_no_margin(measured)]), page.ALERT)
