"""Which groups and ROIs of a study stand for an ablation's before and after."""

from typing import Annotated

from pydantic import Field

from swecore.support.parameters import Model

BEFORE, AFTER = "Before", "After"
TUMOUR, ZONE = "Tumour", "Ablated zone"
MARGIN_LIMITS_M = 1e-3, 0.03


class AblationPlan(Model):
    """before, after: groups. margin_m: the one aimed at, which is commonly 5 mm or more.

    tumour, zone: names of ROIs. Where no ROI has the name, the first outline stands in.
    """

    before: str = BEFORE
    after: str = AFTER
    tumour: str = TUMOUR
    zone: str = ZONE
    margin_m: Annotated[float, Field(ge=MARGIN_LIMITS_M[0], le=MARGIN_LIMITS_M[1])] = 5e-3
