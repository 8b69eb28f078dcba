"""Each method's readings against the nominal values of the ROIs."""

from dataclasses import dataclass

import numpy as np

from swecore.analysis.roi_comparison import compare_rois
from swecore.analysis.statistics import Measurement
from swecore.maps import Quantity
from swecore.study.groups import Condition
from swecore.study.model import Study
from swecore.study.outcomes import Measured, distinctly_named
from swecore.study.summary import Series, Spread, summarise

MODULUS = Quantity.YOUNGS_MODULUS

# 1.96 √2: two repeats differ by less than this many of their SDs, 19 times in 20.
_REPEATABILITY_SDS = 2.77


@dataclass(frozen=True)
class Accuracy:
    """Of Young's modulus, in Pa, over the repeats of one ROI by one method. NaN where undefined.

    reference: the ROI that its contrast is against, or None for that ROI itself.
    """

    series: Series
    nominal_pa: float
    reference: "Accuracy | None" = None

    @property
    def bias_pa(self) -> float:
        return self.series[MODULUS].mean - self.nominal_pa

    @property
    def rmse_pa(self) -> float:
        """Over the ROI's valid pixels, with every acquisition weighing alike."""
        squares = [_mean_square_error(each, self.nominal_pa) for each in self.series.counted]
        return float(np.sqrt(Spread.of(squares).mean))

    @property
    def variation(self) -> float:
        """The coefficient of variation of the repeats' means."""
        return self.series[MODULUS].sd / self.series[MODULUS].mean

    @property
    def repeatability_pa(self) -> float:
        return _REPEATABILITY_SDS * self.series[MODULUS].sd

    @property
    def nominal_ratio(self) -> float:
        return self.nominal_pa / self.reference.nominal_pa if self.reference else np.nan

    @property
    def contrast(self) -> tuple[float, float]:
        """The ratio of means and the CNR, each averaged over the acquisitions with both ROIs."""
        others = _by_entry(self.reference.series) if self.reference else {}
        own = _by_entry(self.series)
        pairs = [compare_rois(own[key], others[key]) for key in own if key in others]
        return Spread.of([p.ratio for p in pairs]).mean, Spread.of([p.cnr for p in pairs]).mean


def accuracies(measured: Measured) -> list[Accuracy]:
    """For each summarised series whose ROI has a nominal value.

    The reference is the ROI named Background, or else the one with the lowest nominal value.
    """
    nominals = nominal_values(measured.study)
    if not any(nominals.values()):
        return []
    known = [
        Accuracy(series, nominals[series.condition][series.roi_name])
        for series in summarise(measured)
        if series.roi_name in nominals.get(series.condition, ())
    ]
    references: dict[object, Accuracy] = {}
    for each in sorted(
        known, key=lambda a: (a.series.roi_name.lower() != "background", a.nominal_pa)
    ):
        references.setdefault(_beside(each.series), each)
    return [
        each
        if (reference := references[_beside(each.series)]) is each
        else Accuracy(each.series, each.nominal_pa, reference)
        for each in known
    ]


def nominal_values(study: Study) -> dict[Condition, dict[str, float]]:
    """By condition and ROI name. One value serves its namesakes; NaN if they differ."""
    found: dict[Condition, dict[str, float]] = {}
    for entry in study.entries:
        own = found.setdefault(entry.condition, {})
        for roi in distinctly_named(study.rois_for(entry)):
            if roi.nominal_pa and own.setdefault(roi.name, roi.nominal_pa) != roi.nominal_pa:
                own[roi.name] = np.nan
    return found


def _beside(series: Series) -> object:
    return series.condition, series.method, series.speed_kind


def _by_entry(series: Series) -> dict[str, Measurement]:
    return {entry.id: each for entry, each in zip(series.entries, series.counted, strict=True)}


def _mean_square_error(measurement: Measurement, nominal_pa: float) -> float:
    found, count = measurement[MODULUS], measurement.valid_cells
    variance = found.sd**2 * (count - 1) / count if count > 1 else 0.0
    return (found.mean - nominal_pa) ** 2 + variance
