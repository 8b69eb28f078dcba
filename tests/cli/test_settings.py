from pathlib import Path

from swecore.methods import all_methods
from swecore.settings import Settings
from tests.cli.commands import swecore_command


def test_every_setting_and_method_is_listed():
    assert {*Settings().all_values(), *all_methods()} <= set(
        swecore_command("settings").out.split()
    )


def test_the_manuals_page_is_in_step():
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text("utf-8")
    remedy = "run: swecore settings --markdown > docs/settings.md"
    assert page == swecore_command("settings", "--markdown").out, remedy
