"""A table as a clinician is shown it. Files keep the headings that scripts look for."""

import re
from dataclasses import replace

from swecore.export.table import Column, Table
from swecore.study.exam import Job
from swecore.study.outcomes import Measured
from swecore.study.wording import STIFFNESS_DECIMALS

_NAMES = {
    "E": "Young's modulus",
    "μ₁": "Shear elasticity",
    "μ₂": "Shear viscosity",
    "O₁": "Elasticity contrast",
    "O₂": "Viscosity contrast",
}
_SYMBOL = re.compile(rf"^({'|'.join(_NAMES)})(?=[ ,])")


def as_shown(table: Table, measured: Measured) -> Table:
    """Except in research: words for symbols, and no column for a method that all rows share."""
    if measured.study.job is Job.RESEARCH:
        return table
    is_scanners = all(o.speed_kind.is_scanners for o in measured.outcomes if o.counts)
    names = _NAMES | ({"E": "Stiffness"} if is_scanners else {})
    columns = []
    for column in table.columns:
        is_idle = column.name == "Method" and len(set(table["Method"])) == 1
        name = _SYMBOL.sub(lambda symbol: names[symbol[1]], column.name)
        name = name.replace("95% margin", "± 95%")  # To a clinician a margin is an ablation's.
        is_stiffness = name.startswith("Stiffness") and name.endswith("(kPa)")
        decimals = STIFFNESS_DECIMALS if is_stiffness else column.decimals
        columns.append(Column(name, decimals, column.is_detail or is_idle))
    return replace(table, columns=tuple(columns))
