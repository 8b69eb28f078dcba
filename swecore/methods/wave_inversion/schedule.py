"""What each step of the descent does.

The penalty starts heavy, round and convex, which keeps the descent among simple tissues: one
frequency alone cannot tell apart tissues that differ along the wave's own paths. The numbers of
steps are the fewest at which the tuning cases' errors had stopped falling.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Step:
    """flat_per_mm, tall_step: see `penalty.total_variation`.
    continuation: the power of the factor by which the first penalty is too heavy.
    momentum: the share of the last step that is repeated, since edges sharpen a little at each.
    linearises: whether the misfit is worked out anew, or its last quadratic model serves again.
    reweighs: first trust the data less wherever the residuals were too large.
    finds_lesions: first look for lesions among what the penalty acts on.
    fits_balls: first work out anew what the lesions' thickness does.
    settling: the steps that follow if a new lesion was found, which the rest are too few to fit.
    """

    flat_per_mm: float
    tall_step: float = 0.4
    continuation: float = 0.0
    momentum: float = 0.0
    linearises: bool = True
    reweighs: bool = False
    finds_lesions: bool = False
    fits_balls: bool = False
    settling: tuple["Step", ...] = ()


COARSE = (
    *(Step(0.1 / 2**n, np.inf, continuation=max(0, 1 - n / 4)) for n in range(6)),
    Step(0.004, finds_lesions=True),
    Step(0.004, fits_balls=True),
    Step(0.004),
)
_SETTLING = (Step(0.004), Step(0.004, fits_balls=True)) * 2
FINE = (
    Step(0.02, fits_balls=True),
    Step(0.008, reweighs=True),
    Step(0.004, momentum=0.5, finds_lesions=True, fits_balls=True, settling=_SETTLING),
    Step(0.002, momentum=0.5, reweighs=True),
    Step(0.002, momentum=0.5, linearises=False),
)
