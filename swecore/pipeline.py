"""File → echoes → motion → maps, shared by the window, the command line and Python."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from swecore.data.findings import Finding, Problem
from swecore.data.grid import usual_step
from swecore.data.motion import Motion
from swecore.data.result import IMPORTED, Result
from swecore.data.setup import EchoSetup, Spacing, Timing, WaveSetup
from swecore.io.errors import naming
from swecore.io.inputs import Input
from swecore.io.reading import read
from swecore.maps import Maps
from swecore.methods import AUTO, all_methods, auto
from swecore.methods.contrast import NormalTissue, with_contrast
from swecore.motion.recording import Recording, record
from swecore.motion.survey import Survey, survey
from swecore.motion.timing import even_motion
from swecore.motion.tracking import TrackingParameters
from swecore.settings import Settings, Trust
from swecore.support.cache import Cache
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress

DEFAULT_CACHE_BYTES = 800 * 2**20

# The share of the progress bar that reading and tracking take.
_RECORDING_SHARE = 0.3

_NOTHING_TRUSTED = Finding(
    Problem.LOW_CONFIDENCE,
    "No shear wave could be measured with enough confidence anywhere. "
    "Look at the wave itself, and check the source and the frame rate.",
)


class Pipeline:
    """Runs stages on demand, so that a change reruns only the stages after it. Thread-safe."""

    def __init__(self, cache_bytes: int = DEFAULT_CACHE_BYTES) -> None:
        self.cache = Cache(cache_bytes)

    def recording(
        self, source: Input, settings: Settings, progress: Progress = SILENT
    ) -> Recording:
        """The B-mode and the file's own facts, available even when no map can be made."""

        def compute() -> Recording:
            acquisition = read(source, progress.part(0, 0.4, "Reading"))
            with naming(source.name):
                return record(
                    acquisition,
                    settings.of(Spacing),
                    settings.of(EchoSetup),
                    settings.of(TrackingParameters),
                    progress.part(0.4, 1, "Tracking"),
                )

        return self.cache.get(_recording_key(source, settings), compute, progress)

    def motion(self, source: Input, settings: Settings, progress: Progress = SILENT) -> Motion:
        def compute() -> Motion:
            recording = self.recording(source, settings, progress)
            with naming(source.name):
                return _motion_of(recording, settings, progress.part(1, 1))

        return self.cache.get(_motion_key(source, settings), compute, progress)

    def survey(self, source: Input, settings: Settings, progress: Progress = SILENT) -> Survey:
        return self.cache.get(
            ("survey", _motion_key(source, settings)),
            lambda: survey(self.motion(source, settings, progress)),
            progress,
        )

    def preview(
        self, source: Input, settings: Settings, progress: Progress = SILENT
    ) -> Result | None:
        """A quick map to show while `result` runs, or None when there is no need for one."""
        if settings.method != AUTO or _maps_key(source, settings, auto.INVERSION) in self.cache:
            return None
        early = progress.part(0, _RECORDING_SHARE)
        if self.recording(source, settings, early).tracked is None:
            return None
        draft = self.result(source, settings.updated({"draft": True}), progress)
        return (
            replace(draft, settings=settings, is_preview=True) if draft.maps.valid.any() else None
        )

    def result(self, source: Input, settings: Settings, progress: Progress = SILENT) -> Result:
        early, late = progress.part(0, _RECORDING_SHARE), progress.part(_RECORDING_SHARE, 1)
        recording = self.recording(source, settings, early)
        acquisition = recording.acquisition
        if acquisition.maps is not None:
            wave, choice = (
                Survey(),
                auto.Choice(IMPORTED, "", _finished(acquisition.maps, settings)),
            )
        else:
            wave = self.survey(source, settings, early)
            choice = self._choose(source, settings, wave, late)
        maps = choice.maps.trusted(settings.of(Trust).min_confidence)
        maps = with_contrast(maps, settings.of(NormalTissue))
        if not maps.valid.any() and not maps.findings:
            maps = maps.noting(_NOTHING_TRUSTED)
        tracking = recording.tracked.findings if recording.tracked else ()
        maps = replace(maps, findings=(*tracking, *wave.findings, *maps.findings))
        return Result(
            maps=maps,
            settings=settings,
            method=choice.method,
            reason=choice.reason,
            bmode=acquisition.bmode,
            truth=acquisition.truth,
            source_x_m=wave.source_x_m,
            source_z_m=wave.source_z_m,
        )

    def _choose(
        self, source: Input, settings: Settings, wave: Survey, progress: Progress
    ) -> auto.Choice:
        motion = self.motion(source, settings, progress)

        def run(name: str) -> Maps:
            method = all_methods()[name]
            if objection := method.objection(motion):
                raise InputError(f"{source.name}: {objection}")
            if wave.fault:
                return Maps.empty(motion.grid, wave.fault)
            progress.check()
            parameters, step = settings.of(method.parameters), progress.part(0, 1, method.title)
            return self.cache.get(
                _maps_key(source, settings, name),
                lambda: method.estimate(motion, wave, parameters, step),
                progress,
            )

        if settings.method != AUTO:
            return auto.Choice(settings.method, "", run(settings.method))
        return auto.choose(motion, wave, run)


def _finished(maps: Maps, settings: Settings) -> Maps:
    """Say so when a correction comes too late to change these maps."""
    if unused := [name for name in ("frame_rate_hz", "density_kg_m3") if name in settings.values]:
        message = f"These maps are finished, and take no account of {' or '.join(unused)}."
        return maps.noting(Finding(Problem.MODEL_MISMATCH, message))
    return maps


def _motion_of(recording: Recording, settings: Settings, progress: Progress) -> Motion:
    acquisition, tracked = recording.acquisition, recording.tracked
    for name, fault in acquisition.faults.items():
        if name not in settings.values:
            raise InputError(fault)
    if tracked is None:
        raise InputError(recording.obstacle or "This is a picture, with no motion to follow.")
    t_s = acquisition.t_s
    if frame_rate_hz := settings.of(Timing).frame_rate_hz:
        # The clock keeps its zero, from which a vibration's phase is counted.
        first_frame = 0.0 if t_s is None else t_s[0] / usual_step(t_s)
        t_s = (first_frame + np.arange(tracked.frames.values.shape[-1])) / frame_rate_hz
    setup = acquisition.setup.overridden_by(settings.of(WaveSetup))
    if recording.from_echoes and setup.source == "needle-across":
        raise InputError(
            "With source needle-across, tissue moves across the plane, which echoes cannot show. "
            "Set source to needle or push, or give displacement or velocity."
        )
    return even_motion(tracked, t_s, acquisition.line_delay_s, setup, progress)


def _recording_key(source: Input, settings: Settings) -> Hashable:
    echoes = source.fingerprint(), settings.of(Spacing), settings.of(EchoSetup)
    return echoes, settings.of(TrackingParameters)


def _motion_key(source: Input, settings: Settings) -> Hashable:
    return _recording_key(source, settings), settings.of(Timing), settings.of(WaveSetup)


def _maps_key(source: Input, settings: Settings, method: str) -> Hashable:
    return _motion_key(source, settings), method, settings.of(all_methods()[method].parameters)
