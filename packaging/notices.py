"""The licence notices of whatever ended up in the bundle."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_OWN_TEXTS = Path(__file__).with_name("licences")


def notices(sources: Iterable[str]) -> str:
    """One text for the files, given by the paths that they were collected from."""
    paths = {Path(source) for source in sources}
    sections = [
        *((path.stem, _read(path)) for path in sorted(_OWN_TEXTS.iterdir())),
        (f"Python {sys.version.split()[0]}", _python_licence()),
        *_packages(paths),
        *_system_libraries(paths),
    ]
    return "".join(f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text}\n\n" for title, text in sections)


def _python_licence() -> str:
    folders = sysconfig.get_path("stdlib"), sys.base_prefix
    found = (path for folder in folders for path in Path(folder).glob("LICENSE*"))
    return _read(next(found))


def _packages(paths: set[Path]) -> Iterator[tuple[str, str]]:
    for package in sorted(distributions(), key=lambda each: each.name.lower()):
        files = [Path(str(file.locate())) for file in package.files or ()]
        if package.name != "shearscope" and paths.intersection(files):
            texts = [_read(file) for file in files if _is_licence(file)]
            yield f"{package.name} {package.version}", "\n\n".join(texts) or _stated(package)


def _is_licence(file: Path) -> bool:
    """Named as one, or in the folder in which a wheel keeps them."""
    is_filed = any(each.match("*.dist-info/licenses") for each in file.parents)
    return (is_filed or bool(_LICENCE_FILE.match(file.name))) and file.suffix not in (".py", ".pyc")


def _stated(package: Distribution) -> str:
    return f"Licence: {package.metadata['License-Expression'] or package.metadata['License']}"


def _system_libraries(paths: set[Path]) -> Iterator[tuple[str, str]]:
    """Only Debian and its derivatives say where a library's notice is."""
    if not shutil.which("dpkg-query"):
        return
    names = [f"*/{path.name}" for path in paths if path.parts[1:2] in (("lib",), ("usr",))]
    libraries = [name for name in names if name.startswith("*/lib") and ".so" in name]
    owners = subprocess.run(["dpkg-query", "-S", *libraries], capture_output=True, text=True)
    for name in sorted({line.partition(":")[0] for line in owners.stdout.splitlines()}):
        yield name, _read(Path("/usr/share/doc", name, "copyright"))


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()
