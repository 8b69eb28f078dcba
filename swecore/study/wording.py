"""Clinical jobs name quantities in words. Their symbols stay in tooltips and the methods."""

import re

from swecore.study.exam import Job

_SYMBOLS = re.compile(r" (?:√\(μ₁/ρ\)|ω/k|[μO][₁₂]|α)")


def worded(label: str, job: Job) -> str:
    """The label without its symbol, such as μ₂, except in research."""
    return label if job is Job.RESEARCH else _SYMBOLS.sub("", label)
