"""Let one answer about a bar's scale serve the pictures that look the same, and no others."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from swecore.io.inputs import Input
from swecore.io.pictures.box import Box
from swecore.io.pictures.choices import Corrections
from swecore.io.pictures.files import is_picture, open_screen
from swecore.io.pictures.layout import ScreenLayout, find_layout
from swecore.io.pictures.legend import are_alike, legend_of
from swecore.io.recipe import Recipe
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress

# Under half of the 5% in which scanners step their opacity.
_OPACITY_SLACK = 0.02


def layout_of(source: Input, progress: Progress = SILENT) -> ScreenLayout:
    recipe = source.recipe or Recipe()
    return find_layout(open_screen(Path(source.path)), recipe.corrections, recipe.pane, progress)


def with_legends(recipe: Recipe, layout: ScreenLayout) -> Recipe:
    """The recipe, bound to the labels of the screen on which it was made."""
    scale, ruler = recipe.scale, recipe.ruler
    if scale and layout.bar:
        scale = scale.replace(legend=legend_of(layout.pixels, layout.bar.box))
    if ruler:
        ruler = ruler.replace(legend=legend_of(layout.pixels, ruler.box))
    return recipe.replace(scale=scale, ruler=ruler)


def scale_fits(recipe: Recipe, layout: ScreenLayout) -> bool:
    """A scale with no legend, as typed by hand, is taken on trust."""
    if recipe.scale is None or recipe.scale.legend is None:
        return True
    bar = layout.bar
    return bool(bar and are_alike(recipe.scale.legend, legend_of(layout.pixels, bar.box)))


def ruler_fits(recipe: Recipe, layout: ScreenLayout) -> bool:
    if (ruler := recipe.ruler) is None:
        return True
    if ruler.box & Box.whole(layout.pixels.shape) != ruler.box:
        return False
    return not ruler.legend or are_alike(ruler.legend, legend_of(layout.pixels, ruler.box))


def answered(source: Input, earlier: Iterable[Recipe | None]) -> Input:
    """A picture with no recipe, given the scale and ruler of earlier ones that look the same.

    The panes, the frame and the opacity can change from one picture to the next with no sign in
    the labels. They are found afresh, though a given opacity stands if this picture bears it out.
    """
    recipes = [each for each in dict.fromkeys(earlier) if each and (each.scale or each.ruler)]
    if source.recipe or source.example or not recipes:
        return source
    found = Recipe()
    with suppress(InputError, OSError):
        if not is_picture(Path(source.path)):
            return source
        for each in recipes:
            marked = Recipe(corrections=Corrections(bar=each.corrections.bar))
            with suppress(InputError):
                layout = layout_of(source.replace(recipe=marked))
                if each.scale and each.scale.legend and scale_fits(each, layout):
                    opacity = _borne_out(each, layout) or found.corrections.opacity
                    found = found.replace(
                        holds=each.holds,
                        scale=each.scale,
                        corrections=marked.corrections.replace(opacity=opacity),
                    )
                if each.ruler and each.ruler.legend and ruler_fits(each, layout):
                    found = found.replace(ruler=each.ruler)
    return source if found == Recipe() else source.replace(recipe=found)


def _borne_out(recipe: Recipe, layout: ScreenLayout) -> float | None:
    """The recipe's opacity, if it is among those that explain this picture's colours."""
    given, fit = recipe.corrections.opacity, layout.fit
    if given and fit and fit.low - _OPACITY_SLACK <= given <= fit.high + _OPACITY_SLACK:
        return given
    return None


def bound_to_first(recipe: Recipe, paths: Sequence[str]) -> Recipe:
    """A scale typed by hand, for many pictures, is that of the first and of those like it.

    Raises `InputError` if more of them show some other scale, since that may be the one meant.
    """
    if recipe.scale is None or recipe.scale.legend or len(paths) < 2:
        return recipe

    def legend(path: str) -> str | None:
        with suppress(InputError, OSError):
            layout = layout_of(Input(path=path, recipe=recipe))
            return legend_of(layout.pixels, layout.bar.box) if layout.bar else None
        return None

    groups: dict[str, list[str]] = {}
    for path, own in zip(paths, SILENT.map(legend, paths), strict=True):
        if own:
            alike = next((each for each in groups if are_alike(each, own)), own)
            groups.setdefault(alike, []).append(Path(path).name)
    if not groups:
        return recipe
    first, commonest = next(iter(groups)), max(groups, key=lambda each: len(groups[each]))
    if first != commonest:
        raise InputError(
            f"The bars of {groups[first][0]} and {groups[commonest][0]} have different labels, and "
            f"the recipe does not say which is {recipe.scale}. Save it from one in the window."
        )
    return recipe.replace(scale=recipe.scale.replace(legend=first))
