import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from swecore.methods.cross_correlation.smoothing import Blur


@pytest.mark.parametrize(("shape", "sds"), [((40, 57), (2.1, 2.8)), ((2, 3), (9.0, 0.1))])
def test_the_blur_is_scipys_even_when_its_window_exceeds_the_picture(shape, sds):
    picture = np.random.default_rng(0).random(shape)
    expected = gaussian_filter(picture, sds, truncate=2.5)
    np.testing.assert_allclose(Blur(shape, sds)(picture), expected, rtol=1e-5)
