"""The tissue labels of a study's ROIs."""

from collections.abc import Callable, Mapping

from swecore.analysis.training_set import LabelledMaps
from swecore.data.roi import Roi
from swecore.maps import Maps
from swecore.study.contents import maps_digest
from swecore.study.links import hold_the_same
from swecore.study.model import Entry, Study


def with_label(study: Study, roi_id: str, tissue: str | None, entry_id: str | None = None) -> Study:
    """Label an ROI on one acquisition, which gives that one its own copy, or else on all."""
    if entry_id is None:
        return _relabelled(study, lambda roi: roi.id == roi_id, tissue)
    (roi,) = (each for each in study.rois_for(study.entry(entry_id)) if each.id == roi_id)
    return study if roi.tissue == tissue else study.with_roi(roi.replace(tissue=tissue), entry_id)


def with_label_renamed(study: Study, old: str, new: str) -> Study:
    return _relabelled(study, lambda roi: roi.tissue == old, new)


def labelled_entries(study: Study) -> list[Entry]:
    """The acquisitions to learn from: those that are not rejected and have a labelled ROI."""
    counted = (entry for entry in study.entries if entry.rejection is None)
    return [entry for entry in counted if any(roi.tissue for roi in study.rois_for(entry))]


def labelled_maps(study: Study, maps: Mapping[str, Maps]) -> list[LabelledMaps]:
    """What `learn` takes, from maps by entry id.

    An acquisition that is in the study twice counts once: it must never be tested on itself.
    """
    distinct: list[tuple[Entry, str | None, LabelledMaps]] = []
    for entry in (each for each in labelled_entries(study) if each.id in maps):
        digest, rois = maps_digest(maps[entry.id]), study.rois_for(entry)
        for index, (first, its_digest, kept) in enumerate(distinct):
            if (digest and digest == its_digest) or hold_the_same(first.input, entry.input):
                joined = tuple(dict.fromkeys([*kept.rois, *rois]))
                distinct[index] = first, its_digest, LabelledMaps(kept.name, kept.maps, joined)
                break
        else:
            distinct.append((entry, digest, LabelledMaps(entry.name, maps[entry.id], rois)))
    return [each for *_, each in distinct]


def _relabelled(study: Study, is_chosen: Callable[[Roi], bool], tissue: str | None) -> Study:
    def changed(rois: tuple[Roi, ...]) -> tuple[Roi, ...]:
        return tuple(roi.replace(tissue=tissue) if is_chosen(roi) else roi for roi in rois)

    entries = tuple(entry.replace(rois=changed(entry.rois)) for entry in study.entries)
    return study.replace(rois=changed(study.rois), entries=entries)
