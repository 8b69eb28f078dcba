"""What the ROIs read. The pictures, the table and the list share each measurement."""

from weakref import WeakKeyDictionary

from shearscope.session import Session
from swecore.analysis.statistics import Measurement, measure
from swecore.data.roi import Roi
from swecore.maps import Maps, Quantity
from swecore.study.wording import roi_value

_latest: WeakKeyDictionary[Maps, dict[str, Measurement]] = WeakKeyDictionary()


def measurement_of(maps: Maps, roi: Roi) -> Measurement:
    """Measured again only when the ROI has changed, so once for each step of a drag."""
    known = _latest.setdefault(maps, {})
    if roi.id not in known or known[roi.id].roi != roi:
        known[roi.id] = measure(maps, roi)
    return known[roi.id]


def reading(maps: Maps, roi: Roi, quantity: Quantity) -> str:
    return roi_value(maps, measurement_of(maps, roi), quantity)


def name_of(session: Session, quantity: Quantity) -> str:
    """For a list of choices, which leaves the kind of speed to the colour bar."""
    maps = None if quantity is Quantity.SPEED else session.maps
    return session.worded(maps.label(quantity) if maps else quantity.label)
