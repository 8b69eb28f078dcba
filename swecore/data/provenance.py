"""What a file says of how its contents came about."""

from dataclasses import dataclass

from swecore.data.findings import Finding

# In place of a method's name: finished maps of unknown origin, and a scanner's own.
IMPORTED = "imported"
SCANNER = "scanner"


@dataclass(frozen=True)
class Provenance:
    """method, settings, findings: those of finished maps. `settings` is JSON, as it was saved.

    is_in_pixels: whether they were read from a picture with no calibration.
    """

    method: str = IMPORTED
    settings: str | None = None
    findings: tuple[Finding, ...] = ()
    is_simulated: bool = False
    is_in_pixels: bool = False
