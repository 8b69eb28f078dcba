import pytest
from PySide6.QtCore import QLocale, Qt

from shearscope.widgets.controls import NumberField


@pytest.fixture
def field_in(qtbot):
    def make(locale):
        QLocale.setDefault(QLocale(locale))
        qtbot.addWidget(field := NumberField())
        return field

    before = QLocale()
    yield make
    QLocale.setDefault(before)


def typed(qtbot, field, text):
    """The values taken: one, or none if the text is refused."""
    values = []
    field.entered.connect(values.append)
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    return values


@pytest.mark.parametrize(
    ("locale", "text", "values"),
    [
        ("de_DE", "5.000", []),
        ("de_DE", "1.250,5", []),
        ("fr_FR", "12.500", []),
        ("de_DE", "5,208", [5.208]),
        ("de_DE", "0.125", [0.125]),
        ("de_DE", "2.5", [2.5]),
        ("en_US", "5,000", []),
        ("en_US", "5.000", [5]),
    ],
)
def test_a_mark_that_could_group_thousands_is_refused(qtbot, field_in, locale, text, values):
    assert typed(qtbot, field_in(locale), text) == values


def test_a_shown_value_can_be_edited_in_any_locale(qtbot, field_in):
    field = field_in("de_DE")
    field.show_value(5.25)
    assert typed(qtbot, field, "1") == [5.251]
