"""The `swecore` command. Command modules import the heavy libraries only when they run."""

import atexit
import gc
import sys
from importlib import import_module
from io import TextIOWrapper

import typer

from swecore.support.errors import InputError

# Each is a module of this package holding a function of the same name.
COMMANDS = (
    "reconstruct",
    "batch",
    "plot",
    "ablation",
    "report",
    "info",
    "settings",
    "simulate",
    "demo",
    "validate",
)

BAD_INPUT_STATUS = 2

_ALLOCATIONS_PER_COLLECTION = 50_000


def application() -> typer.Typer:
    app = typer.Typer(
        help="Shear wave elastography without a window. Research software, not a medical device.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in COMMANDS:
        app.command()(getattr(import_module(f"{__name__}.{name}"), name))
    return app


def main() -> None:
    # Libraries make a million objects that never die. Walking them as they are imported, and again
    # at exit, took a third of a short run.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, TextIOWrapper):
        # A console or pipe that is not UTF-8 must not turn "µm" into a traceback.
        sys.stdout.reconfigure(errors="replace")
    try:
        application()()
    except InputError as error:
        print(f"swecore: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT_STATUS)
