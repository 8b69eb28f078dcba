"""Whatever a picture holds, it is read soundly or refused with a reason."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from swecore.maps import Quantity
from swecore.support.errors import InputError
from tests.io.pictures.screens import HIGH_KPA, RECIPE, Scan, box, opened, save_dicom

SCAN = Scan(shape=(110, 140), ink=None).shown(
    size=(170, 260), pane=(45, 10), bar=box(50, 190, 90, 10)
)
IMAGE = SCAN.image()

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
boxes = st.builds(
    box, st.integers(0, 165), st.integers(0, 255), st.integers(1, 120), st.integers(1, 120)
)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("bad") / "IM1"


def sound_or_explained(path, recipe=RECIPE):
    try:
        found = opened(path, recipe)
    except InputError as error:
        message = str(error)
    else:
        assert found.maps.grid.shape == found.bmode.values.shape
        values = found.maps[Quantity.YOUNGS_MODULUS][found.maps.valid]
        assert ((values > 0) & (values <= HIGH_KPA * 1001)).all()
        return
    assert message.startswith("IM1: ")


@pytest.mark.filterwarnings("ignore:::pydicom")
@seeded
@given(
    coding=st.sampled_from(["RGB", 85, "PNG", "JPEG", "TIFF"]),
    damage=st.dictionaries(st.integers(0, 1200), st.integers(0, 255), max_size=3),
    share=st.sampled_from([1, 1, 0.9, 0.01]),
)
def test_any_damage_to_a_file(path, coding, damage, share):
    if coding in ("RGB", 85):
        save_dicom(path, SCAN, [IMAGE], coding=coding)
    else:
        IMAGE.save(path, coding)
    data = np.fromfile(path, np.uint8)
    data[list(damage)] = list(damage.values())
    data[: int(share * len(data))].tofile(path)
    sound_or_explained(path)


@seeded
@given(part=boxes, ink=boxes, colour=st.tuples(*[st.integers(0, 255)] * 3), is_cut=st.booleans())
def test_any_part_of_a_screen_with_any_patch_on_it(path, part, ink, colour, is_cut):
    pixels = np.array(IMAGE)
    pixels[ink.slices] = colour
    Image.fromarray(pixels[part.slices] if is_cut else pixels).save(path, "PNG")
    sound_or_explained(path)


@settings(seeded, max_examples=120)
@given(
    st.fixed_dictionaries(
        {},
        optional={
            **dict.fromkeys(("bar", "pane", "plain_pane"), boxes),
            "opacity": st.floats(0.1, 1),
            "tint": st.tuples(*[st.floats(0.1, 3)] * 3),
        },
    )
)
def test_any_correction(path, corrections):
    save_dicom(path, SCAN, [IMAGE])
    sound_or_explained(path, RECIPE.replace(corrections=corrections))
