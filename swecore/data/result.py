"""The end of the pipeline."""

from dataclasses import dataclass

from swecore.data.findings import Finding
from swecore.data.grid import Image
from swecore.maps import Maps
from swecore.settings import Settings

IMPORTED = "imported"


@dataclass(frozen=True, eq=False)
class Result:
    """Maps with their holes cut, and how they came about.

    method: the one that ran (never "auto"), or `IMPORTED` for finished maps.
    reason: why "auto" chose it; empty when the user did.
    source_x_m, source_z_m: where the first wave started, as stated or found.
    is_preview: a quick stand-in, to be replaced and never exported.
    """

    maps: Maps
    settings: Settings
    method: str
    reason: str = ""
    bmode: Image | None = None
    truth: Maps | None = None
    source_x_m: float | None = None
    source_z_m: float | None = None
    is_preview: bool = False

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.maps.findings
