"""Read back what a result file says of its own making, so that no caveat is lost on the way."""

import re

from pydantic import TypeAdapter, ValidationError

from swecore.data.findings import Finding, Problem
from swecore.data.provenance import IMPORTED, Provenance
from swecore.io.variables import Group


def read_provenance(root: Group) -> Provenance:
    """Only ShearScope's own files are asked: another's `diagnosis` may be a patient's."""
    if "shearscope_version" not in root:
        return Provenance()
    method, settings = root.scalar("method"), root.scalar("settings")
    return Provenance(
        # A batch puts the method into the names of files.
        method=re.sub(r"[^\w-]+", "-", method)[:60] if isinstance(method, str) else IMPORTED,
        settings=settings if isinstance(settings, str) else None,
        findings=_findings(root),
        is_simulated=bool(root.scalar("simulated")),
        is_in_pixels=root.scalar("length_unit") == "px",
    )


def _findings(root: Group) -> tuple[Finding, ...]:
    try:
        return TypeAdapter(tuple[Finding, ...]).validate_json(str(root.scalar("findings")))
    except ValidationError:
        # Version 0.1 kept only the words.
        diagnosis = root.scalar("diagnosis")
        return (Finding(Problem.MODEL_MISMATCH, str(diagnosis)),) if diagnosis else ()
