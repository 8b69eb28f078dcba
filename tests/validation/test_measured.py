import numpy as np
import pytest

from swecore.data.grid import CartesianGrid
from swecore.maps import Maps, Quantity, SpeedKind
from swecore.validation.measured import MeasuredResult

GRID = CartesianGrid(np.arange(5, 25, 0.25) * 1e-3, np.arange(-15, 15, 0.25) * 1e-3)


def phantom(lesion_kpa, stripe_kpa=20):
    z, x = GRID.positions
    kpa = np.where(np.hypot(z - 15.5e-3, x - 7.6e-3) < 5e-3, lesion_kpa, 20.0)
    kpa[z < 7e-3] = stripe_kpa
    return Maps(GRID, {Quantity.SPEED: np.sqrt(kpa / 3)}, SpeedKind.ELASTIC)


def test_the_table_gives_each_push_their_spread_and_what_is_false():
    table = MeasuredResult(tuple(map(phantom, (54, 60, 66))), phantom(np.nan, 40)).table()
    assert table["Lesion (kPa)"] == pytest.approx([54, 60, 66, np.nan], nan_ok=True)
    assert table["Lesion shown (%)"] == [100, 100, 100, 0]
    assert table["Background (kPa)"] == pytest.approx([20] * 4)
    assert table["False (%)"] == pytest.approx([0, 0, 0, 100 * 60 / (600 - 154)], abs=0.3)
    assert "10.0%" in table.notes[0]
