"""Screens of known maps, saved as scanners and screenshot tools save them."""

from dataclasses import dataclass, field, replace
from io import BytesIO

import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageDraw, ImageFont
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate
from scipy import ndimage

from swecore.io.inputs import Input
from swecore.io.pictures.box import Box
from swecore.io.reading import read
from swecore.io.recipe import Recipe
from swecore.simulation.screens import Display, paint_screen

HIGH_KPA = 60
RECIPE = Recipe(holds="elastogram", scale={"low": 0, "high": HIGH_KPA, "unit": "kPa"})
PIXEL_M = (0.12e-3, 0.15e-3)


def palette(name):
    return tuple(map(tuple, colormaps[name](np.linspace(0, 1, 65), bytes=True)[:, :3].tolist()))


def box(top, left, height, width):
    return Box(top=top, left=left, bottom=top + height, right=left + width)


@dataclass(frozen=True)
class Scan:
    """shares: of the bar, in the background and in a lesion. ripple: the map's own unevenness."""

    display: Display = field(default_factory=lambda: Display(banner="ROE^JANE  ID 8214"))
    shape: tuple[int, int] = (260, 340)
    shares: tuple[float, float] = (0.25, 0.7)
    ripple: float = 0.08
    is_fan: bool = False
    ink: str | None = "white"
    seed: int = 0

    def shown(self, **changes):
        return replace(self, display=replace(self.display, **changes))

    def _places(self):
        down, across = np.indices(self.shape) / np.reshape(self.shape, (2, 1, 1))
        if self.is_fan:
            radius = np.hypot(down + 0.6, (across - 0.5) * 1.3)
            return (radius - 0.62) / 0.97, 0.5 + np.arctan2(across - 0.5, down + 0.6) / 0.62
        return down, across

    def outline(self):
        down, across = self._places()
        return (abs(down - 0.5) < 0.27) & (abs(across - 0.48) < 0.3)

    def truth(self, push=0):
        """Shares of the bar, with NaN in a void and outside the outline."""
        down, across = self._places()
        noise = np.random.default_rng([self.seed, push]).standard_normal(self.shape)
        waves = ndimage.gaussian_filter(noise, 7)
        lesion = 0.5 - 0.5 * np.tanh((np.hypot(down - 0.45, across - 0.6) - 0.12) / 0.02)
        shares = np.interp(lesion, (0, 1), self.shares) * (1 + self.ripple * waves / waves.std())
        void = (abs(down - 0.68) < 0.04) & (abs(across - 0.33) < 0.06)
        return np.where(self.outline() & ~void, shares.clip(0, 1), np.nan)

    def bmode(self, frame=0):
        echo = np.random.default_rng([self.seed, frame, 1]).standard_normal((2, *self.shape))
        power = np.sum(ndimage.gaussian_filter(echo, (0, 0.8, 1.8)) ** 2, axis=0)
        down, across = self._places()
        decibels = 10 * np.log10(power / power.mean()) + 5 * np.sin(23 * down + 2 * across)
        inside = (abs(down - 0.5) <= 0.5) & (abs(across - 0.5) <= 0.5)
        return (0.45 + (decibels - 6 * down) / 55).clip(0, 1) * inside

    def image(self, frame=0, push=0):
        image = paint_screen(self.display, self.bmode(frame), self.truth(push), self.outline())
        if self.ink:
            draw, (top, left) = ImageDraw.Draw(image), self.display.pane
            x, y = left + int(0.38 * self.shape[1]), top + int(0.42 * self.shape[0])
            draw.ellipse((x - 20, y - 16, x + 20, y + 16), outline=self.ink, width=2)
            draw.line((x + 30, y + 50, x + 90, y + 44), self.ink)
            draw.text((x - 8, y + 20), "A+", self.ink, ImageFont.load_default(14))
        return image


def jpeg(image, quality, subsampling="4:2:2"):
    stream = BytesIO()
    image.save(stream, "JPEG", quality=quality, subsampling=subsampling)
    return stream.getvalue()


def region(pane, pixel_m=PIXEL_M):
    item = Dataset()
    item.RegionSpatialFormat = item.RegionDataType = 1
    item.PhysicalUnitsXDirection = item.PhysicalUnitsYDirection = 3
    item.RegionLocationMinY0, item.RegionLocationMaxY1 = pane.top, pane.bottom - 1
    item.RegionLocationMinX0, item.RegionLocationMaxX1 = pane.left, pane.right - 1
    item.PhysicalDeltaY, item.PhysicalDeltaX = (100 * size for size in pixel_m)
    return item


def dataset(images, regions=(), coding="RGB", patient=("ROE^JANE", "8214")):
    """coding: a photometric interpretation, or a JPEG quality."""
    data = Dataset()
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    data.SOPClassUID, data.SOPInstanceUID = uid.UltrasoundImageStorage, uid.generate_uid()
    data.StudyInstanceUID = uid.generate_uid(entropy_srcs=list(patient))
    data.Modality, (data.PatientName, data.PatientID), data.StudyDate = "US", patient, "20260501"
    data.Columns, data.Rows = images[0].size
    data.BitsAllocated, data.BitsStored, data.HighBit, data.PixelRepresentation = 8, 8, 7, 0
    data.SamplesPerPixel, data.PlanarConfiguration = 3, 0
    data.NumberOfFrames, data.FrameTime = len(images), 50
    data.SequenceOfUltrasoundRegions = list(regions)
    data.PhotometricInterpretation = coding if isinstance(coding, str) else "YBR_FULL_422"
    if coding == "PALETTE COLOR":
        indexed = images[0].quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        table = np.resize(indexed.getpalette(), (256, 3)).astype("<u2") * 257
        for name, entries in zip(("Red", "Green", "Blue"), table.T, strict=True):
            data.add_new(f"{name}PaletteColorLookupTableDescriptor", "US", [256, 0, 16])
            data.add_new(f"{name}PaletteColorLookupTableData", "OW", entries.tobytes())
        data.SamplesPerPixel, data.PixelData = 1, indexed.tobytes()
    elif isinstance(coding, str):
        mode = {"RGB": "RGB", "YBR_FULL": "YCbCr"}[coding]
        data.PixelData = b"".join(image.convert(mode).tobytes() for image in images)
    else:
        data.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
        data.add_new("PixelData", "OB", encapsulate([jpeg(image, coding) for image in images]))
    return data


def save_dicom(path, scan, images=None, **options):
    corners = filter(None, (scan.display.plain_pane, scan.display.pane))
    regions = [region(box(*corner, *scan.shape)) for corner in corners]
    dataset(images or [scan.image()], regions, **options).save_as(path, enforce_file_format=True)
    return path


def opened(path, recipe=RECIPE):
    return read(Input(path=str(path), recipe=recipe))


def shares_read(acquisition, scan):
    """The decoded map as shares of the bar, on the scan's own pane."""
    image = acquisition.maps.trusted(0.5).image("youngs_modulus_pa")
    rows, columns = np.indices(scan.shape)
    if acquisition.calibrated:
        return image.at(rows * PIXEL_M[0], columns * PIXEL_M[1]) / (HIGH_KPA * 1e3)
    top, left = scan.display.pane
    return image.at((rows + top + 0.5) * 1e-3, (columns + left + 0.5) * 1e-3) / (HIGH_KPA * 1e3)


def scores(acquisition, scan, push=0):
    """Percentages: of the map shown, of error in its mean and its median pixel, of pixels off by
    a twentieth of the bar, and of values where the scanner drew none."""
    truth, found = scan.truth(push), shares_read(acquisition, scan)
    drawn, shown = np.isfinite(truth), np.isfinite(found)
    both = drawn & shown
    return {
        "shown": 100 * shown[ndimage.binary_erosion(drawn, iterations=3)].mean(),
        "bias": 100 * abs(found[both].mean() / truth[both].mean() - 1),
        "pixel": 100 * np.median(abs(found[both] / truth[both] - 1)),
        "wrong": 100 * np.mean(abs(found - truth)[both] > 0.05),
        "stray": 100 * np.sum(shown & ~ndimage.binary_dilation(drawn, iterations=2)) / drawn.sum(),
    }
