"""`swecore demo`: the two papers' tables and figures, on simulated data."""

from pathlib import Path
from typing import Annotated

import typer

from swecore.cli.terminal import progress_bar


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
) -> None:
    """Reproduce the two papers' results on simulations. Needs no screen and no input."""
    from swecore.export.drawing import save_figure
    from swecore.maps import Quantity
    from swecore.support.files import make_folder
    from swecore.validation.first_paper import study_phantom
    from swecore.validation.second_paper import study_liver

    make_folder(folder)
    with progress_bar() as progress:
        phantom = study_phantom(data_sets, as_published, progress.part(0, 0.7))
        liver = study_liver(progress.part(0.7, 0.85))
        figures = {
            folder / "ingle-figure-2.png": phantom.figure,
            folder / "tran-figures-4-5.png": liver.maps_figure,
            folder / "tran-figure-6.png": liver.ray_figure,
            folder / "tran-figures-7-8.png": liver.sweep_figure,
        }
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
