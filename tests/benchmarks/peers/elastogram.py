"""Decoding a scanner's colours, against a nearest-colour search with SciPy's k-d tree."""

from io import BytesIO

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from swecore.io.pictures.bar import bar_in
from swecore.io.pictures.box import Box
from swecore.io.pictures.decoding import Blend, Decoder
from swecore.io.pictures.palette import Palette
from tests.benchmarks.peers.comparison import Comparison
from tests.io.pictures.screens import Scan, jpeg


def comparisons():
    for opacity in (1.0, 0.5):
        yield _at(opacity)


def _at(opacity):
    scan = Scan(shape=(480, 640)).shown(opacity=opacity)
    screen = np.array(Image.open(BytesIO(jpeg(scan.image(), 90))))
    field = Box.around(scan.outline())
    pixels, truth = (
        screen[field.moved(*scan.display.pane).slices].copy(),
        scan.truth()[field.slices],
    )
    bar = bar_in(screen, scan.display.bar).colours
    # The peer is told the opacity too, and has the B-mode's direction taken out of both sides.
    across = np.eye(3) if opacity == 1 else np.array([[1, -1, 0], [1, 1, -2]]).T / [2**0.5, 6**0.5]
    tree, decoder = (
        KDTree(opacity * bar @ across),
        Decoder(Palette.of(bar), Blend(opacity, (1, 1, 1)), False),
    )
    nothing = np.zeros(field.shape, bool)

    def peer():
        return tree.query(pixels @ across)[1] / (len(bar) - 1)

    def error(shares):
        return 100 * np.nanmedian(np.abs(shares / truth - 1))

    def ours():
        return decoder.read(field, pixels, None, nothing).shares

    work = f"Elastogram with holes and confidence, {field.shape[0]} × {field.shape[1]}"
    return Comparison(
        f"{work}, opacity {opacity:g}", "SciPy `KDTree`", peer, ours, error, "% a pixel"
    )
