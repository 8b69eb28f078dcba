"""Run `swecore` in this process, exit status and all."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from swecore.cli import main


class Run(NamedTuple):
    status: int
    out: str
    errors: str


def swecore_command(*arguments):
    out, errors = io.StringIO(), io.StringIO()
    with (
        patch("sys.argv", ["swecore", *map(str, arguments)]),
        redirect_stdout(out),
        redirect_stderr(errors),
        pytest.raises(SystemExit) as exit,
    ):
        main()
    return Run(exit.value.code, out.getvalue(), errors.getvalue())
