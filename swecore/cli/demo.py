"""`swecore demo`: the two papers' tables and figures, on simulated data."""

from pathlib import Path
from typing import Annotated

import typer

from swecore.cli.terminal import OverwriteOption, progress_bar

_FIGURES = "ingle-figure-2.png", "tran-figures-4-5.png", "tran-figure-6.png", "tran-figures-7-8.png"


def demo(
    folder: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for the figures.")
    ] = Path("shearscope-demo"),
    data_sets: Annotated[
        int, typer.Option(min=1, max=10, help="Acquisitions of the phantom; the paper has 10.")
    ] = 1,
    as_published: Annotated[
        bool,
        typer.Option("--as-published", help="Use the first paper's own, noisier tracking chain."),
    ] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Reproduce the two papers' results on simulations. Needs no screen and no input."""
    from swecore.export.drawing import save_figure
    from swecore.export.folder import require_own_files
    from swecore.maps import Quantity
    from swecore.support.files import make_folder
    from swecore.validation.first_paper import study_phantom
    from swecore.validation.second_paper import study_liver

    if not overwrite:
        require_own_files(folder, _FIGURES)
    make_folder(folder)
    with progress_bar() as progress:
        phantom = study_phantom(data_sets, as_published, progress.part(0, 0.7))
        liver = study_liver(progress.part(0.7, 0.85))
        drawings = phantom.figure, liver.maps_figure, liver.ray_figure, liver.sweep_figure
        figures = {folder / name: draw for name, draw in zip(_FIGURES, drawings, strict=True)}
        for index, (path, draw) in enumerate(figures.items()):
            progress.part(0.85, 1, "Drawing").report(index / len(figures))
            save_figure(draw(), path)

    print("Table 1 of Ingle and Varghese (2013), on a simulated phantom of our own shape\n")
    for table in map(phantom.table, (Quantity.SPEED, Quantity.YOUNGS_MODULUS)):
        print(f"{table.title}\n{table}\n")
    print(*phantom.notes(), sep="\n")
    table = liver.table()
    print(f"\nThe liver of Tran et al. (2021), simulated\n\n{table.title}\n{table}\n")
    print("Saved", *figures, sep="\n  ")
