"""Fill in a sheet as a person does."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


def click_cell(sheet, row, column):
    sheet.window().activateWindow()
    QApplication.processEvents()
    box = sheet.visualRect(sheet.model().index(row, column))
    QTest.mouseClick(sheet.viewport(), Qt.MouseButton.LeftButton, pos=box.center())
    sheet.setFocus()


def type_down(sheet, column, texts):
    click_cell(sheet, 0, column)
    for text in texts:
        for key in text:
            QTest.keyClicks(sheet.window().focusWidget(), key)
        QTest.keyClick(sheet.window().focusWidget(), Qt.Key.Key_Return)
        QApplication.processEvents()


def paste(sheet, row, column, text):
    click_cell(sheet, row, column)
    QGuiApplication.clipboard().setText(text)
    QTest.keySequence(sheet, QKeySequence.StandardKey.Paste)
