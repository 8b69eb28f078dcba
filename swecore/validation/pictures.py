"""The accuracy page's pictures: sheets of small maps of Young's modulus."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from swecore import __version__
from swecore.export.drawing import add_colour_bar, draw_image, frame_axes, house_style
from swecore.maps import Maps, Quantity
from swecore.support.files import replacing

_PAIRS_PER_ROW = 4
_PAIR_INCHES = 3.1, 1.45
_DOTS_PER_INCH = 72


def save_sheet(path: Path, pairs: Sequence[tuple[str, Maps, Maps]]) -> None:
    """Each titled pair of maps shares a scale, which the first of them sets."""
    columns = min(len(pairs), _PAIRS_PER_ROW)
    rows = -(-len(pairs) // columns)
    width, height = _PAIR_INCHES
    with house_style():
        figure = Figure(figsize=(columns * width, rows * height))
        for index, (title, *pair) in enumerate(pairs):
            row, column = divmod(index, columns)
            known = np.ma.masked_invalid(pair[0][Quantity.YOUNGS_MODULUS]).compressed()
            limits = 0.0, 1.3 * float(np.quantile(known, 0.998)) if known.size else 1.0
            drawn = []
            for side, maps in enumerate(pair):
                left, bottom = column + 0.02 + 0.4 * side, rows - row - 0.96
                axes = figure.add_axes((left / columns, bottom / rows, 0.39 / columns, 0.78 / rows))
                image = maps.image(Quantity.YOUNGS_MODULUS)
                drawn.append(draw_image(axes, image, limits, unit="kPa"))
                frame_axes(axes, pair[0].grid.bounds, "" if side else title)
                axes.set_axis_off()
            add_colour_bar(axes, drawn, "kPa")
        with replacing(path) as temporary:
            signature = {"Creator": f"ShearScope {__version__}"}
            figure.savefig(temporary, dpi=_DOTS_PER_INCH, metadata=signature)
