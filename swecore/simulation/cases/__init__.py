"""The validation cases. Defaults are chosen on `TUNING` alone, and reported on `HELD_OUT`."""

from swecore.simulation.cases.case import Case
from swecore.simulation.cases.held_out import HELD_OUT
from swecore.simulation.cases.ideal import IDEAL
from swecore.simulation.cases.tuning import TUNING

CASE_SETS = {"held-out": HELD_OUT, "tuning": TUNING, "ideal": IDEAL}
CASES = HELD_OUT | TUNING | IDEAL

__all__ = ["CASES", "CASE_SETS", "Case"]
