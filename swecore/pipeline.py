"""File → echoes → motion → maps, shared by the window, the command line and Python."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from swecore.data.acquisition import Acquisition
from swecore.data.findings import Finding, Problem
from swecore.data.motion import Motion
from swecore.data.result import Result
from swecore.data.selection import Crop, Filters, FrameSelection
from swecore.data.setup import EchoSetup, Spacing, Timing, WaveSetup
from swecore.io.errors import naming
from swecore.io.inputs import Input
from swecore.io.reading import read
from swecore.maps import Maps
from swecore.methods import AUTO, auto, method_named
from swecore.methods.base import Keep, Method, P
from swecore.methods.combining import combined_by_confidence
from swecore.methods.contrast import NormalTissue, with_contrast
from swecore.methods.group_speed import Reporting, as_reported
from swecore.motion.joining import aligned, joined, placements
from swecore.motion.recording import Recording, record
from swecore.motion.survey import Survey
from swecore.motion.tracking import TrackingParameters
from swecore.motion.wave import Preparation, Wave, usable, wave_of
from swecore.settings import Settings, Shots, Trust, shot_of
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
_ONE_PLANE = Finding(
    Problem.MODEL_MISMATCH,
    "This is one lateral × time plane, drawn as a band. It cannot show the wave spreading in "
    "depth, which makes low frequencies read fast.",
)


def load(source: Input, progress: Progress = SILENT) -> Acquisition:
    """The contents of a file, or a built-in example."""
    return (
        load_example(*source.example, progress, source.recipe)
        if source.example
        else read(source, progress)
    )


class Pipeline:
    """Runs stages on demand, so that a change reruns only the stages after it. Thread-safe."""

    def __init__(self, cache_bytes: int = DEFAULT_CACHE_BYTES) -> None:
        self.cache = Cache(cache_bytes)
        # Only the acquisition being worked on needs these, and they must not push out maps.
        self._stages = Cache(cache_bytes // 10)

    def recording(
        self, source: Input, settings: Settings, progress: Progress = SILENT
    ) -> Recording:
        """The B-mode and the file's own facts, available even when no map can be made.

        Each file is tracked and cached by itself, so combining files tracks none of them again.
        """
        parts = source.parts
        recordings = [
            self._tracked(part, settings, progress.part(n / len(parts), (n + 1) / len(parts)))
            for n, part in enumerate(parts)
        ]
        recording = joined(recordings, [part.name for part in parts])
        if len(recording.shots) < 2:
            return recording
        shots = recording.shots if settings.of(Shots).align_shots else ()
        key = "shifts", _recording_key(source, settings)
        shifts = self.cache.get(key, lambda: placements(shots, progress.part(1, 1)), progress)
        return aligned(recording, shifts)

    def motion(
        self, source: Input, settings: Settings, progress: Progress = SILENT, shot: int = 0
    ) -> Motion:
        """One shot's motion, aligned with the others' and on their grid. Shots count from 0."""
        recording = self.recording(source, settings, progress)
        return self._wave(source, settings, recording, shot, progress).motion

    def survey(
        self, source: Input, settings: Settings, progress: Progress = SILENT, shot: int = 0
    ) -> Survey:
        recording = self.recording(source, settings, progress)
        return self._wave(source, settings, recording, shot, progress).survey

    def waves(
        self, source: Input, settings: Settings, progress: Progress = SILENT
    ) -> tuple[Wave, ...]:
        """The shots that a map is made from; failing any, the first, whose survey says why."""
        recording = self.recording(source, settings, progress)
        return self._usable(source, settings, recording, progress)[0]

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
        waves: tuple[Wave, ...] = ()
        findings: tuple[Finding, ...] = ()
        if acquisition.maps is not None:
            finished = _finished(acquisition.maps.noting(*provenance.findings), settings)
            choice = auto.ChosenMethod(provenance.method, "", finished)
        else:
            waves, findings = self._usable(source, settings, recording, early)
            findings += (_ONE_PLANE,) * acquisition.is_plane
            choice = self._choose(source, settings, waves, late)
        setup, reporting = (
            acquisition.setup.overridden_by(settings.of(WaveSetup)),
            settings.of(Reporting),
        )
        maps = as_reported(choice.maps, setup, reporting).trusted(settings.of(Trust).min_confidence)
        maps = with_contrast(maps, settings.of(NormalTissue))
        if not maps.valid.any() and not maps.findings:
            maps = maps.noting(_NOTHING_TRUSTED)
        maps = replace(
            maps, findings=(*findings, *_unused_corrections(recording, settings), *maps.findings)
        )
        first = waves[0].survey if waves else Survey()
        sources = {wave.shot: wave.survey.sources for wave in waves}
        return Result(
            maps=maps,
            settings=settings,
            method=choice.method,
            reason=choice.reason,
            bmode=acquisition.bmode,
            truth=acquisition.truth and as_reported(acquisition.truth, setup, reporting),
            source_x_m=first.source_x_m,
            source_z_m=first.source_z_m,
            sources=tuple(sources.get(shot, ()) for shot in range(len(recording.shots))),
            source_kind=setup.source,
            provenance=None if waves else provenance,
            is_simulated=acquisition.is_simulated,
        )

    def _tracked(self, part: Input, settings: Settings, progress: Progress) -> Recording:
        def compute() -> Recording:
            acquisition = load(part, progress.part(0, 0.4, "Reading"))
            with naming(part.name):
                return record(
                    acquisition,
                    settings.of(Spacing),
                    settings.of(EchoSetup),
                    settings.of(TrackingParameters),
                    progress.part(0.4, 1, "Tracking"),
                    split=settings.of(Shots).split_record,
                    vibrates=_vibrates(settings),
                    selection=settings.of(FrameSelection),
                )

        return self.cache.get(_tracking_key(part, settings), compute, progress)

    def _wave(
        self, source: Input, settings: Settings, recording: Recording, shot: int, progress: Progress
    ) -> Wave:
        def compute() -> Wave:
            with naming(source.title):
                _require_motion(recording, settings, shot)
                return wave_of(recording, shot, preparation, progress.part(1, 1))

        preparation = _preparation(settings, shot)
        key = _recording_key(source, settings), shot, preparation
        return self.cache.get(key, compute, progress)

    def _usable(
        self, source: Input, settings: Settings, recording: Recording, progress: Progress
    ) -> tuple[tuple[Wave, ...], tuple[Finding, ...]]:
        """The usable shots, and what the user should know of all."""

        def attempt(shot: int) -> Wave | InputError:
            try:
                return self._wave(source, settings, recording, shot, progress)
            except InputError as error:
                return error

        attempts = progress.unseen().map(attempt, range(len(recording.shots) or 1))
        return usable(recording, attempts, source.title)

    def _choose(
        self, source: Input, settings: Settings, waves: Sequence[Wave], progress: Progress
    ) -> auto.ChosenMethod:
        def run(name: str) -> Maps:
            method = method_named(name)
            for wave in waves:
                if objection := method.objection(wave.motion):
                    raise InputError(f"{source.title}: {objection}")
            if fault := waves[0].survey.fault:
                return Maps.empty(waves[0].motion.grid, fault)
            progress.check()
            parameters, step = settings.of_method(method), progress.part(0, 1, method.title)

            def keep(stage: Hashable, compute: Callable[[], Any]) -> Any:
                key = _waves_key(source, settings), method, stage
                return self._stages.get(key, compute, progress)

            return self.cache.get(
                _maps_key(source, settings, name),
                lambda: _estimate(method, waves, parameters, step, keep),
                progress,
            )

        if settings.method != AUTO:
            return auto.ChosenMethod(settings.method, "", run(settings.method))
        return auto.choose(waves, run)


def _estimate(
    method: Method[P], waves: Sequence[Wave], parameters: P, progress: Progress, keep: Keep
) -> Maps:
    waves = [part for wave in waves for part in wave.at_each_frequency()]
    if method.estimate_in_stages:
        return method.estimate_in_stages(waves, parameters, progress, keep)
    if method.estimate_jointly:
        return method.estimate_jointly(waves, parameters, progress)
    each = []
    for number, wave in enumerate(waves):
        share = progress.part(number / len(waves), (number + 1) / len(waves))
        each.append(method.estimate(wave.motion, wave.survey, parameters, share))
    return combined_by_confidence(each, [wave.name for wave in waves])


def _finished(maps: Maps, settings: Settings) -> Maps:
    """Crop them, and say so when a correction comes too late to change them."""
    if not (inside := settings.of(Crop).mask(maps.grid)).all():
        layers = {name: np.where(inside, values, np.nan) for name, values in maps.layers.items()}
        maps = replace(maps, layers=layers)
    too_late = "frame_rate_hz", "density_kg_m3", *FrameSelection.model_fields, *Filters.model_fields
    if unused := [name for name in too_late if name in settings.values]:
        message = f"These maps are finished, and take no account of {' or '.join(unused)}."
        return maps.noting(Finding(Problem.MODEL_MISMATCH, message))
    return maps


def _require_motion(recording: Recording, settings: Settings, shot: int) -> None:
    for name, fault in recording.acquisition.faults.items():
        if name not in settings.values:
            raise InputError(fault)
    if (picture := recording.acquisition.picture) and picture.lacks_scale:
        raise InputError(
            "This colour picture has no scale, so it gives no numbers. If it is a shear wave "
            "elastogram, give its bar's range in the import settings, or in a --recipe."
        )
    if not recording.shots:
        raise InputError("This is a picture, with no motion to follow.")
    if shot not in range(count := len(recording.shots)):
        raise InputError(f"There is no shot {shot + 1}. Choose one from 1 to {count}.")


def _preparation(settings: Settings, shot: int) -> Preparation:
    of = settings.of
    return Preparation(of(Timing), settings.wave_setup(shot), of(Crop), of(Filters))


def _vibrates(settings: Settings) -> bool:
    return bool(settings.of(WaveSetup).vibration_frequency_hz)


def _unused_corrections(recording: Recording, settings: Settings) -> Iterator[Finding]:
    for name in settings.of_single_shots:
        if (own := shot_of(name)) and own[0] >= len(recording.shots):
            message = f"There is no shot {own[0] + 1}, so {name} is not used."
            yield Finding(Problem.MODEL_MISMATCH, message)


def _tracking_key(source: Input, settings: Settings) -> Hashable:
    echoes = (
        source.fingerprint(),
        settings.of(Spacing),
        settings.of(EchoSetup),
        settings.of(FrameSelection),
    )
    return (
        echoes,
        settings.of(TrackingParameters),
        (settings.of(Shots).split_record, _vibrates(settings)),
    )


def _recording_key(source: Input, settings: Settings) -> Hashable:
    return _tracking_key(source, settings), settings.of(Shots).align_shots


def _waves_key(source: Input, settings: Settings) -> Hashable:
    corrections = settings.of(WaveSetup), frozenset(settings.of_single_shots.items())
    return _recording_key(source, settings), _preparation(settings, 0), corrections


def _maps_key(source: Input, settings: Settings, method: str) -> Hashable:
    found = method_named(method)
    return _waves_key(source, settings), found, settings.of_method(found)
