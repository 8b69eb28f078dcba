"""An ROI's group speed and dispersion curve, as one table."""

from collections.abc import Sequence

from swecore.analysis.dispersion_curve import dispersion_curve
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

_KIND, _FREQUENCY = Column("Kind"), Column("Frequency (Hz)", 0)
_SPEED, _ERROR = Column("Speed (m/s)", 3), Column("Standard error (m/s)", 3)
_ATTENUATION = Column("Attenuation (Np/m)", 0)


def wave_speed_table(
    waves: Sequence[Wave], roi: Roi | None = None, settings: Settings | None = None
) -> Table:
    """The group speed, from velocity, of all shots; then the first shot's phase speeds."""
    roi, settings = roi or crossed_span(waves[0]), settings or Settings()
    group, (_, _, left, right) = pooled_radon_speed(waves, roi), roi.shape.bounds
    rows: list[Row] = [{_KIND: "Group", _FREQUENCY: float("nan"), _SPEED: group.speed_m_s}]
    notes = [f"{roi.name}, from x = {left / MM:z.1f} to {right / MM:z.1f} mm.", group.reason]
    band_hz = settings.of(DispersionParameters).band_hz
    try:
        curve = dispersion_curve(waves[0].motion, waves[0].survey, roi, band_hz)
    except InputError as error:
        notes.append(f"There is no dispersion curve. {error}")
    else:
        columns = {
            _FREQUENCY: curve.frequency_hz,
            _SPEED: curve.phase_speed_m_s,
            _ERROR: curve.speed_error_m_s,
            _ATTENUATION: curve.attenuation_np_m,
        }
        rows += (
            {_KIND: "Phase", **{column: float(values[n]) for column, values in columns.items()}}
            for n in range(len(curve.frequency_hz))
        )
        at_hz = settings.of(PhaseSpeedParameters).phase_frequency_hz
        speed, error_m_s = curve.phase_speed_at(at_hz)
        if speed > 0:
            rows.append({_KIND: "Chosen", _FREQUENCY: at_hz, _SPEED: speed, _ERROR: error_m_s})
        notes.append(curve.slope_in_words)
        if curve.elasticity_pa > 0:
            moduli = (
                f"μ₁ = {curve.elasticity_pa / KPA:.3g} kPa, μ₂ = {curve.viscosity_pa_s:z.2f} Pa·s"
            )
            notes.append(f"Kelvin–Voigt fit: {moduli}.")
    return Table.of("Wave speeds", rows, list(filter(None, notes)))
