"""ROIs' group speeds and dispersion curves, as one table."""

from collections.abc import Sequence

from swecore.analysis.dispersion_curve import DispersionCurve, dispersion_curve
from swecore.analysis.planes import crossed_span
from swecore.analysis.radon import pooled_radon_speed
from swecore.data.roi import Roi
from swecore.export.table import Column, Row, Table
from swecore.methods.dispersion.method import DispersionParameters
from swecore.methods.dispersion.phase_speed import PhaseSpeedParameters
from swecore.motion.wave import Wave
from swecore.settings import Settings
from swecore.support.errors import InputError
from swecore.support.units import KPA, MM

_ROI, _KIND, _FREQUENCY = Column("ROI"), Column("Kind"), Column("Frequency (Hz)", 0)
_SPEED, _ERROR = Column("Speed (m/s)", 3), Column("Standard error (m/s)", 3)
_ATTENUATION = Column("Attenuation (Np/m)", 0)


def wave_speed_table(waves: Sequence[Wave], rois: Sequence[Roi], settings: Settings) -> Table:
    """Each ROI's group speed, from the velocity of all shots, then the first shot's phase speeds.

    With no ROIs, all that the wave crosses is measured.
    """
    rows: list[Row] = []
    notes, band_hz = [], settings.of(DispersionParameters).band_hz
    for roi in rois or [crossed_span(waves[0])]:
        group, (_, _, left, right) = pooled_radon_speed(waves, roi), roi.shape.bounds
        rows.append(
            {_ROI: roi.name, _KIND: "Group", _FREQUENCY: float("nan"), _SPEED: group.speed_m_s}
        )
        try:
            curve = dispersion_curve(waves[0].motion, waves[0].survey, roi, band_hz)
        except InputError as error:
            remark = f"There is no dispersion curve. {error}"
        else:
            rows += _phase_rows(roi, curve, settings.of(PhaseSpeedParameters).phase_frequency_hz)
            remark = f"{curve.slope_in_words} {_fit_in_words(curve)}".strip()
        span = f"{roi.name}: x from {left / MM:z.1f} to {right / MM:z.1f} mm."
        notes.append(" ".join(filter(None, (span, group.reason, remark))))
    return Table.of("Wave speeds", rows, notes)


def _phase_rows(roi: Roi, curve: DispersionCurve, chosen_hz: float) -> list[Row]:
    columns = {
        _FREQUENCY: curve.frequency_hz,
        _SPEED: curve.phase_speed_m_s,
        _ERROR: curve.speed_error_m_s,
        _ATTENUATION: curve.attenuation_np_m,
    }
    rows: list[Row] = [
        {_ROI: roi.name, _KIND: "Phase", **{name: float(each[n]) for name, each in columns.items()}}
        for n in range(len(curve.frequency_hz))
    ]
    speed, error = curve.phase_speed_at(chosen_hz)
    chosen: Row = {_KIND: "Chosen", _FREQUENCY: chosen_hz, _SPEED: speed, _ERROR: error}
    return [*rows, {_ROI: roi.name, **chosen}] if speed > 0 else rows


def _fit_in_words(curve: DispersionCurve) -> str:
    if not curve.elasticity_pa > 0:
        return "The curve is too uncertain to fit."
    elasticity_kpa, viscosity = curve.elasticity_pa / KPA, curve.viscosity_pa_s
    return f"Kelvin–Voigt fit: μ₁ = {elasticity_kpa:.3g} kPa, μ₂ = {viscosity:z.2f} Pa·s."
