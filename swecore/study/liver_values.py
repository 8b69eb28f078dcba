"""One acquisition's stiffness, as a scanner would report it, for each ROI of a liver exam."""

from collections.abc import Sequence

import numpy as np

from swecore.analysis.radon import pooled_radon_speed
from swecore.analysis.statistics import Measurement
from swecore.data.roi import Roi
from swecore.maps import Quantity, SpeedKind, youngs_modulus
from swecore.methods import AUTO
from swecore.motion.recording import Recording
from swecore.pipeline import Pipeline
from swecore.study.model import Entry, Study
from swecore.study.outcomes import MIN_VALID_SHARE, Basis, LiverValue, Outcome
from swecore.support.errors import InputError
from swecore.support.progress import Progress

_NOT_A_PUSH = "A liver reading is only for a radiation force push, or a scanner's own values."
_UNKNOWN_SPEED = "These maps hold neither a push's group speed nor the moduli that give it."


def liver_value(
    study: Study,
    entry: Entry,
    roi: Roi,
    outcomes: Sequence[Outcome],
    pipeline: Pipeline,
    progress: Progress,
) -> LiverValue:
    """The ROI's mean on a map of the right speed or, where there is none, its wave's own timing."""
    first = outcomes[0]
    is_known = first.source_kind is not None or first.speed_kind is SpeedKind.SCANNER
    value = LiverValue(entry, roi.name, is_source_known=is_known)
    if first.failure:
        return value.replace(failure=f"Failed: {first.cause}")
    if first.source_kind not in ("push", None):
        return value.replace(failure=_NOT_A_PUSH)
    covered = [
        (each, found)
        for each in outcomes
        if (found := each.by_roi_name.get(roi.name)) and found.valid_share >= MIN_VALID_SHARE
    ]
    for _, measurement in reversed(covered):
        value = value.replace(**_moduli(measurement))
    try:
        recording = pipeline.recording(entry.input, study.settings_for(entry), progress)
        value = value.replace(depth_m=_depth_m(roi, recording))
        for outcome, measurement in covered:
            if basis := Basis.of(outcome.method, outcome.speed_kind):
                clipped = measurement.statistics.get(Quantity.CLIPPED)
                return value.replace(
                    speed_m_s=measurement[Quantity.SPEED].mean,
                    youngs_modulus_pa=measurement[Quantity.YOUNGS_MODULUS].mean,
                    basis=basis,
                    clipped_share=clipped.mean if clipped else 0.0,
                )
        if first.is_from_file:
            return value.replace(failure=_UNKNOWN_SPEED if covered else _too_few(first, roi))
        return value.replace(**_timed(study, entry, roi, pipeline, progress))
    except InputError as error:
        return value.replace(failure=Outcome(entry, first.method, failure=str(error)).cause)


def _depth_m(roi: Roi, recording: Recording) -> float:
    """A sector's axes start at its apex, which lies behind a curved probe's face."""
    x_m, z_m = roi.shape.bounds.centre
    if (radius_m := recording.acquisition.setup.probe_radius_m) is not None:
        return float(np.hypot(z_m, x_m)) - radius_m
    is_sector = recording.tracked and recording.tracked.beam_angle_rad is not None
    return z_m if recording.acquisition.calibrated and not is_sector else np.nan


def _moduli(measurement: Measurement) -> dict[str, float]:
    pair = Quantity.ELASTICITY, Quantity.VISCOSITY
    if not all(each in measurement.statistics for each in pair):
        return {}
    return {each.value: measurement[each].mean for each in pair}


def _too_few(outcome: Outcome, roi: Roi) -> str:
    return f"Too few valid pixels ({int(100 * outcome.by_roi_name[roi.name].valid_share)}%)"


def _timed(
    study: Study, entry: Entry, roi: Roi, pipeline: Pipeline, progress: Progress
) -> dict[str, object]:
    """The median over the shots whose wave crosses the ROI."""
    source, settings = entry.input, study.settings_for(entry).replace(method=AUTO)

    def compute() -> dict[str, object]:
        waves = pipeline.waves(source, settings, progress)
        found = pooled_radon_speed(waves, roi)
        if found.reason:
            return {"failure": found.reason}
        speed = found.speed_m_s
        modulus = youngs_modulus(np.array(speed), waves[0].motion.setup.density)
        return {
            "speed_m_s": speed,
            "youngs_modulus_pa": float(modulus),
            "basis": Basis.TIMED,
        }

    key = "timed liver value", source.fingerprint(), settings, roi.shape
    return pipeline.cache.get(key, compute, progress)
