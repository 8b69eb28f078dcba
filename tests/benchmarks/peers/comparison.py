"""The same work done by a peer and by ShearScope, timed and scored."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

REPEATS = 7
HEADER = (
    "| Work | Peer | Peer's time | Our time | Ratio | Peer's error | Our error |\n"
    "|---|---|--:|--:|--:|--:|--:|"
)


@dataclass(frozen=True)
class Comparison:
    """The same work done by a peer and by ShearScope.

    error: of either one's output, in `error_unit`; lower is better.
    peer_items, our_items: how many pieces of the work one call does. Times are per piece.
    """

    work: str
    peer_name: str
    peer: Callable[[], Any]
    ours: Callable[[], Any]
    error: Callable[[Any], float]
    error_unit: str
    peer_items: int = 1
    our_items: int = 1


def best_time(function):
    """The least processor time of a warm call, summed over its threads, and the call's output."""
    output, times = function(), []
    for _ in range(REPEATS):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times), output


def row(comparison):
    """Run a comparison, and return its line of the Markdown table."""
    peer_s, peer_output = best_time(comparison.peer)
    our_s, our_output = best_time(comparison.ours)
    peer_s, our_s = peer_s / comparison.peer_items, our_s / comparison.our_items
    ratio = peer_s / our_s
    cells = (
        comparison.work,
        comparison.peer_name,
        *(f"{float(f'{seconds * 1e3:.3g}'):g} ms" for seconds in (peer_s, our_s)),
        f"{ratio:.{1 if ratio < 100 else 0}f}×",
        f"{comparison.error(peer_output):.3g} {comparison.error_unit}",
        f"{comparison.error(our_output):.3g} {comparison.error_unit}",
    )
    return f"| {' | '.join(cells)} |"
