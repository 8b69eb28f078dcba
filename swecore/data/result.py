"""The end of the pipeline."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, TypeVar

from swecore.data.findings import Finding
from swecore.data.grid import Image
from swecore.data.provenance import Provenance
from swecore.data.setup import WaveSetup
from swecore.data.source import Source, SourceKind
from swecore.maps import Maps
from swecore.support.parameters import Parameters, Scalar

P = TypeVar("P", bound=Parameters)


class UsedSettings(Protocol):
    """`swecore.settings.Settings` as a record. Changing them needs the methods, which lie above."""

    @property
    def method(self) -> str: ...

    @property
    def values(self) -> Mapping[str, Scalar]: ...

    def of(self, group: type[P]) -> P: ...

    def wave_setup(self, shot: int) -> WaveSetup: ...

    def all_values(self) -> dict[str, Scalar]: ...


@dataclass(frozen=True, eq=False)
class Result:
    """Maps with their holes cut, and how they came about.

    method: the one that ran (never "auto"), or what `provenance` says of finished maps.
    reason: why "auto" chose it; empty when the user did.
    source_x_m, source_z_m: where the first wave started, as stated or found.
    sources: those of each shot; none for a shot that is left out.
    is_preview: a quick stand-in, to be replaced and never exported.
    provenance: that of finished maps; None for maps that were made here.
    """

    maps: Maps
    settings: UsedSettings
    method: str
    reason: str = ""
    bmode: Image | None = None
    truth: Maps | None = None
    source_x_m: float | None = None
    source_z_m: float | None = None
    sources: tuple[tuple[Source, ...], ...] = ()
    is_preview: bool = False
    source_kind: SourceKind | None = None
    provenance: Provenance | None = None
    is_simulated: bool = False

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.maps.findings
