"""Take the whole study's numbers from a session: only when every result is final and current."""

from collections.abc import Callable

from shearscope.scheduler import Status
from shearscope.session import Session
from swecore.data.result import Result
from swecore.study.outcomes import Measured
from swecore.support.progress import Progress


def unfinished(session: Session) -> str:
    """Why the study cannot be summarised or exported now; empty when it can."""
    entries = session.study.entries
    if not (entries or session.study.typed_values):
        return "Open some acquisitions first."
    outcomes = [each for entry in entries for each in session.scheduler.outcomes(entry.id).values()]
    if waiting := sum(outcome.is_pending for outcome in outcomes):
        return f"Still computing: {len(outcomes) - waiting} of {len(outcomes)} maps are done."
    if any(outcome.status is Status.CANCELLED for outcome in outcomes):
        return "Some maps were cancelled. Compute them again (F5), or remove their acquisitions."
    return ""


def attempts_of(session: Session) -> dict[str, dict[str, Result | str]]:
    """By entry and method, the result or why there is none."""
    return {
        entry.id: {
            method: outcome.result or outcome.message
            for method, outcome in session.scheduler.outcomes(entry.id).items()
        }
        for entry in session.study.entries
    }


def measuring(session: Session) -> Callable[[Progress], Measured]:
    """Work for a lane, which measures the study as it is now. Ask `unfinished` first."""
    study, pipeline = session.study, session.scheduler.pipeline
    attempts = attempts_of(session)

    def measure(progress: Progress) -> Measured:
        from swecore.study.running import measure_entry

        parts: list[Measured] = []
        for entry in study.entries:
            progress.report(len(parts) / len(attempts))
            own = attempts[entry.id]
            parts.append(measure_entry(study, entry, own, pipeline(), progress.part(0, 0)))
        return Measured.joining(study, parts)

    return measure
