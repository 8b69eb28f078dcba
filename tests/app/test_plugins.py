import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

import swecore
from tests.plugins import CONSTANT


def row_named(user, name):
    return next(row for row in user.algorithm.rows if row.declaration.name == name)


def test_the_manuals_plugin_runs(plugins, request, pulse_file):
    plugins.install_the_manuals()
    user, session = map(request.getfixturevalue, ("user", "session"))
    user.open(pulse_file)
    user.choose(user.algorithm.method, "Peak slope")
    user.type(row_named(user, "peak-slope.window_m").control, "5")
    user.wait()
    assert session.result.settings.values == {"peak-slope.window_m": 5e-3}
    assert np.nanmedian(session.maps["swv_m_s"]) == pytest.approx(2, rel=0.03)


def test_a_study_outlives_a_plugin_that_breaks(plugins, request, pulse_file, tmp_path):
    plugins.install(constant=CONSTANT)
    study = swecore.new_study(pulse_file, methods=["constant", "constant"], speed_m_s=3)
    swecore.save_study(study, path := tmp_path / "s.shearscope")
    plugins.install(constant="1 / 0", other=CONSTANT.replace('"constant"', '"other"'))
    user, session = map(request.getfixturevalue, ("user", "session"))
    user.open(path)
    user.wait()
    panel = user.algorithm
    assert "no method named 'constant'" in session.outcome.message
    assert any("plug-in constant" in each.text() for each in panel.findChildren(QLabel))
    user.choose(panel.method, "Constant")
    user.type(row_named(user, "other.note").control, "a word")
    user.press(panel.extras["ekf"])
    assert session.study.extra_methods == ("ekf", "constant")
    assert (
        session.settings.values.items() >= {"constant.speed_m_s": 3, "other.note": "a word"}.items()
    )
