"""What the commands share: options, notes on standard error, and the progress bar."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swecore.support.errors import InputError

if TYPE_CHECKING:
    from swecore.support.parameters import Scalar
    from swecore.support.progress import Progress

SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Change a parameter, or override a scalar of the file, in SI. See `swecore settings`.",
    ),
]
MethodOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="auto, or one of those that `swecore settings` lists."),
]
PresetOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="A bundle of settings; see `swecore settings`.")
]
ThresholdsOption = Annotated[
    str | None,
    typer.Option(metavar="NAME|FILE", help="Tissue classes: liver, ablation, neutral or a file."),
]
RecipeOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="How to read the input, as saved by the import dialog."),
]
StyleOption = Annotated[
    list[str] | None,
    typer.Option(
        "--style",
        metavar="NAME=VALUE",
        help="Of the figure: panels, methods, marks, width_mm, font_pt, dpi or columns.",
    ),
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Also replace files that ShearScope did not write.")
]


def note(message: str) -> None:
    """Standard output is kept for tables."""
    print(message, file=sys.stderr)


def parse_assignments(assignments: list[str] | None, option: str = "--set") -> "dict[str, Scalar]":
    values: dict[str, Scalar] = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, not {assignment!r}.")
        values[name.strip()] = value.strip()
    return values


@contextmanager
def progress_bar() -> "Iterator[Progress]":
    """A bar on standard error, shown only in a terminal and gone when the work ends."""
    import rich.console
    import rich.progress

    from swecore.support.progress import Progress

    console = rich.console.Console(stderr=True)
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
    )
    hidden = not console.is_terminal
    with rich.progress.Progress(*columns, console=console, transient=True, disable=hidden) as bar:
        task = bar.add_task("Starting", total=1)
        yield Progress(lambda done, label: bar.update(task, completed=done, description=label))
