from PIL import Image

from tests.io.pictures.screens import Scan, box, dataset, region


def test_an_rois_boxes_are_in_the_unit_of_the_picture_on_screen(user, tmp_path):
    speckle = [Image.fromarray(255 * Scan().bmode().astype("f")).convert("RGB")]
    files = {"px": [], "mm": [region(box(0, 0, 260, 340))]}
    for unit, regions in files.items():
        dataset(speckle, regions).save_as(path := tmp_path / unit, enforce_file_format=True)
        user.open(path)
        assert user.session.length_unit == unit
        for field in user.roi_properties.fields.values():
            assert field.toolTip().endswith(f"({unit})")
