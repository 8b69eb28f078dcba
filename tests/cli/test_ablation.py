"""The manual's ablation, in Python and on the command line."""

import shlex

import numpy as np
import pytest

from tests.cli.commands import swecore_command
from tests.test_manual import examples, run_python


def test_the_ablation_page(tmp_path, monkeypatch):
    """The truth is a margin of 3.5 mm, about a ball of 11 mm in a spheroid of 21 × 25 mm."""
    monkeypatch.chdir(tmp_path)
    names = run_python("ablation.md")
    margin, sizes = names["margin"], names["analysis"].sizes_table()
    assert margin.least_m == pytest.approx(3.5e-3, abs=0.5e-3)
    assert margin.range_m[0] < 3.5e-3 < margin.range_m[1]
    volumes_ml = np.pi / 6 * np.array([11**3, 21**2 * 25]) / 1000
    assert sizes["Volume (mL)"] == pytest.approx(volumes_ml, rel=0.08)
    assert (sizes["Volume low (mL)"] < volumes_ml).all()
    assert (sizes["Volume high (mL)"] > volumes_ml).all()
    measuring, reporting = (shlex.split(c)[1:] for c in examples("ablation.md", "sh").splitlines())
    assert str(margin) in swecore_command(*measuring).out
    assert swecore_command(*reporting).status == 0
    unaligned = measuring[: measuring.index("--landmark")]
    for wrong in ([], ["--shift", "1"], ["--shift", "0,0", "--margin", "0"]):
        assert swecore_command(*unaligned, *wrong).status == 2
