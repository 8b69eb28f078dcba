"""How results show themselves in Jupyter. Tables and figures do so on their own."""

from base64 import b64encode
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from swecore.data.result import Result
from swecore.export.table import paragraphs
from swecore.maps import Quantity

if TYPE_CHECKING:
    from swecore.export.drawing import PaperFigure


@dataclass(frozen=True, eq=False, repr=False)
class ShownResult(Result):
    """A `Result` that draws itself, which the data's own layer cannot."""

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(**vars(result))

    def __repr__(self) -> str:
        rows, columns = self.maps.grid.shape
        return f"<Result of {self.method}: {rows} × {columns}, {self.maps.valid.mean():.0%} valid>"

    def _repr_html_(self) -> str:
        from swecore.export.figures import maps_figure
        from swecore.study.figure_style import BMODE, panels_on_offer

        wanted = BMODE, Quantity.YOUNGS_MODULUS, Quantity.MODULUS_UNCERTAINTY, Quantity.VISCOSITY
        panels = [name for name in wanted if name in panels_on_offer([self], None)]
        notes = self.reason, *(finding.message for finding in self.findings)
        return picture_html(maps_figure([self], panels=panels, font_pt=9)) + paragraphs(notes)


def picture_html(figure: "PaperFigure") -> str:
    png, size = figure._repr_png_()
    source = f"data:image/png;base64,{b64encode(png).decode()}"
    return f'<img alt="Maps" width="{size["width"]}" src="{source}">'
