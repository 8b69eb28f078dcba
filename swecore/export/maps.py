"""Save maps, classes and ROI masks for other programs. Values are in SI, as their names say."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from swecore import __version__
from swecore.analysis.thresholds import NO_CLASS, Thresholds, classify
from swecore.data.grid import CartesianGrid, Image
from swecore.data.result import Result
from swecore.data.roi import Roi
from swecore.export.overwriting import require_replaceable
from swecore.export.plain import ARRAY_SUFFIXES, bmode_variables, map_variables, write_variables
from swecore.export.raster import raster_grid, write_nrrd
from swecore.support.arrays import Array
from swecore.support.errors import InputError

MAP_SUFFIXES = (*ARRAY_SUFFIXES, ".nrrd", ".tif", ".tiff")

CLASS_LAYER = "tissue_class"
# 0 outside every ROI, else the ROI's place in the list from 1. Later ROIs cover earlier ones.
ROI_LAYER = "roi_labels"


def write_maps(
    path: Path | str,
    result: Result,
    thresholds: Thresholds,
    rois: Sequence[Roi] = (),
    *,
    layer: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write the format that the suffix names, one of `MAP_SUFFIXES`.

    NRRD and TIFF files hold every map, the classes and each ROI's mask as channels, or only
    `layer`: a `Quantity`, `CLASS_LAYER` or `ROI_LAYER`. A fan is resampled onto square pixels.
    Without `overwrite`, no file is replaced but an earlier result.
    """
    path = Path(path)
    require_map_suffix(path)
    if result.is_preview:
        raise InputError("This map is only a preview. Wait for the full one.")
    if not overwrite:
        require_replaceable(path)
    classes = classify(result.maps, thresholds)
    notes = _provenance(result, thresholds, rois)
    if path.suffix.lower() in ARRAY_SUFFIXES:
        variables = map_variables(result.maps) | {CLASS_LAYER: classes} | notes
        if rois:
            variables["roi_masks"] = np.dstack([roi.mask(result.maps.grid) for roi in rois])
        variables |= bmode_variables(result.bmode) if result.bmode else {}
        write_variables(path, variables, overwrite=True)
        return
    grid = raster_grid(result.maps.grid)
    channels = _channels(result, classes, rois, grid, layer)
    if path.suffix.lower() == ".nrrd":
        write_nrrd(path, channels, grid, notes)
    else:
        from swecore.export.imagej import write_tiff

        write_tiff(path, channels, grid, notes, rois)


def require_map_suffix(path: Path) -> None:
    """For refusing an output's name before any work is done."""
    if path.suffix.lower() not in MAP_SUFFIXES:
        raise InputError(f"{path.name}: end the name with one of {', '.join(MAP_SUFFIXES)}.")


def _provenance(result: Result, thresholds: Thresholds, rois: Sequence[Roi]) -> dict[str, Any]:
    return (
        ({"source": result.source_kind} if result.source_kind else {})
        | {
            "speed_kind": result.maps.speed_kind.name.lower(),
            "density_kg_m3": result.maps.density_kg_m3,
            "method": result.method,
            "settings": (result.provenance and result.provenance.settings)
            or json.dumps(result.settings.all_values()),
            "findings": json.dumps([asdict(finding) for finding in result.findings]),
            "simulated": int(result.is_simulated),
            "diagnosis": " ".join(finding.message for finding in result.findings),
            "class_names": [each.name for each in thresholds.classes],
            "threshold_source": thresholds.source,
            "thresholds": json.dumps(thresholds.model_dump(mode="json")),
            "shearscope_version": __version__,
        }
        | ({"length_unit": "px"} if result.maps.length_unit == "px" else {})
        | ({"roi_names": [roi.name for roi in rois]} if rois else {})
    )


def _channels(
    result: Result, classes: Array, rois: Sequence[Roi], grid: CartesianGrid, layer: str | None
) -> dict[str, Array]:
    maps = result.maps

    def resampled(values: Array) -> Array:
        return Image(maps.grid, values).on(grid).astype(np.float32)

    channels = {quantity.value: resampled(maps[quantity]) for quantity in maps.quantities}
    channels[CLASS_LAYER] = np.nan_to_num(resampled(classes), nan=NO_CLASS).astype(np.int16)
    masks = [resampled(roi.mask(maps.grid)) == 1 for roi in rois]
    if layer is None:
        return channels | {f"roi_{number}": mask for number, mask in enumerate(masks, 1)}
    channels[ROI_LAYER] = np.zeros(grid.shape, np.uint16)
    for number, mask in enumerate(masks, 1):
        channels[ROI_LAYER][mask] = number
    if layer not in channels:
        raise InputError(f"There is no map named {layer}. Choose from {', '.join(channels)}.")
    return {str(layer): channels[layer]}
