"""`swecore info`: what ShearScope understands of a file."""

from pathlib import Path
from typing import Annotated

import typer


def info(
    input: Annotated[str, typer.Argument(help="A file, or example:NAME.")],
    recipe: Annotated[
        Path | None, typer.Option(help="How to read the file, as saved by the import dialog.")
    ] = None,
) -> None:
    """Show a file's format, size, spacing and timing."""
    from swecore.io.facts import facts_of
    from swecore.io.inputs import Input
    from swecore.io.reading import repeats_of
    from swecore.io.recipe import load_recipe
    from swecore.pipeline import load

    source = Input(path=input, recipe=load_recipe(recipe) if recipe else None)
    first, *others = repeats_of(source)
    facts = [("File", source.name), *facts_of(load(first))]
    facts += [("Repeats", str(1 + len(others)))] if others else []
    width = max(len(label) for label, _ in facts)
    for label, text in facts:
        print(f"{label:<{width}}  {text}")
