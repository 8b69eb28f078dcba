import shutil

import pytest
from numpy.testing import assert_array_equal

import swecore
from swecore.study.combining import combined, separated
from swecore.support.errors import InputError
from tests.cli.commands import swecore_command
from tests.test_shots import FIT, arrays, pulse, saved


@pytest.fixture
def files(tmp_path):
    (folder := tmp_path / "data").mkdir()
    sides = {"left": -5e-3, "right": 5e-3}
    return [saved(folder / f"{name}.npz", arrays(pulse(x_m))).path for name, x_m in sides.items()]


def ids(study):
    return [entry.id for entry in study.entries]


def test_corrections_and_rois_survive_combining_and_separating(files):
    study = swecore.new_study(files, methods=[FIT])
    study = study.with_entry(ids(study)[1], overrides={"source_x_m": 5.2e-3})
    study = study.with_roi(swecore.circle("Lesion", 0, 16, 4), ids(study)[1])
    one = combined(study, ids(study))
    assert [entry.name for entry in one.entries] == ["left.npz + right.npz"]
    (result,) = swecore.analyse(one).results(0)
    assert [each[0].x_m for each in result.sources] == [pytest.approx(-5e-3, abs=1e-4), 5.2e-3]
    two = separated(one, ids(one)[0])
    assert [(e.name, e.rois[0].name) for e in two.entries] == [
        ("left.npz", "Lesion"),
        ("right.npz", "Lesion"),
    ]
    assert swecore.analyse(two).results(1)[0].source_x_m == 5.2e-3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"group": "After"}, "group"),
        ({"rejection": "Breathed"}, "rejected"),
        ({"overrides": {"frame_rate_hz": 100}}, "frame rate"),
    ],
)
def test_what_combining_would_lose_is_refused(files, change, cause):
    study = swecore.new_study(files)
    with pytest.raises(InputError, match=cause):
        combined(study.with_entry(ids(study)[1], **change), ids(study))


def test_every_combined_file_is_checked_and_relinked(files, tmp_path):
    swecore.save_study(swecore.new_study([files]), tmp_path / "a.shearscope")
    assert str(tmp_path) not in (tmp_path / "a.shearscope").read_text()
    shutil.move(tmp_path / "data", moved := tmp_path / "moved")
    study = swecore.load_study(tmp_path / "a.shearscope")
    assert swecore.check_inputs(study)[0].is_missing
    study = swecore.relink(study, ids(study)[0], moved / "left.npz")
    assert not swecore.check_inputs(study)
    saved(moved / "right.npz", arrays(pulse(0)))
    assert "right.npz has changed" in swecore.check_inputs(study)[0].message


def test_the_command_line_combines_only_when_asked(files, tmp_path):
    command = "reconstruct", *files, "-o", tmp_path / "maps.npz", "--method", FIT
    assert swecore_command(*command).status == 2
    assert swecore_command(*command, "--combine").status == 0
    expected = swecore.reconstruct(files, FIT).maps["swv_m_s"]
    assert_array_equal(swecore.reconstruct(tmp_path / "maps.npz").maps["swv_m_s"], expected)


def test_a_file_is_combined_once(files):
    with pytest.raises(InputError, match="named twice"):
        swecore.reconstruct([files[0], files[0]])
