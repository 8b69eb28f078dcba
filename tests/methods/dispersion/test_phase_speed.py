import numpy as np
import pytest

from swecore.maps import Quantity, SpeedKind
from swecore.methods.dispersion.phase_speed import METHOD, PhaseSpeedParameters
from swecore.support.units import UM
from tests.analysis.test_dispersion_curve import voigt_speed
from tests.exact_push import push


def maps_at(frequency_hz, *moduli):
    parameters = PhaseSpeedParameters(phase_frequency_hz=frequency_hz)
    return METHOD.estimate(*push(*moduli, noise_m=0.1 * UM), parameters).trusted(0.5)


@pytest.mark.parametrize("frequency_hz", [100, 300])
@pytest.mark.parametrize("moduli", [(3000, 0.0), (3000, 2.0)])
def test_the_map_is_the_tissues_phase_speed(moduli, frequency_hz):
    maps = maps_at(frequency_hz, *moduli)
    error = maps[Quantity.SPEED][maps.valid] / voigt_speed(2 * np.pi * frequency_hz, *moduli) - 1
    assert (maps.speed_kind, maps.valid.mean() > 0.3) == (SpeedKind.PHASE, True)
    assert np.quantile(np.abs(error), 0.95) < 0.03


def test_a_frequency_that_the_wave_lacks_gives_holes_and_the_reason():
    maps = maps_at(1000, 3000, 2.0)
    assert not maps.valid.any()
    assert "carries up to" in maps.findings[0].message
