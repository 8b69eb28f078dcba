"""A quick check that the default method is as accurate as it was, on a case of each source.

python -m swecore.validation.gate tests/validation/recorded_errors.json [--record]
"""

import json
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import numpy as np

from swecore.methods import AUTO
from swecore.simulation.cases import CASES
from swecore.support.units import MM
from swecore.validation.scoring import Score
from swecore.validation.trials import run_trials

Errors = dict[str, dict[str, float | None]]

_CASES = (
    "two-ball-10",
    "comb-ball-9",
    "tilted-ablation",
    "vibrator-ball-14",
    "needle-off-plane",
    "push-vessel-clutter",
    "vibration-soft",
    "rays-stiff-6",
)
# A coarse mesh keeps the gate quick. Its own error is part of what is recorded.
_CELL_M = 0.75 * MM
# How far each error may rise, in percentage points: more than another processor's rounding gives.
_ALLOWED = {"lesion": 2.0, "speed": 0.5, "holes": 3.0, "wrong": 0.5}


def measure_errors() -> Errors:
    cases = {
        name: replace(CASES[name], scenario=CASES[name].scenario.replace(cell_m=_CELL_M))
        for name in _CASES
    }
    return {each.name: _errors(each.trials[0].score) for each in run_trials(cases, [AUTO])}


def regressions(found: Errors, recorded: Errors) -> list[str]:
    """A line for each error that has risen too far, or can no longer be measured."""
    lines = [f"{name}: no errors are recorded" for name in found if name not in recorded]
    for name, errors in recorded.items():
        for kind, before in errors.items():
            now = found.get(name, {}).get(kind)
            if before is not None and (now is None or now > before + _ALLOWED[kind]):
                lines.append(f"{name}: {kind} was {before}%, and is {f'{now}%' if now else 'lost'}")
    return lines


def _errors(score: Score) -> dict[str, float | None]:
    """In per cent, and None where there is no such figure."""
    shares = abs(score.lesion_bias), score.speed_error, 1 - score.shown, score.wrong
    return {
        kind: round(100 * share, 2) if np.isfinite(share) else None
        for kind, share in zip(_ALLOWED, shares, strict=True)
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("recorded", type=Path)
    parser.add_argument("--record", action="store_true", help="replace the recorded errors")
    arguments = parser.parse_args()
    found = measure_errors()
    if arguments.record:
        arguments.recorded.write_text(json.dumps(found, indent=2) + "\n")
    elif lines := regressions(found, json.loads(arguments.recorded.read_text())):
        raise SystemExit("\n".join([*lines, "If that is meant, run this again with --record."]))
    print(f"{len(found)} cases are within the errors in {arguments.recorded}.")


if __name__ == "__main__":
    main()
