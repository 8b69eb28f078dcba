"""A JPEG loop of 200 frames of 1024 × 720, with two panes, from its file to every distinct map."""

from swecore.support.progress import SILENT
from tests.benchmarks.measures import elapsed, figure, header, peak_memory_mb, scratch
from tests.io.pictures.screens import Scan, box, opened, save_dicom

SCAN = Scan(shape=(460, 400)).shown(
    size=(720, 1024), pane=(130, 520), plain_pane=(130, 110), bar=box(150, 960, 200, 14)
)


def decode(path):
    opened(path).picture.loop.decode(SILENT)


if __name__ == "__main__":
    frames = [SCAN.image(number, number // 5) for number in range(20)]
    decode(save_dicom(scratch("warm-up"), SCAN, frames[:2], coding=90))
    loop = save_dicom(scratch("loop"), SCAN, frames * 10, coding=90)
    header("What", "Measured")
    figure("200 frames, from the file to every map", elapsed(decode, loop), "s")
    figure("Peak memory", peak_memory_mb(), "MB")
