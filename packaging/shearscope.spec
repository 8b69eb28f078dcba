"""The stand-alone bundle, dist/ShearScope. Build it on the system that it is for:

uv run --group bundle pyinstaller --noconfirm packaging/shearscope.spec
"""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PySide6.QtGui import QImageReader

HERE = Path(CONF["specpath"])
ROOT = HERE.parent
LOGO = ROOT / "resources/icons/shearscope.svg"

# Optional imports of our libraries. Readline is under the GPL.
UNUSED_MODULES = """
    _curses _sqlite3 _tkinter cv2 dask distributed fsspec hypothesis imageio IPython jinja2
    jpeg_ls matplotlib.pyplot mypy networkx openpyxl pandas PIL._avif PIL._imagingcms PIL._webp
    pkg_resources psutil pydantic.mypy pyqtgraph.opengl PySide6.QtNetwork pytest
    readline setuptools tkinter tornado yaml
    skimage.feature skimage.filters skimage.future skimage.graph skimage.io skimage.morphology
    skimage.registration skimage.restoration skimage.segmentation skimage.transform
""".split()  # noqa: SIM905

# Plug-ins that come with Qt, and the libraries that only they need. The virtual keyboard is GPL.
UNUSED_FILES = re.compile(
    r"Qt6?(EglFS|Network|Pdf|Qml|Quick|VirtualKeyboard)|virtualkeyboard|translations|__pycache__"
    r"|plugins.(egldeviceintegrations|generic|networkinformation|tls)"
    r"|q(eglfs|gtk3|icns|linuxfb|minimal|pdf|tga|tiff|vkkhrdisplay|vnc|wbmp|webp)"
    r"|sample_data|sklearn.datasets.(data|descr|images)|skimage.data|fonts.(afm|pdfcorefonts)"
    r"|_fmm_core|(omp|tbb)pool"
    r"|pyi_rth_mplconfig",  # It would have Matplotlib index the fonts again on every run.
    re.IGNORECASE,
)

# Graphics, fonts and the desktop's own libraries must be the user's. These few are Python's, or
# are helpers of Qt's that many desktops lack.
SYSTEM_LIBRARIES = [
    f"lib{name}*"
    for name in ("bz2", "crypto.", "expat", "ffi", "lzma", "mpdec", "ssl", "xcb-cursor")
] + ["libxcb-icccm*", "libxcb-image*", "libxcb-keysyms*", "libxcb-render-util*", "libxcb-util*"]


def modules_of(package: Path) -> list[str]:
    """All of them, since methods and commands are imported by name."""
    paths = (path.relative_to(package.parent).with_suffix("") for path in package.rglob("*.py"))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths]


def icon() -> str:
    """PyInstaller turns a PNG into what Windows or macOS wants."""
    reader, path = QImageReader(str(LOGO)), str(Path(CONF["workpath"], "shearscope.png"))
    reader.setScaledSize(reader.size() * 8)
    reader.read().save(path)
    return path


found = Analysis(
    [str(HERE / "main.py")],
    pathex=[str(ROOT), str(ROOT / "app")],
    datas=[
        (str(ROOT / "resources"), "swecore/resources"),
        (str(ROOT / "swecore/__init__.pyi"), "swecore"),
    ],
    hiddenimports=modules_of(ROOT / "swecore") + modules_of(ROOT / "app/shearscope"),
    hooksconfig={"matplotlib": {"backends": ["Agg", "PDF", "SVG"]}},
    excludes=UNUSED_MODULES,
)
if sys.platform == "linux":
    found.exclude_system_libraries(SYSTEM_LIBRARIES)
scripts, binaries, datas = (
    [entry for entry in entries if not UNUSED_FILES.search(entry[0])]
    for entries in (found.scripts, found.binaries, found.datas)
)

archive = PYZ(found.pure)
options = {"exclude_binaries": True, "icon": None if sys.platform == "linux" else icon()}
programs = [EXE(archive, scripts, name="shearscope", console=False, **options)]
# Each holds all the Python code. Linux does not tell a command from a window, so one serves there.
if sys.platform != "linux":
    programs.insert(0, EXE(archive, scripts, name="swecore", **options))
bundle = COLLECT(*programs, binaries, datas, name="ShearScope")

folder = Path(bundle.name)
sources = [source for _, source, _ in (*found.pure, *scripts, *binaries, *datas) if source]
notices = runpy.run_path(str(HERE / "notices.py"))["notices"](sources)
(folder / "THIRD-PARTY-NOTICES.txt").write_text(notices, encoding="utf-8")
if sys.platform == "linux":
    for path in (LOGO, HERE / "shearscope.desktop", HERE / "add-to-menu.sh"):
        shutil.copy(path, folder)
    (folder / "swecore").symlink_to("shearscope")
    # Older versions of strip break the libraries that wheels carry in their .libs folders.
    libraries = (path for path in folder.rglob("*.so*") if not path.is_symlink())
    own = [path for path in libraries if path.parent.suffix != ".libs"]
    subprocess.run(["strip", "--strip-unneeded", *own], check=True)
if sys.platform == "darwin":
    BUNDLE(
        programs[-1],
        bundle,
        [("THIRD-PARTY-NOTICES.txt", str(folder / "THIRD-PARTY-NOTICES.txt"), "DATA")],
        name="ShearScope.app",
        icon=options["icon"],
    )
