"""`swecore reconstruct`: one acquisition to one result file."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from swecore.cli.terminal import SetOption, parse_assignments, progress_bar


def reconstruct(
    input: str,
    output: Annotated[Path, typer.Option("--output", "-o")],
    method: str = "auto",
    assignments: SetOption = None,
) -> None:
    """Make the maps of one acquisition."""
    import numpy as np

    from swecore.analysis.thresholds import classify, default_thresholds
    from swecore.io.inputs import Input
    from swecore.pipeline import Pipeline
    from swecore.settings import Settings

    settings = Settings().updated({"method": method} | parse_assignments(assignments))
    with progress_bar() as progress:
        maps = Pipeline().result(Input(path=input), settings, progress).maps
    for finding in maps.findings:
        print(finding.message, file=sys.stderr)
    layers = {quantity.value: maps[quantity] for quantity in maps.quantities}
    classes = classify(maps, default_thresholds(maps))
    np.savez(output, **maps.grid.axes, **layers, tissue_class=classes)
