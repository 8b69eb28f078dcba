"""What the methods that follow a pulse along the rows of a picture share."""

from collections.abc import Callable

from swecore.data.findings import Finding, Problem
from swecore.data.motion import Motion
from swecore.maps import Maps
from swecore.methods.base import P
from swecore.motion.pulse import comb_objection
from swecore.motion.survey import Survey
from swecore.motion.upright import Upright
from swecore.support.progress import SILENT, Progress

Estimate = Callable[[Motion, Survey, P, Progress], Maps]


def away_from_the_source(estimate: Estimate[P]) -> Estimate[P]:
    """The same estimate, on rows that are turned square to a tilted source, and none on a comb."""

    def on_rows(motion: Motion, survey: Survey, parameters: P, progress: Progress = SILENT) -> Maps:
        if reason := comb_objection(survey):
            return Maps.empty(motion.grid, Finding(Problem.MODEL_MISMATCH, reason))
        upright = Upright.of(motion, survey)
        return upright.turned_back(estimate(upright.motion, upright.survey, parameters, progress))

    return on_rows
