"""Margins of studies whose maps are exact discs."""

import numpy as np
import pypdf
import pytest

import swecore
from swecore.analysis.alignment import Alignment
from swecore.study.ablation import (
    NOT_ALIGNED,
    NOT_SIZED,
    ablation_needs,
    read_margins,
    why_no_margin,
    with_stage,
)
from swecore.study.exam import Job
from swecore.support.units import MM
from tests.study.ablations import X_MM, Z_MM, write_disc


@pytest.fixture
def study(tmp_path):
    """A 10 mm tumour at x = −3, which lies at x = 2 in a zone 20 mm across at x = 0."""
    files = write_disc(tmp_path / "a.npz", -3, 10), write_disc(tmp_path / "b.npz", 0, 20)
    study = swecore.new_study(files).replace(job=Job.ABLATION)
    before, after = (entry.id for entry in study.entries)
    study = with_stage(with_stage(study, before, "before"), after, "after")
    study = study.with_roi(swecore.circle("Tumour", -3, 20, 10), before)
    study = study.with_roi(swecore.circle("Ablated zone", 0, 20, 20), after)
    return study.with_alignment(Alignment(dx_m=5 * MM))


def margins(study):
    return read_margins(swecore.analyse(study).measured)


@pytest.mark.parametrize(
    ("shift_mm", "wanted_mm", "least_mm", "verdict"),
    [
        (5, 5, 3, "Covered, but by less than 5 mm"),
        (5, 2, 3, "2 mm reached all round"),
        (3, 5, 5, "5 mm reached, but not beyond doubt"),
        (10, 5, -2, "Tumour left uncovered"),
    ],
)
def test_the_margin_its_range_and_its_verdict(study, shift_mm, wanted_mm, least_mm, verdict):
    study = study.replace(ablation=study.ablation.replace(margin_m=wanted_mm * MM))
    (margin,) = margins(study.with_alignment(Alignment(dx_m=shift_mm * MM)))
    assert margin.least_m / MM == pytest.approx(least_mm, abs=0.01)
    low, high = np.divide(margin.range_m, MM)
    assert least_mm - 0.9 < low < least_mm < high < least_mm + 0.9
    assert (margin.verdict, margin.is_met) == (verdict, "all round" in verdict)


def test_before_and_after_are_never_pooled(study):
    analysis = swecore.analyse(study.with_roi(swecore.circle("Liver", 12, 12, 3)))
    assert [series.n for series in analysis.summary] == [1] * 4


def test_an_alignment_holds_only_for_the_pictures_that_it_was_made_for(study, tmp_path):
    before, after = (entry.id for entry in study.entries)
    swapped = with_stage(with_stage(study, before, "after"), after, "before")
    extra = swecore.new_study([write_disc(tmp_path / "c.npz", 1, 20)]).entries[0]
    added = study.replace(entries=(*study.entries, extra.replace(group="After")))
    assert not ablation_needs(study)
    for changed in (swapped, added, study.with_settings(lateral_step_m=0.3 * MM)):
        assert NOT_ALIGNED in ablation_needs(changed)
        assert not margins(changed)


def test_a_tumour_on_a_plain_bmode_is_pictured_in_the_report(study, tmp_path):
    echoes = np.random.default_rng(0).rayleigh(size=(len(Z_MM), len(X_MM)))
    np.savez(tmp_path / "a.npz", z_m=Z_MM * MM, x_m=X_MM * MM, bmode=echoes)
    swecore.analyse(study).save_report(path := tmp_path / "report.pdf")
    pages = pypdf.PdfReader(path).pages
    text = "".join(page.extract_text() for page in pages)
    assert "Least margin 3.0 mm" in text
    assert text.index("Before: a.npz") < text.index("After: b.npz")
    assert sum(len(page.images) for page in pages) == 2


def test_a_missing_file_gives_no_margin(study, tmp_path):
    (tmp_path / "a.npz").unlink()
    measured = swecore.analyse(study).measured
    assert (read_margins(measured), why_no_margin(measured)) == ((), (NOT_SIZED,))


def test_a_group_of_the_users_own_keeps_its_name(study):
    first = study.entries[0].id
    study = with_stage(study.with_group("Monday", [first]), first, "before")
    assert (study.ablation.before, study.entry(first).group) == ("Monday", "Monday")


def test_a_saved_ablation_reopens_whole(study, tmp_path):
    swecore.save_study(study, tmp_path / "ablation.shearscope")
    (margin,) = margins(swecore.load_study(tmp_path / "ablation.shearscope"))
    assert margin.least_m / MM == pytest.approx(3, abs=0.01)


@pytest.fixture
def pair(study):
    return [entry.input.path for entry in study.entries]


def test_python_aligns_by_landmarks_or_about_the_tumours_middle(pair):
    tumour = swecore.ellipse("T", -3, 20, 4, 12)
    zone = swecore.outline("Z", swecore.reconstruct(pair[1]), 0, 20)
    quarter_turn = [((-3, 20), (2, 20)), ((-3, 26), (-4, 20))]
    for how in ({"landmarks_mm": quarter_turn}, {"shift_mm": (5, 0), "turn_deg": 90}):
        (margin,) = swecore.analyse(swecore.new_ablation(*pair, tumour, zone, **how)).margins
        assert margin.least_m / MM == pytest.approx(2, abs=0.2)
    for bad in ({}, {"shift_mm": (1, 2, 3)}, {"landmarks_mm": [(1, 2)]}, {"shift_mm": (0, np.nan)}):
        with pytest.raises(swecore.InputError):
            swecore.new_ablation(*pair, tumour, zone, **bad)


def test_the_report_and_the_figure_show_the_margin(study, tmp_path):
    analysis = swecore.analyse(study.replace(entries=study.entries[::-1]))
    analysis.save_report(tmp_path / "r.pdf")
    text = " ".join(pypdf.PdfReader(tmp_path / "r.pdf").pages[0].extract_text().split())
    assert "Least margin 3.0 mm Covered, but by less than 5 mm" in text
    assert text.index("out of that plane") < text.index("Before: a.npz") < text.index("After: b")
    assert analysis.sizes_table()["Volume (mL)"] == pytest.approx([0.524, 4.189], rel=0.005)
    labels = [each.get_text() for each in analysis.figure(0).axes[0].texts]
    assert "3.0 mm" in labels
