"""What the ROIs read. The pictures, the table and the list share each measurement."""

from weakref import WeakKeyDictionary

from shearscope.widgets.controls import significant
from swecore.analysis.statistics import Measurement, measure
from swecore.data.roi import Roi
from swecore.maps import Maps, Quantity
from swecore.study.outcomes import MIN_VALID_SHARE
from swecore.support.units import si_per

_latest: WeakKeyDictionary[Maps, dict[str, Measurement]] = WeakKeyDictionary()


def measurement_of(maps: Maps, roi: Roi) -> Measurement:
    """Measured again only when the ROI has changed, so once for each step of a drag."""
    known = _latest.setdefault(maps, {})
    if roi.id not in known or known[roi.id].roi != roi:
        known[roi.id] = measure(maps, roi)
    return known[roi.id]


def reading(maps: Maps, roi: Roi, quantity: Quantity) -> str:
    """The mean with its unit, unless too little of the ROI has values for it to count."""
    measurement = measurement_of(maps, roi)
    if measurement.valid_share < MIN_VALID_SHARE or quantity not in measurement.statistics:
        return "no value"
    mean = measurement[quantity].mean / si_per(quantity.unit)
    return f"{significant(mean)} {quantity.unit}".strip()
