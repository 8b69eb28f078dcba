"""The Python interface, which `import swecore` offers. See docs/python.md.

It runs the same pipeline as the window. Results are in SI; ROIs are typed in mm.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import ValidationError

from swecore.analysis.alignment import Alignment, Landmark
from swecore.analysis.lesion import outline_lesion
from swecore.analysis.thresholds import Thresholds, default_thresholds
from swecore.data.result import Result
from swecore.data.roi import MAX_CORNERS, Line, Roi, distinctly_colored, require_few_enough
from swecore.export import accuracy, series, tables
from swecore.export.ablation_tables import sizes_table
from swecore.export.loop_table import measure_loop
from swecore.export.notebook import ShownResult
from swecore.export.overwriting import require_not_an_input
from swecore.export.plot import Plot
from swecore.export.table import Table, paragraphs, save_tables
from swecore.io.inputs import Input
from swecore.io.reading import repeats_of
from swecore.io.recipe import Recipe, load_recipe
from swecore.maps import Quantity
from swecore.methods import name_of
from swecore.methods.base import Method
from swecore.pipeline import Pipeline
from swecore.settings import METHOD, PRESETS, Settings, Trust
from swecore.study.ablation import Margin, coverage_in, read_margins
from swecore.study.ablation_plan import AFTER, BEFORE, MARGIN_LIMITS_M, AblationPlan
from swecore.study.exam import Job
from swecore.study.links import identity_of
from swecore.study.liver import LiverReading, read_liver
from swecore.study.model import Entry, Study
from swecore.study.outcomes import Measured
from swecore.study.running import measure_study, results_in, run_entry
from swecore.study.summary import Series, summarise
from swecore.support.errors import InputError
from swecore.support.parameters import Scalar, explain
from swecore.support.progress import SILENT, Progress
from swecore.support.units import DEGREE, MM

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from swecore.export.wave_plots import WavePlots

Files = str | Path | Sequence[str | Path]
# A recipe, its file, or what that file would hold.
RecipeLike = Recipe | str | Path | Mapping[str, Any] | None

# Shared by all calls, so that trying another method or ROI does not track the echoes again.
_pipeline = Pipeline()


def reconstruct(
    acquisition: Files | Mapping[str, Any],
    /,
    method: str | Method[Any] | None = None,
    *,
    preset: str | None = None,
    recipe: RecipeLike = None,
    progress: Progress = SILENT,
    **settings: Scalar,
) -> Result:
    """The maps of a file, of "example:NAME", or of arrays named as in the plain layout.

    A list of files is one acquisition, whose shots they are.
    Further keywords are settings, as `swecore settings` lists them. Raises `InputError` for what
    cannot be processed; data with no trustworthy wave give NaN maps and `Result.findings`.
    """
    chosen = settings_from(Settings(), method, preset, settings)
    with _opened(acquisition, recipe) as (pipeline, source):
        return ShownResult.of(pipeline.result(source, chosen, progress))


def tracked_motion(
    acquisition: Files | Mapping[str, Any],
    /,
    *,
    recipe: RecipeLike = None,
    progress: Progress = SILENT,
    **settings: Scalar,
) -> dict[str, Any]:
    """The motion that methods get, as arrays in the plain layout, which `reconstruct` takes."""
    from swecore.export.motion import motion_variables

    chosen = settings_from(Settings(), None, None, settings)
    with _opened(acquisition, recipe) as (pipeline, source):
        return motion_variables(pipeline, source, chosen, progress)


def wave_speeds(
    acquisition: Files | Mapping[str, Any],
    /,
    rois: Iterable[Roi] = (),
    *,
    recipe: RecipeLike = None,
    progress: Progress = SILENT,
    **settings: Scalar,
) -> Table:
    """Each ROI's group speed and dispersion curve; with none, of all that the wave crosses."""
    from swecore.export.wave_table import wave_speed_table

    chosen = settings_from(Settings(), None, None, settings)
    with _opened(acquisition, recipe) as (pipeline, source):
        return wave_speed_table(pipeline.waves(source, chosen, progress), tuple(rois), chosen)


def frequency_plots(
    acquisition: Files | Mapping[str, Any],
    /,
    roi: Roi | None = None,
    *,
    recipe: RecipeLike = None,
    progress: Progress = SILENT,
    **settings: Scalar,
) -> "WavePlots":
    """The `spectrum`, `phase_speed` and `attenuation` behind `wave_speeds`, each a `Plot`."""
    from swecore.export.wave_plots import plots_of

    chosen = settings_from(Settings(), None, None, settings)
    with _opened(acquisition, recipe) as (pipeline, source):
        return plots_of(pipeline, source, chosen, roi, progress)


def loop_table(
    path: str | Path,
    rois: Iterable[Roi],
    *,
    recipe: RecipeLike = None,
    progress: Progress = SILENT,
    **settings: Scalar,
) -> Table:
    """Each ROI's value in every distinct map of a scanner's loop, and their median."""
    chosen = settings_from(Settings(), None, None, settings)
    acquisition = _pipeline.recording(_input(path, recipe), chosen).acquisition
    return measure_loop(acquisition, tuple(rois), chosen.of(Trust).min_confidence, progress)


def settings_from(
    base: Settings,
    method: str | Method[Any] | None,
    preset: str | None,
    values: Mapping[str, Scalar],
) -> Settings:
    """`base` changed by a preset, then by a method and single values."""
    if preset is not None and preset not in PRESETS:
        raise InputError(f"There is no preset named {preset!r}. Choose from: {', '.join(PRESETS)}.")
    bundle = PRESETS[preset] if preset else {}
    return base.updated({**bundle, **({METHOD: name_of(method)} if method else {}), **values})


def rectangle(name: str, x_mm: float, z_mm: float, width_mm: float, height_mm: float) -> Roi:
    """An ROI centred at lateral position x and depth z."""
    return _roi(name, "rectangle", x_m=x_mm, z_m=z_mm, width_m=width_mm, height_m=height_mm)


def ellipse(name: str, x_mm: float, z_mm: float, width_mm: float, height_mm: float) -> Roi:
    return _roi(name, "ellipse", x_m=x_mm, z_m=z_mm, width_m=width_mm, height_m=height_mm)


def circle(name: str, x_mm: float, z_mm: float, diameter_mm: float) -> Roi:
    return _roi(name, "circle", x_m=x_mm, z_m=z_mm, diameter_m=diameter_mm)


def polygon(name: str, corners_mm: Sequence[Sequence[float]]) -> Roi:
    """Each corner is (x, z)."""
    return _roi(name, "polygon", points_m=corners_mm)


def outline(
    name: str, result: Result, x_mm: float, z_mm: float, thresholds: Thresholds | None = None
) -> Roi:
    """The lesion around a point, as far as its class reaches."""
    classes = thresholds or default_thresholds(result.maps)
    return Roi(name=name, shape=outline_lesion(result.maps, classes, z_mm * MM, x_mm * MM).shape)


def calliper(name: str, start_mm: Sequence[float], end_mm: Sequence[float]) -> Line:
    """A line between two points, each (x, z), for `Study.with_line`."""
    ends = {"start_m": start_mm, "end_m": end_mm}
    try:
        return Line(name=name, **{end: np.multiply(mm, MM).tolist() for end, mm in ends.items()})
    except ValidationError:
        raise InputError(f"The calliper {name!r} needs two points, each (x, z) in mm.") from None


def new_study(
    sources: Iterable[Files],
    rois: Iterable[Roi] = (),
    methods: Sequence[str | Method[Any]] | Method[Any] = (),
    *,
    title: str = "",
    liver_exam: bool = False,
    preset: str | None = None,
    recipe: RecipeLike = None,
    **settings: Scalar,
) -> Study:
    """A study whose ROIs, methods and settings are shared. Each acquisition enters it once.

    A list of files among the sources is one acquisition, whose shots they are.
    """
    names = list(map(name_of, [methods] if isinstance(methods, str | Method) else methods))
    require_few_enough(rois := tuple(rois))
    study = Study(
        title=title,
        settings=settings_from(Settings(), names[0] if names else None, preset, settings),
        extra_methods=tuple(Settings().updated({METHOD: each}).method for each in names[1:]),
        rois=distinctly_colored(rois),
        job=Job.LIVER_EXAM if liver_exam else Job.RESEARCH,
    )
    listed = [sources] if isinstance(sources, str | Path) else sources
    inputs = [_input(each, recipe) for each in listed]
    if inputs and (given := inputs[0].recipe) and given.scale:
        from swecore.io.pictures.answers import bound_to_first

        bound = bound_to_first(given, [each.path for each in inputs])
        inputs = [each.with_recipe(bound) for each in inputs]
    distinct = {identity_of(each): each for each in inputs}.values()
    return study.adding(*(repeat for each in distinct for repeat in repeats_of(each)))


def new_ablation(
    before: Files,
    after: Files,
    tumour: Roi,
    zone: Roi,
    method: str | Method[Any] | None = None,
    *,
    landmarks_mm: Sequence[Sequence[Sequence[float]]] = (),
    shift_mm: Sequence[float] | None = None,
    turn_deg: float = 0.0,
    margin_mm: float = 5.0,
    recipe: RecipeLike = None,
    **settings: Scalar,
) -> Study:
    """A study of the tumour on one acquisition and the ablated zone on another.

    Align them by `landmarks_mm`, each an (x, z) before and an (x, z) after. Or say how the tumour
    moved: by `shift_mm`, (0, 0) if not at all, and `turn_deg` clockwise about its middle.
    """
    if bool(len(landmarks_mm)) == (shift_mm is not None) or (turn_deg and shift_mm is None):
        raise InputError(
            "Give either landmarks, or a shift with any turn. If nothing moved, the shift is 0,0."
        )
    try:
        plan = AblationPlan(tumour=tumour.name, zone=zone.name, margin_m=margin_mm * MM)
        if shift_mm is None:
            pairs = np.multiply(landmarks_mm, MM).tolist()
            alignment = Alignment.fitted([Landmark(own_m=a, reference_m=b) for a, b in pairs])
        else:
            middle = tumour.shape.bounds.centre
            alignment = Alignment.by_hand(middle, np.multiply(shift_mm, MM), turn_deg * DEGREE)
    except (TypeError, ValueError):
        raise InputError(
            "An ablation needs places as (x, z) in mm, a turn within ±180°, and a margin of "
            f"{MARGIN_LIMITS_M[0] / MM:g} to {MARGIN_LIMITS_M[1] / MM:g} mm."
        ) from None
    study = Study(job=Job.ABLATION, settings=settings_from(Settings(), method, None, settings))
    study = study.adding(_input(before, recipe), _input(after, recipe)).replace(ablation=plan)
    for entry, group, roi in zip(study.entries, (BEFORE, AFTER), (tumour, zone), strict=True):
        study = study.with_entry(entry.id, group=group, rois=(roi,))
    return study.with_alignment(alignment)


def analyse(study: Study, progress: Progress = SILENT) -> "Analysis":
    """Run every method on every acquisition. One that fails is listed in `measured.failures`."""
    return Analysis(measure_study(study, _pipeline, progress))


class Analysis:
    """A study's numbers, and all that can be made of them.

    Where an acquisition is asked for, it is by its position in the study; the default is the
    first that counts.
    """

    def __init__(self, measured: Measured) -> None:
        self.measured = measured

    def _repr_html_(self) -> str:
        return self.summary_table()._repr_html_() + paragraphs(self.measured.failures)

    @property
    def summary(self) -> tuple[Series, ...]:
        return summarise(self.measured)

    @property
    def liver(self) -> tuple[LiverReading, ...]:
        return read_liver(self.measured)

    @property
    def margins(self) -> tuple[Margin, ...]:
        """An ablation's, the least first."""
        return read_margins(self.measured)

    def sizes_table(self) -> Table:
        return sizes_table(self.measured)

    def measurement_table(self) -> Table:
        return tables.measurement_table(self.measured)

    def summary_table(self) -> Table:
        return tables.summary_table(self.measured)

    def methods_table(self) -> Table:
        return tables.methods_table(self.measured)

    def accuracy_table(self) -> Table:
        """Bias, RMSE, repeatability and contrast by method; see `Study.with_nominal`."""
        return accuracy.accuracy_table(self.measured)

    def bias_plot(self) -> Plot:
        return accuracy.bias_plot(self.measured)

    def profiles_plot(
        self,
        acquisition: int | None = None,
        *,
        calliper: str | None = None,
        quantity: Quantity | str = Quantity.YOUNGS_MODULUS,
    ) -> Plot:
        """Every method and repeat along a calliper, or else across the stiffest known ROI."""
        entry = self._entry(acquisition)
        return accuracy.profiles_plot(
            self.measured, self.results_of, entry, calliper, Quantity(quantity)
        )

    def series_plot(
        self, *roi_names: str, quantity: Quantity | str = Quantity.YOUNGS_MODULUS
    ) -> Plot:
        """These ROIs, or all, against their positions; see `Study.with_positions`."""
        return series.series_plot(self.measured, Quantity(quantity), roi_names)

    def anisotropy_table(self) -> Table:
        """The speeds along and across the fibres, where the positions are probe angles."""
        return series.anisotropy_table(self.measured)

    def anisotropy_plot(self, *roi_names: str) -> Plot:
        return series.anisotropy_plot(self.measured, roi_names)

    def save_tables(self, path: str | Path) -> None:
        """Every table as xlsx, or the measurements as CSV."""
        save_tables(path, tables.study_tables(self.measured))

    def results(self, acquisition: int | None = None) -> list[Result]:
        """One acquisition's maps, by each method that could make them."""
        return [ShownResult.of(each) for each in self.results_of(self._entry(acquisition))]

    def results_of(self, entry: Entry) -> list[Result]:
        attempts = run_entry(self.measured.study, entry, _pipeline)
        if not (results := results_in(attempts)):
            raise InputError(next(iter(attempts.values())))
        return results

    def figure(
        self, acquisition: int | None = None, quantity: Quantity | str | None = None, **style: Any
    ) -> "Figure":
        """The B-mode with its ROIs, and each method's map on one scale.

        Further keywords are those of `maps_figure`, and change the study's own style.
        """
        from swecore.export.figures import study_figure

        entry, study, colors = self._entry(acquisition), self.measured.study, self.measured.colors
        results, covered = self.results_of(entry), coverage_in(self.measured, entry)
        return study_figure(study, entry, results, colors, quantity, coverage=covered, **style)

    def save_figure(self, path: str | Path, acquisition: int | None = None, **style: Any) -> None:
        from swecore.export.figures import save_figure

        save_figure(self.figure(acquisition, **style), self._output(path))

    def save_report(
        self, path: str | Path, acquisition: int | None = None, *, overwrite: bool = False
    ) -> None:
        """As a .pdf, or as a .dcm for a PACS. It prints the study's `patient` and `exam`."""
        from swecore.export.report.document import save_report

        pictured = None if acquisition is None else self._entry(acquisition)
        save_report(path, self.measured, self.results_of, pictured, overwrite=overwrite)

    def save_movie(self, path: str | Path, acquisition: int | None = None) -> None:
        from swecore.export.figures import statement
        from swecore.export.movie import save_movie

        entry = self._entry(acquisition)
        waves = _pipeline.waves(entry.input, self.measured.study.settings_for(entry))
        shots = {wave.name: wave.motion for wave in waves}
        results, for_patient = self.results_of(entry), self.measured.study.job is not Job.RESEARCH
        remark = statement(results, for_patient=for_patient)
        save_movie(self._output(path), shots, results[0].bmode, remark=remark)

    def save_everything(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """The workbook, the figure, the report and every acquisition's maps."""
        from swecore.export.study_folder import save_everything

        save_everything(Path(folder), self.measured, self.results_of, overwrite=overwrite)

    def _output(self, path: str | Path) -> Path:
        """A picture can be an input too."""
        require_not_an_input(Path(path), self.measured.study.input_files)
        return Path(path)

    def _entry(self, position: int | None) -> Entry:
        entries = self.measured.study.entries
        return self.measured.typical_entry() if position is None else entries[position]


@contextmanager
def _opened(
    acquisition: Files | Mapping[str, Any], recipe: RecipeLike
) -> Iterator[tuple[Pipeline, Input]]:
    if not isinstance(acquisition, Mapping):
        yield _pipeline, _input(acquisition, recipe)
        return
    # By way of a file, so that arrays meet exactly the checks that files do.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "arrays.npz"
        np.savez(path, **{name: each for name, each in acquisition.items() if each is not None})
        yield Pipeline(), _input(path, recipe)


def _input(path: Files, recipe: RecipeLike) -> Input:
    if isinstance(recipe, str | Path):
        recipe = load_recipe(Path(recipe))
    elif isinstance(recipe, Mapping):
        try:
            recipe = Recipe.model_validate(recipe)
        except ValidationError as error:
            raise InputError(f"{explain(error)} Correct the recipe.") from None
    if not isinstance(path, str | os.PathLike):
        return Input.combining([_input(each, recipe) for each in path])
    source = Input(path=str(path), recipe=recipe)
    return source if source.example else source.replace(path=str(Path(path).absolute()))


def _roi(name: str, kind: str, **lengths_mm: Any) -> Roi:
    shape = {field: np.multiply(value, MM).tolist() for field, value in lengths_mm.items()}
    try:
        return Roi.model_validate({"name": name, "shape": {"kind": kind, **shape}})
    except ValidationError:
        needs = (
            f"three or more corners, up to {MAX_CORNERS}"
            if kind == "polygon"
            else "a size above zero"
        )
        raise InputError(f"The {kind} {name!r} needs numbers in mm, and {needs}.") from None
