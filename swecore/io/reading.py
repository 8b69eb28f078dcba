"""Recognise a file's format and read it. Each format's library is imported only when needed."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from swecore.data.acquisition import Acquisition
from swecore.io import channels, custom, duke, plain, strips, uff, ultrasonix, verasonics
from swecore.io.containers import CONTAINER_SUFFIXES, first_bytes, open_container
from swecore.io.draft import Draft, finish, no_spacing
from swecore.io.errors import NeedsRecipe, channel_data, naming, needs_recipe
from swecore.io.inputs import Input, qiba_files
from swecore.io.pictures import files as picture_files
from swecore.io.recipe import AS_IT_COMES, Recipe
from swecore.io.variables import Group, Variable
from swecore.support.errors import InputError
from swecore.support.progress import SILENT, Progress

__all__ = ["FILE_SUFFIXES", "NeedsRecipe", "importable_arrays", "read", "read_draft", "repeats_of"]

FILE_SUFFIXES = (*CONTAINER_SUFFIXES, *ultrasonix.SUFFIXES, *picture_files.SUFFIXES, ".bin")

_MAX_REPEATS = 200
# What Verasonics and zea call echoes that have not been beamformed.
_CHANNEL_DATA = {"RcvData", "raw_data"}
# Verasonics structs whose matrices describe the scanner.
_SCANNER_SETTINGS = {"Trans", "TX", "TW", "TGC", "Receive", "Resource", "PData", "Media", "Recon"}


def read(source: Input, progress: Progress = SILENT) -> Acquisition:
    """Raises `NeedsRecipe` if the import dialog can help, and `InputError` if nothing can."""
    with naming(source.name):
        if picture_files.is_picture(path := Path(source.path)):
            from swecore.io.pictures.reading import read_picture

            screen = picture_files.open_screen(path)
            return read_picture(screen, source.recipe or Recipe(), progress)
        if source.recipe and source.recipe.scale:
            raise InputError("The recipe is for a scanner's picture, which this file is not.")
        draft = read_draft(source, progress)
        # Echoes open without a spacing, as a mere picture, only once the user has been asked.
        if draft.holds.is_echo and draft.missing_axes and source.recipe is None:
            raise no_spacing(draft)
        return finish(draft)


def read_draft(source: Input, progress: Progress = SILENT) -> Draft:
    """As much as the file and its recipe say, which is enough for a preview."""
    recipe, paths = source.recipe or AS_IT_COMES, source.strips()
    if recipe.strip_files and recipe.strip_files[0] != source.name:
        raise needs_recipe(f"The recipe joins the strips that start with {recipe.strip_files[0]}.")
    parts: list[list[Draft]] = []
    for number, path in enumerate(paths):
        with naming(path.name) if number else nullcontext():
            share = progress.part(number / len(paths), (number + 1) / len(paths))
            parts += _read_strips(path, recipe, share)
    if len({len(shots) for shots in parts}) > 1:
        raise InputError("The strips differ in their number of shots. Choose one acquisition's.")
    by_shot = zip(*parts, strict=True)
    return Draft.of_shots([strips.side_by_side(each, recipe.line_delay_s) for each in by_shot])


def repeats_of(source: Input) -> tuple[Input, ...]:
    """An input for each slice of its recipe's "repeat" axis; with no such axis, itself."""
    if (recipe := source.recipe) is None or "repeat" not in recipe.axes or source.example:
        return (source,)
    with (
        naming(source.name),
        open_container(Path(source.path)) or nullcontext(Group("", {})) as root,
    ):
        if (count := custom.length_of(root, recipe, "repeat")) > _MAX_REPEATS:
            raise needs_recipe(f"It would hold {count} repeats, and the limit is {_MAX_REPEATS}.")
    return tuple(source.with_recipe(recipe.for_repeat(number + 1)) for number in range(count))


def importable_arrays(root: Group) -> list[Variable]:
    """The variables that could hold a picture or a movie."""
    skipped = _CHANNEL_DATA | (_SCANNER_SETTINGS if "Trans" in root.members else set())
    rest = Group("", {name: each for name, each in root.members.items() if name not in skipped})
    return [
        node
        for node in rest.walk()
        if isinstance(node, Variable) and node.is_picture
        if _CHANNEL_DATA.isdisjoint(node.name.split("/"))
    ]


def _read_strips(path: Path, recipe: Recipe, progress: Progress) -> list[list[Draft]]:
    """Each strip in a file, as a list of its shots."""
    trio = qiba_files(path)
    if missing := [each.name for each in trio if not each.is_file()]:
        raise InputError(
            f"{missing[0]} is missing. Keep a QIBA acquisition's three files together."
        )
    with open_container(trio[0] if trio else path) or nullcontext() as root:
        count = recipe.strips_per_file
        if root is None:
            draft = _read_scanner_file(path, recipe, progress)
        elif recipe.variable is not None:
            draft = custom.read_array(root, recipe, progress)
            count *= custom.length_of(root, recipe, "strip")
        elif trio:
            draft = verasonics.read_qiba(root, trio[1], trio[2], recipe.push)
        else:
            draft = _read_known_layout(root, recipe, progress)
        objections = custom.objections(draft, recipe, root)

        def amended(shot: Draft) -> Draft:
            shot = custom.amended(shot, recipe, root)
            return replace(shot, faults={**shot.faults, **objections})

        by_strip = zip(*(strips.split(shot, count) for shot in draft.shots), strict=True)
        return [list(map(amended, strip)) for strip in by_strip]


def _read_scanner_file(path: Path, recipe: Recipe, progress: Progress) -> Draft:
    head = first_bytes(path)
    if not ultrasonix.recognises(head):
        if path.suffix.lower() == ".daq":
            raise channel_data()
        raise InputError(
            "This is not a kind of file that ShearScope reads, or its start is damaged. It reads "
            "NumPy, MATLAB (v5 on), HDF5, USTB, Ultrasonix, QIBA and DICOM files, and "
            "screenshots; save other data as .npz or .mat."
        )
    if recipe.variable is not None:
        raise needs_recipe(f"It has no array named {recipe.variable}, which the recipe asks for.")
    return ultrasonix.read_ultrasonix(path, recipe.setup.sound_speed, progress)


def _read_known_layout(root: Group, recipe: Recipe, progress: Progress) -> Draft:
    if plain.recognises(root):
        return plain.read_plain(root, progress)
    if channels.recognises(root):
        return channels.read_channels(root, recipe.setup, progress)
    if duke.recognises(root):
        return duke.read_duke(root, progress)
    if verasonics.recognises(root):
        return verasonics.read_workspace(root, recipe.push, recipe.setup, progress)
    if uff.recognises(root):
        return uff.read_uff(root, recipe.setup, progress)
    structs = [
        each
        for each in root.walk(1)
        if isinstance(each, Group) and (plain.recognises(each) or channels.recognises(each))
    ]
    if len(structs) == 1:
        return _read_known_layout(structs[0], recipe, progress)
    raise _unknown_layout(root)


def _unknown_layout(root: Group) -> InputError:
    if arrays := importable_arrays(root):
        names = ", ".join(each.name for each in arrays[:4]) + (", …" if len(arrays) > 4 else "")
        return needs_recipe(f"It does not give the layout and axes (z_m, x_m) of {names}.")
    if "RcvData" in root:
        return InputError(
            "It holds RcvData without the Trans, TX, Receive and Event that say how to beamform "
            "it. Save the whole workspace."
        )
    if any(n.name.rpartition("/")[2] in _CHANNEL_DATA for n in root.walk()):
        return channel_data()
    if "Trans" in root:
        return InputError(
            "It holds a Verasonics sequence's settings but no echoes. "
            "Save the workspace with IData and QData, or IQData."
        )
    try:
        _open_all(root)
    except InputError as error:
        return error
    return InputError("It holds no array of two or more dimensions. Save the frames or the map.")


def _open_all(root: Group) -> None:
    """Raise the complaint of the first variable that cannot be read, such as a pickle."""
    for group in (root, *(node for node in root.walk() if isinstance(node, Group))):
        for member in group.members.values():
            member()
