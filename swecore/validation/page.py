"""The manual's accuracy page, in Markdown, with a small picture for each case."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np
from matplotlib.figure import Figure

from swecore import __version__
from swecore.export.drawing import add_colour_bar, draw_image, frame_axes, house_style
from swecore.export.folder import require_own_files
from swecore.export.table import Table
from swecore.maps import Quantity
from swecore.methods import AUTO
from swecore.support.files import replacing
from swecore.support.progress import SILENT, Progress
from swecore.validation.scoring import MIN_SCORED_VISCOSITY_PA_S, WRONG_ERROR
from swecore.validation.tables import case_table, confidence_table, summary_table
from swecore.validation.trials import CaseResult

_PANEL_INCHES = 1.7
_DOTS_PER_INCH = 80

_PAGE = """\
# Accuracy

**Every figure on this page comes from simulation.** None was measured in tissue or in a physical
phantom. The page is the output of this command, on {count} [simulated cases](simulation.md):

    {command}

## Summary

Each figure is the mean over the cases that have it.

{summary}

| Figure | Meaning |
|---|---|
| Speed error | Mean relative error of the pixels shown in the zone. The true speed is √(μ₁/ρ), \
or ω/k for a map of phase speed. The error in Young's modulus is about twice as large. |
| In lesion | The same, within the lesion or layer. |
| Wrong | The share of the pixels shown, anywhere in the picture, whose speed is over \
{wrong:.0%} off. |
| Coverage | The share of the zone that is shown. The zone is where the wave went, from 2 mm off \
the source, without vessels and shadows. |
| μ₁, μ₂ error | Mean relative error of elasticity and viscosity; the latter only where the true \
viscosity is at least {viscosity:g} Pa·s. |

## Does confidence predict error?

Mean speed error (%) of the pixels at each confidence, before any holes are cut, with each pixel's
error capped at 100%. In brackets is the share of the method's pixels. Pixels under 0.5 are holes
by default. The published methods' confidence reflects tracking and fit, not their known bias.
Where no wave went, `wave-inversion` continues the tissue beside it. That happens to be right in
a uniform background and wrong in `push-out-of-reach`, so both are holes.

{confidence}

## Limits

- The defaults were chosen on these cases, so other data may fare worse.
- The simulated tissue is what `wave-inversion` assumes: isotropic, linear, incompressible and
  Kelvin–Voigt. Muscle, tendon, thin plates and vessel walls are not.
- Waves in the image plane are simulated as axisymmetric, which `wave-inversion` also assumes. A
  lesion beside the source is then a ring; a real, compact one will read less accurately.
- The echoes have no attenuation, aberration, sideways motion or change of focus with depth.
- Methods that give group speed are scored against √(μ₁/ρ). In viscous tissue the group speed is
  truly higher, so part of their error there is a difference in meaning.
- The formula case is not a physical wave. It suits `ekf` and no method that fits a wave.

## Cases

Pictures show speed on one scale for each case. Grey pixels are holes.
{cases}"""


def write_page(
    path: Path, results: Sequence[CaseResult], command: str, progress: Progress = SILENT
) -> None:
    """Write the page, and its pictures into the existing folder that `picture_folder` names."""
    folder, sections = picture_folder(path), []
    for index, result in enumerate(results):
        progress.report(index / len(results))
        _save_small(_picture(result), folder / f"{result.name}.png")
        sections.append(
            f"\n### {result.name}\n\n"
            f"{result.case.description}. SNR {result.case.scenario.snr_db:g} dB.\n\n"
            f"![True and measured speed]({quote(folder.name)}/{result.name}.png)\n\n"
            f"{_markdown(case_table(result))}\n"
        )
    text = _PAGE.format(
        count=len(results),
        command=command,
        summary=_markdown(summary_table(results)),
        confidence=_markdown(confidence_table(results)),
        wrong=WRONG_ERROR,
        viscosity=MIN_SCORED_VISCOSITY_PA_S,
        cases="".join(sections),
    )
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def require_own_pictures(page: Path, cases: Iterable[str]) -> None:
    """A picture is ours if it is signed, or if the page that is being replaced shows it."""
    earlier = page.read_text("utf-8", "replace") if page.is_file() else ""
    names = (f"{name}.png" for name in cases)
    require_own_files(picture_folder(page), [each for each in names if f"/{each})" not in earlier])


def picture_folder(page: Path) -> Path:
    return page.with_suffix("")


def _markdown(table: Table) -> str:
    rule = ["---" if column.decimals is None else "--:" for column in table.columns]
    lines = [column.name for column in table.columns], rule, *table.shown()
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _picture(result: CaseResult) -> Figure:
    # "auto" repeats the method that it chose.
    panels = {"Truth": result.truth} | {trial.ran: trial.maps for trial in result.trials}
    panels.pop(AUTO, None)
    true = result.truth[Quantity.SPEED]
    limits = 0.6 * float(np.min(true)), 1.25 * float(np.max(true))
    size = len(panels) * _PANEL_INCHES + 1.1, _PANEL_INCHES + 0.65
    with house_style():
        figure = Figure(figsize=size, layout="compressed")
        row = figure.subplots(1, len(panels), squeeze=False)[0]
        drawn = []
        for axes, (title, maps) in zip(row, panels.items(), strict=True):
            drawn.append(draw_image(axes, maps.image(Quantity.SPEED), limits))
            frame_axes(axes, result.truth.grid.bounds, title)
            axes.label_outer()
        add_colour_bar(row[-1], drawn, "Speed (m/s)")
    return figure


def _save_small(figure: Figure, path: Path) -> None:
    with house_style(), replacing(path) as temporary:
        figure.savefig(
            temporary, dpi=_DOTS_PER_INCH, metadata={"Creator": f"ShearScope {__version__}"}
        )
