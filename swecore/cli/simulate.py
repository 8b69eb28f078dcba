"""`swecore simulate`: write a simulated acquisition, with its truth."""

from pathlib import Path
from typing import Annotated

import typer

from swecore.cli.terminal import OverwriteOption, progress_bar
from swecore.support.errors import InputError


def simulate(
    name: Annotated[
        str, typer.Argument(help="An example, a validation case, or your own .json description.")
    ] = "needle-phantom",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .npz, .mat or .h5 file to write.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Sets the speckle and the noise.")] = 1,
    snr: Annotated[float | None, typer.Option(help="Replaces the SNR, in dB.")] = None,
    show_names: Annotated[bool, typer.Option("--list", help="List the names.")] = False,
    describe: Annotated[
        bool, typer.Option("--describe", help="Print the description as JSON, to edit.")
    ] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Simulate a shear wave and its echoes, and save them in the plain array layout."""
    from pydantic import ValidationError

    from swecore.export.overwriting import require_replaceable
    from swecore.export.plain import ARRAY_SUFFIXES, write_acquisition
    from swecore.simulation import acquiring
    from swecore.simulation.catalogue import find_scenario
    from swecore.support.parameters import explain

    if show_names:
        _print_names()
        return
    scenario = find_scenario(name)
    try:
        scenario = scenario if snr is None else scenario.replace(snr_db=snr)
    except ValidationError as error:
        raise InputError(explain(error)) from None
    if describe:
        print(scenario.model_dump_json(indent=2))
        return
    if output is None or output.suffix.lower() not in ARRAY_SUFFIXES:
        raise InputError(f"Give -o a file to write, ending in one of {', '.join(ARRAY_SUFFIXES)}.")
    if not overwrite:
        require_replaceable(output, by_frames=True)
    with progress_bar() as progress:
        write_acquisition(output, acquiring.simulate(scenario, seed, progress), overwrite=overwrite)
    print(f"Wrote {output}: simulated, with seed {seed} and an SNR of {scenario.snr_db:g} dB.")


def _print_names() -> None:
    from swecore.simulation.cases import CASE_SETS, CASES
    from swecore.simulation.examples import EXAMPLES

    width = max(map(len, [*EXAMPLES, *CASES]))
    print("Examples")
    for name, example in EXAMPLES.items():
        print(f"  {name:{width}}  {example.title}")
    for title, cases in CASE_SETS.items():
        print(f"\n{title.capitalize()} cases")
        for name, case in cases.items():
            print(f"  {name:{width}}  {case.description}; {case.scenario.snr_db:g} dB")
