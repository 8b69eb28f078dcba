"""File → echoes → motion → maps, shared by the window, the command line and Python."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from swecore.data.acquisition import Acquisition
from swecore.data.findings import Finding, Problem, of_shots, shot_left_out
from swecore.data.grid import usual_step
from swecore.data.motion import Motion
from swecore.data.result import Result
from swecore.data.setup import EchoSetup, Spacing, Timing, WaveSetup
from swecore.io.errors import naming
from swecore.io.inputs import Input
from swecore.io.reading import read
from swecore.maps import Maps
from swecore.methods import AUTO, all_methods, auto
from swecore.methods.base import Method, P
from swecore.methods.combining import combined_by_confidence
from swecore.methods.contrast import NormalTissue, with_contrast
from swecore.motion.recording import Recording, TrackedShot, record
from swecore.motion.survey import Survey, survey
from swecore.motion.timing import even_motion
from swecore.motion.tracking import TrackingParameters
from swecore.motion.wave import Wave
from swecore.settings import Settings, Trust
from swecore.simulation.examples import load_example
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


def load(source: Input, progress: Progress = SILENT) -> Acquisition:
    """The contents of a file, or a built-in example."""
    return load_example(*source.example, progress) if source.example else read(source, progress)


class Pipeline:
    """Runs stages on demand, so that a change reruns only the stages after it. Thread-safe."""

    def __init__(self, cache_bytes: int = DEFAULT_CACHE_BYTES) -> None:
        self.cache = Cache(cache_bytes)

    def recording(
        self, source: Input, settings: Settings, progress: Progress = SILENT
    ) -> Recording:
        """The B-mode and the file's own facts, available even when no map can be made."""

        def compute() -> Recording:
            acquisition = load(source, progress.part(0, 0.4, "Reading"))
            with naming(source.name):
                return record(
                    acquisition,
                    settings.of(Spacing),
                    settings.of(EchoSetup),
                    settings.of(TrackingParameters),
                    progress.part(0.4, 1, "Tracking"),
                )

        return self.cache.get(_recording_key(source, settings), compute, progress)

    def motion(
        self, source: Input, settings: Settings, progress: Progress = SILENT, shot: int = 0
    ) -> Motion:
        """One shot's motion. Shots are counted from 0."""

        def compute() -> Motion:
            recording = self.recording(source, settings, progress)
            with naming(source.name):
                _require_sound(recording, settings, shot)
                return _motion_of(recording.shots[shot], settings, progress.part(1, 1))

        return self.cache.get((_motion_key(source, settings), shot), compute, progress)

    def survey(
        self, source: Input, settings: Settings, progress: Progress = SILENT, shot: int = 0
    ) -> Survey:
        return self.cache.get(
            ("survey", _motion_key(source, settings), shot),
            lambda: survey(self.motion(source, settings, progress, shot)),
            progress,
        )

    def waves(
        self, source: Input, settings: Settings, progress: Progress = SILENT
    ) -> tuple[Wave, ...]:
        """Every shot, usable or not."""
        return tuple(
            Wave(
                self.motion(source, settings, progress, shot),
                self.survey(source, settings, progress, shot),
                f"Shot {shot + 1}",
            )
            for shot in range(len(self.recording(source, settings, progress).shots) or 1)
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
        quick = self.result(source, settings.updated({"draft": True}), progress)
        return (
            replace(quick, settings=settings, is_preview=True) if quick.maps.valid.any() else None
        )

    def result(self, source: Input, settings: Settings, progress: Progress = SILENT) -> Result:
        early, late = progress.part(0, _RECORDING_SHARE), progress.part(_RECORDING_SHARE, 1)
        recording = self.recording(source, settings, early)
        acquisition, provenance = recording.acquisition, recording.acquisition.provenance
        if acquisition.maps is not None:
            waves: tuple[Wave, ...] = ()
            finished = _finished(acquisition.maps.noting(*provenance.findings), settings)
            choice = auto.Choice(provenance.method, "", finished)
        else:
            waves = self.waves(source, settings, early)
            choice = self._choose(source, settings, _usable(waves), late)
        maps = choice.maps.trusted(settings.of(Trust).min_confidence)
        maps = with_contrast(maps, settings.of(NormalTissue))
        if not maps.valid.any() and not maps.findings:
            maps = maps.noting(_NOTHING_TRUSTED)
        maps = replace(maps, findings=(*_findings(recording, waves), *maps.findings))
        first = _usable(waves)[0].survey if waves else Survey()
        return Result(
            maps=maps,
            settings=settings,
            method=choice.method,
            reason=choice.reason,
            bmode=acquisition.bmode,
            truth=acquisition.truth,
            source_x_m=first.source_x_m,
            source_z_m=first.source_z_m,
            source_kind=acquisition.setup.overridden_by(settings.of(WaveSetup)).source,
            provenance=None if waves else provenance,
            is_simulated=provenance.is_simulated or acquisition.truth is not None,
        )

    def _choose(
        self, source: Input, settings: Settings, waves: Sequence[Wave], progress: Progress
    ) -> auto.Choice:
        def run(name: str) -> Maps:
            method = all_methods()[name]
            for wave in waves:
                if objection := method.objection(wave.motion):
                    raise InputError(f"{source.name}: {objection}")
            if fault := waves[0].survey.fault:
                return Maps.empty(waves[0].motion.grid, fault)
            progress.check()
            parameters, step = settings.of(method.parameters), progress.part(0, 1, method.title)
            return self.cache.get(
                _maps_key(source, settings, name),
                lambda: _estimate(method, waves, parameters, step),
                progress,
            )

        if settings.method != AUTO:
            return auto.Choice(settings.method, "", run(settings.method))
        return auto.choose(waves[0].motion, waves[0].survey, run)


def _usable(waves: Sequence[Wave]) -> Sequence[Wave]:
    """The shots that hold a wave; failing any, the first, whose fault is then the result."""
    return [wave for wave in waves if not wave.survey.fault] or waves[:1]


def _estimate(method: Method[P], waves: Sequence[Wave], parameters: P, progress: Progress) -> Maps:
    if method.estimate_jointly:
        return method.estimate_jointly(waves, parameters, progress)
    each = []
    for number, wave in enumerate(waves):
        share = progress.part(number / len(waves), (number + 1) / len(waves))
        each.append(method.estimate(wave.motion, wave.survey, parameters, share))
    return combined_by_confidence(each, [wave.name for wave in waves])


def _findings(recording: Recording, waves: Sequence[Wave]) -> tuple[Finding, ...]:
    usable, left_out, found = _usable(waves), [], {}
    for shot, wave in zip(recording.shots, waves, strict=False):
        if wave in usable:
            found[wave.name] = (
                *(shot.tracked.findings if shot.tracked else ()),
                *wave.survey.findings,
            )
        elif wave.survey.fault and not usable[0].survey.fault:
            left_out.append(shot_left_out(wave.name, wave.survey.fault.message))
    return *left_out, *of_shots(found)


def _finished(maps: Maps, settings: Settings) -> Maps:
    """Say so when a correction comes too late to change these maps."""
    if unused := [name for name in ("frame_rate_hz", "density_kg_m3") if name in settings.values]:
        message = f"These maps are finished, and take no account of {' or '.join(unused)}."
        return maps.noting(Finding(Problem.MODEL_MISMATCH, message))
    return maps


def _require_sound(recording: Recording, settings: Settings, shot: int) -> None:
    for name, fault in recording.acquisition.faults.items():
        if name not in settings.values:
            raise InputError(fault)
    if not recording.shots:
        raise InputError("This is a picture, with no motion to follow.")
    if shot not in range(count := len(recording.shots)):
        raise InputError(f"There is no shot {shot + 1}. Choose one from 1 to {count}.")


def _motion_of(shot: TrackedShot, settings: Settings, progress: Progress) -> Motion:
    tracked, t_s = shot.tracked, shot.t_s
    if tracked is None:
        raise InputError(shot.obstacle)
    if frame_rate_hz := settings.of(Timing).frame_rate_hz:
        # The clock keeps its zero, from which a vibration's phase is counted.
        first_frame = 0.0 if t_s is None else t_s[0] / usual_step(t_s)
        t_s = (first_frame + np.arange(tracked.frames.values.shape[-1])) / frame_rate_hz
    setup = shot.setup.overridden_by(settings.of(WaveSetup))
    if shot.from_echoes and setup.source == "needle-across":
        raise InputError(
            "With source needle-across, tissue moves across the plane, which echoes cannot show. "
            "Set source to needle or push, or give displacement or velocity."
        )
    return even_motion(tracked, t_s, shot.line_delay_s, setup, progress)


def _recording_key(source: Input, settings: Settings) -> Hashable:
    echoes = source.fingerprint(), settings.of(Spacing), settings.of(EchoSetup)
    return echoes, settings.of(TrackingParameters)


def _motion_key(source: Input, settings: Settings) -> Hashable:
    return _recording_key(source, settings), settings.of(Timing), settings.of(WaveSetup)


def _maps_key(source: Input, settings: Settings, method: str) -> Hashable:
    return _motion_key(source, settings), method, settings.of(all_methods()[method].parameters)
