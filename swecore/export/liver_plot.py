"""A liver's stiffness from visit to visit."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from swecore.export.plot import Curve, Plot, Style, from_zero
from swecore.study.liver import Visit
from swecore.support.units import KPA

# Beside the first and the last visit, as a share of the span between them.
_MARGIN = 0.2


def trend_plot(visits: Sequence[Visit]) -> Plot | None:
    """Against time if every visit has a date of its own. None for fewer than two visits."""
    readings = [each.reading for each in visits if each.reading.n]
    if len(readings) < 2:
        return None
    positions = [each.condition.position for each in readings]
    days = {each.toordinal() for each in positions if isinstance(each, date)}
    is_dated = len(days) == len(readings)
    x = np.array(sorted(days) if is_dated else range(len(readings)), float)
    x -= x[0]
    names = map(str, positions) if is_dated else (each.visit or "Latest" for each in readings)
    kpa = [[value.youngs_modulus_pa / KPA for value in each.counted] for each in readings]
    every_x, every_kpa = x.repeat([len(each) for each in kpa]), np.concatenate(kpa)
    return Plot(
        "Trend",
        "",
        "Stiffness (kPa)",
        (
            Curve("Measurements", every_x, every_kpa, Style.DOTS, None, in_legend=False),
            Curve("Median", x, [each.modulus.median / KPA for each in readings], Style.JOINED_DOTS),
        ),
        detail="Each visit's median",
        x_limits=(-_MARGIN * x[-1], (1 + _MARGIN) * x[-1]),
        y_limits=from_zero(every_kpa, headroom=1.2),
        x_names=dict(zip(x.tolist(), names, strict=True)),
    )
