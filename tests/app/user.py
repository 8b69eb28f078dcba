"""A stand-in for someone at the window. Places are (x, z) in mm."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QInputDialog, QLineEdit, QMessageBox

from shearscope.panels.acquisitions import AcquisitionPanel
from shearscope.panels.algorithm import AlgorithmPanel
from shearscope.panels.rois import RoiPanel
from shearscope.panels.summary import SummaryPanel
from tests.app.controls import choose, give_paths

LEFT = Qt.MouseButton.LeftButton


class User:
    def __init__(self, window, settle):
        self.window, self.settle = window, settle
        self.session, self.views = window.session, window.workspace.views

    def panel(self, kind):
        """Bring a panel into view."""
        shown = self.window.workspace.open(kind)
        QApplication.processEvents()
        return shown

    algorithm = property(lambda self: self.panel(AlgorithmPanel))
    summary = property(lambda self: self.panel(SummaryPanel))
    roi_table = property(lambda self: self.panel(RoiPanel).table)
    roi_properties = property(lambda self: self.panel(RoiPanel).properties)
    acquisitions = property(lambda self: self.panel(AcquisitionPanel).list)
    title = property(lambda self: self.panel(AcquisitionPanel).title)

    def open(self, *paths):
        self.window.open(map(str, paths))
        self.wait()

    def wait(self):
        self.settle()
        QApplication.processEvents()

    def press(self, widget):
        """Click a button, or the box of a check box."""
        position = widget.rect().center()
        if widget.inherits("QCheckBox"):
            position.setX(7)
        QTest.mouseClick(widget, LEFT, pos=position)

    def use(self, action):
        self.press(self.window.toolbar.widgetForAction(action))

    def take(self, tool):
        self.use(self.window.commands.tools[tool])

    def keys(self, sequence, widget=None):
        self.window.activateWindow()  # Without a desktop, nothing does so after a dialog.
        QApplication.processEvents()
        QTest.keySequence(
            widget or self.window.focusWidget() or self.window, QKeySequence(sequence)
        )

    def type(self, field, text):
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Backspace)
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        QApplication.processEvents()

    def choose(self, combo, text):
        assert combo.findText(text) >= 0, f"{text} is not on offer"
        choose(QTest, combo, text)

    def pixel(self, place, view=1):
        return self.views.marks[view].to_pixels().map(QPointF(*place) / 1000).toPoint()

    def canvas(self, view=1):
        return self.views.views[view].plot.viewport()

    def hover(self, place, view=1):
        QTest.mouseMove(self.canvas(view), self.pixel(place, view))

    def click(self, place, view=1):
        QTest.mouseClick(self.canvas(view), LEFT, pos=self.pixel(place, view))
        QApplication.processEvents()

    def hold(self, *places, view=1):
        """Press at the first place and move through the rest, without letting go."""
        pixels = [self.pixel(place, view) for place in places]
        self.views.views[view].plot.setFocus()
        QTest.mousePress(self.canvas(view), LEFT, pos=pixels[0])
        for pixel in pixels[1:]:
            QTest.mouseMove(self.canvas(view), pixel)
        self._held = self.canvas(view), pixels[-1]

    def let_go(self):
        QTest.mouseRelease(self._held[0], LEFT, pos=self._held[1])
        QApplication.processEvents()

    def drag(self, *places, view=1):
        self.hold(*places, view=view)
        self.let_go()

    def pick_row(self, table, row):
        box = table.visualRect(table.model().index(row, 0))
        QTest.mouseClick(table.viewport(), LEFT, pos=box.center())
        QApplication.processEvents()

    def rename_row(self, table, row, name):
        self.pick_row(table, row)
        QTest.keyClick(table, Qt.Key.Key_F2)
        self.type(next(f for f in table.findChildren(QLineEdit) if f.isVisible()), name)

    def dialog(self, kind=QDialog):
        QApplication.processEvents()
        shown = [each for each in self.window.findChildren(kind) if each.isVisible()]
        assert len(shown) == 1, [each.text() for each in self.window.findChildren(QMessageBox)]
        return shown[0]

    def answer(self, button_text):
        """Press a button of the message box that is open, and return what it said."""
        box = self.dialog(QMessageBox)
        text = box.text()
        self.press(next(b for b in box.buttons() if b.text().replace("&", "") == button_text))
        self.wait()
        return text

    def give_path(self, *paths):
        give_paths(self.window, *paths)
        self.wait()

    def open_with_dialog(self, *paths):
        self.keys("Ctrl+O")
        self.give_path(*paths)

    def show_tab(self, title):
        workspace = self.window.workspace
        bar = workspace.docks[workspace.pages[title].panel.place].tabBar()
        index = [bar.tabText(each) for each in range(bar.count())].index(title)
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        self.wait()

    def export(self, title, path):
        """Click an item of the Export menu, and answer its file chooser."""
        menu = self.window.export_menu
        (action,) = (each for each in menu.actions() if each.text().replace("&", "") == title)
        menu.popup(self.window.geometry().center())
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        if title in ("Report…", "Figure…"):
            self.press(self.dialog().save_button)
        self.give_path(path)

    def reject(self, reason):
        self.keys("Ctrl+R")
        self.type(self.dialog(QInputDialog).findChild(QLineEdit), reason)
        self.wait()

    def setting(self, name):
        """The control on show for a setting."""
        rows = self.algorithm.rows
        return next(row.control for row in rows if row.declaration.name == name and row.isVisible())

    def table(self, row=0):
        """One row of the ROI table, by (group, title)."""
        model = self.roi_table.rois
        cells = (model.index(row, column).data() for column in range(len(model.columns)))
        return {(c.group, c.title): text for c, text in zip(model.columns, cells, strict=True)}
