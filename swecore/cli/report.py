"""`swecore report`: a study's report, with the patient's and the exam's fields."""

from pathlib import Path
from typing import Annotated

import typer

from swecore.cli.terminal import OverwriteOption, note, progress_bar
from swecore.support.errors import InputError

Fields = list[str] | None


def report(
    study_file: Annotated[Path, typer.Argument(metavar="STUDY", help="A .shearscope file.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .pdf, or a .dcm for a PACS.")
    ],
    patient: Annotated[
        Fields, typer.Option(metavar="FIELD=TEXT", help="An identifier to print, such as id=123.")
    ] = None,
    exam: Annotated[
        Fields, typer.Option(metavar="FIELD=TEXT", help="Such as fasting_h=6 or probe=C5-1.")
    ] = None,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Leave out the identifiers ticked in the study.")
    ] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a study's report. The study itself is not changed."""
    from swecore.api import analyse
    from swecore.export.formats import REPORT
    from swecore.export.overwriting import require_destination
    from swecore.study.exam import IDENTIFIER_LABELS, with_fields
    from swecore.study.storage import load_study

    study, identifiers = load_study(study_file), _fields(patient)
    require_destination(REPORT.require(output), study.input_files)
    ticked = () if anonymous else study.patient.disclosed
    disclosed = tuple(each for each in IDENTIFIER_LABELS if each in (*ticked, *identifiers))
    study = study.replace(
        patient=with_fields(study.patient, identifiers).replace(disclosed=disclosed),
        exam=with_fields(study.exam, _fields(exam)),
    )
    with progress_bar() as progress:
        analyse(study, progress=progress).save_report(output, overwrite=overwrite)
    named = [f"{IDENTIFIER_LABELS[k]}: {v}" for k, v in study.patient.identifiers().items()]
    note(f"Saved {output}, with {'; '.join(named) or 'no identifiers'}.")


def _fields(assignments: Fields) -> dict[str, str]:
    if malformed := [each for each in assignments or () if "=" not in each]:
        raise InputError(f"Write {malformed[0]!r} as FIELD=TEXT.")
    return dict(each.split("=", 1) for each in assignments or ())
