"""The manual's accuracy page, in Markdown, with a sheet of pictures."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from swecore.export.folder import require_own_files
from swecore.export.table import Table
from swecore.support.files import replacing
from swecore.support.units import MM
from swecore.validation.measured import MeasuredResult
from swecore.validation.pictures import save_sheet
from swecore.validation.scoring import MIN_SCORED_VISCOSITY_PA_S, ROI_INSET, TILE_M, WRONG_ERROR
from swecore.validation.tables import (
    by_set,
    cases_table,
    confidence_table,
    interval_table,
    mean_scores_table,
)
from swecore.validation.trials import CaseResult

_CASES_PICTURE, _MEASURED_PICTURE = "cases.png", "measured.png"

_OPENING = """\
# Accuracy

**Every figure on this page comes from [simulation](simulation.md)**{exception}. \
The page is the output of this command:

    {command}

Each figure in a summary is the mean over the cases that have it. \
[What the figures mean](#what-the-figures-mean).
"""

_SETS = {
    "held-out": "Three-dimensional waves and a scanner's faults. No default was chosen on these.",
    "tuning": "Of the same kinds. The defaults were chosen on these, so they flatter.",
    "ideal": "Ideal sources, two-dimensional waves and plain echoes, as in the two papers. They "
    "share the inversion's symmetry, and defaults were chosen on them too, so they flatter most.",
}

_MEASURED = """\
## A measured phantom

Four repeats of one push, beside a stiff ball about 10 mm wide, on a Verasonics scanner with an
L7-4 probe. The data are the University of Oslo's `ARFI_dataset`, from the UltraSound ToolBox
(CC BY 4.0), read back from the film `wave.mp4` of clstb/arfi-beamforming at 2dae2f5, which states
no licence. They do not come with ShearScope.

{table}

![The whole record beside each push]({picture})

The lesion is the mean within 3 mm of its centre, and the background is the median of an 8 mm
square. False is the share of the pixels shown over 7 mm from that centre whose speed is over
{wrong:.0%} from the background's.

- **There is no certified truth**, so this shows repeatability and not accuracy. A fit of peak times
  gives 61 to 67 kPa in the lesion and 20.4 kPa around it.
- Velocity was read from the film's colours. It is smoothed over six frames and clipped near the
  push, and it does not test tracking. The axes and the frame rate are inferred from the authors'
  code.
- It is one phantom on one scanner, and it was looked at while the methods were written.
"""

_CLOSING = f"""\
## What the figures mean

| Figure | Meaning |
|---|---|
| Lesion bias, error | The error of the mean Young's modulus in an ROI that keeps \
{ROI_INSET:.0%} of the lesion's radius clear of its edge: signed for a case, and its size in a \
summary. There is none if under half of the ROI is shown. |
| Speed error | Mean relative error of the pixels shown in the zone. The true speed is √(μ₁/ρ), \
or ω/k for a map of phase speed. The error in Young's modulus is about twice as large. |
| Shown | The share of the zone that is shown. The zone is where a wave went, from 2 mm off its \
source, without vessels and shadows. A method that refuses a case shows none of it. |
| Wrong | The share of the pixels shown, anywhere in the picture, whose speed is over \
{WRONG_ERROR:.0%} off. |
| μ₁, μ₂ error | Mean relative error of elasticity and viscosity; the latter only where the true \
viscosity is at least {MIN_SCORED_VISCOSITY_PA_S:g} Pa·s. |
| Held | The share whose 95% interval holds the true Young's modulus: of the pixels shown in the \
zone, of the means of the {TILE_M / MM:g} mm squares that tile it, and of the lesions' ROIs. |
| Half-width | The median of `modulus_uncertainty` in the zone. |

## Limits

- No figure comes from living tissue. The [simulator's limits](simulation.md#limits) all apply.
- The simulated tissue is what `wave-inversion` assumes: isotropic, linear, incompressible and
  Kelvin–Voigt. Muscle, tendon, thin plates and vessel walls are not.
- The held-out cases come from the same simulator as the tuning cases, and each is one draw of
  speckle and noise.
- Methods that give group speed are scored against √(μ₁/ρ). In viscous tissue the group speed is
  truly higher, so part of their error there is a difference in meaning.
- The formula case is not a physical wave. It suits `ekf` and no method that fits a wave.
"""


def write_page(
    path: Path, results: Sequence[CaseResult], measured: MeasuredResult | None, command: str
) -> None:
    """Write the page, and its pictures into the existing folder that `picture_folder` names.

    The first set of cases is given in full, and the others in brief.
    """
    folder, (first, *others) = picture_folder(path), by_set(results).items()
    exception = ", but for those of the measured phantom" if measured else ""
    save_sheet(folder / _CASES_PICTURE, [(r.name, r.truth, r.trials[0].maps) for r in first[1]])
    parts = [
        _OPENING.format(exception=exception, command=command),
        _summaries(*first),
        _details(first[1], f"{quote(folder.name)}/{_CASES_PICTURE}"),
    ]
    if measured:
        pairs = [
            (f"Whole, and push {n}", measured.whole, m) for n, m in enumerate(measured.pushes, 1)
        ]
        save_sheet(folder / _MEASURED_PICTURE, pairs)
        table, picture = _markdown(measured.table()), f"{quote(folder.name)}/{_MEASURED_PICTURE}"
        parts.append(_MEASURED.format(table=table, picture=picture, wrong=WRONG_ERROR))
    for title, members in others:
        # The held-out cases have already compared the methods on waves of this kind.
        brief = [replace(each, trials=each.trials[:1]) for each in members]
        parts.append(_summaries(title, brief if title == "tuning" else members))
    parts.append(_CLOSING)
    with replacing(path) as temporary:
        temporary.write_text("\n".join(parts), encoding="utf-8")


def require_own_pictures(page: Path) -> None:
    """A picture is ours if it is signed, or if the page that is being replaced shows it."""
    earlier = page.read_text("utf-8", "replace") if page.is_file() else ""
    names = _CASES_PICTURE, _MEASURED_PICTURE
    require_own_files(picture_folder(page), [each for each in names if f"/{each})" not in earlier])


def picture_folder(page: Path) -> Path:
    return page.with_suffix("")


def _summaries(title: str, results: Sequence[CaseResult]) -> str:
    tables = [
        table for table in (mean_scores_table(results), interval_table(results)) if table.rows
    ]
    paragraphs = f"## {title.capitalize()} cases", _SETS[title], *map(_markdown, tables)
    return "\n\n".join(paragraphs) + "\n"


def _details(results: Sequence[CaseResult], picture: str) -> str:
    method = results[0].trials[0].method
    paragraphs = (
        f"### Each case, by `{method}`",
        _markdown(cases_table(results)),
        "The true Young's modulus is on the left of each pair. Grey pixels are holes.",
        f"![True and measured Young's modulus]({picture})",
        "### Does confidence predict error?",
        "Mean speed error (%) of the pixels at each confidence, before any holes are cut, with\n"
        "each pixel's error capped at 100%. In brackets is the share of its method's pixels. Any\n"
        "under 0.5 are holes by default. The published methods' confidence reflects tracking and\n"
        "fit, not their known bias.",
        _markdown(confidence_table(results)),
    )
    return "\n\n".join(paragraphs) + "\n"


def _markdown(table: Table) -> str:
    rule = ["---" if column.decimals is None else "--:" for column in table.columns]
    lines = [column.name for column in table.columns], rule, *table.shown()
    return "\n\n".join(["\n".join(f"| {' | '.join(line)} |" for line in lines), *table.notes])
