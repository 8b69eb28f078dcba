"""Files that other people made."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.ndimage import gaussian_filter
from skimage.transform import resize

from swecore.data.grid import step
from swecore.io.inputs import Input
from swecore.io.reading import NeedsRecipe
from swecore.motion.bmode import bmode_of
from swecore.pipeline import Pipeline
from swecore.settings import Settings
from swecore.support.errors import InputError
from tests.io.lab_files import opened

REFUSALS = {
    "README.md": (InputError, "not a kind of file"),
    "L11-5v_Steer.mat": (InputError, "settings but no echoes"),
    "ct1.75_1.mat": (NeedsRecipe, "I_frames"),
    "example_data.h5": (NeedsRecipe, "tracking_data/traces"),
}


def test_every_file_opens_or_explains_itself(shared_data):
    for path in filter(lambda each: each.suffix, shared_data.rglob("*")):
        if path.name in REFUSALS:
            kind, words = REFUSALS[path.name]
            with pytest.raises(kind, match=f"^{path.name}: .*{words}"):
                opened(path)
        else:
            found = opened(path)
            assert found.frames or found.bmode.values.std() > 0.05


def test_duke_mat_and_h5_hold_the_same(shared_data):
    mat, h5 = (opened(shared_data / f"duke-fem/res_sim_valid.{end}") for end in ("mat", "h5"))
    assert_array_equal(mat.frames.values, h5.frames.values)
    assert mat.frames.values.max() == pytest.approx(25.9e-6, rel=0.01)
    assert mat.frames.grid.z_m[-1] == pytest.approx(0.03)


def test_ultrasonix_rf_looks_like_the_scanners_own_picture(shared_data):
    rf = shared_data / "ultrasonix/phant1.rf"
    ours = bmode_of(opened(rf).frames).values
    theirs = opened(rf.with_suffix(".b8")).bmode.values[75:541, 151:510]
    ours, theirs = (gaussian_filter(resize(each, (60, 50)), 1) for each in (ours, theirs))
    alike, mirrored = (np.corrcoef(a.ravel(), theirs.ravel())[0, 1] for a in (ours, ours[:, ::-1]))
    assert alike > max(0.8, mirrored)
    with pytest.raises(InputError, match="only 2 frames"):
        Pipeline().motion(Input(path=str(rf)), Settings())


def test_dicom_calibration(shared_data):
    palette = opened(shared_data / "dicom/OBXXXX1A_2frame.dcm")
    assert step(palette.bmode.grid.z_m) == pytest.approx(0.26229e-3, rel=1e-4)
    assert not opened(shared_data / "dicom/US1_UNCR.dcm").calibrated
