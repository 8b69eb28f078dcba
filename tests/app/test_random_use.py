"""Seeded actions, with no waiting between them, must leave no stale map.

Set SHEARSCOPE_RANDOM_ACTIONS for a longer run.
"""

import os
import random

import numpy as np
from PySide6.QtCore import QItemSelectionModel
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog, QLineEdit

from shearscope.ablation.aligning import AlignDialog
from shearscope.ablation.panel import AblationPanel
from shearscope.editing import entries
from shearscope.editing.editor import Tool
from shearscope.editing.settings import change_settings
from shearscope.exporting.details import DetailsPanel
from shearscope.exporting.figure_preview import FigurePreview
from shearscope.exporting.plots import PlotMenu
from shearscope.exporting.report_preview import ReportPreview
from shearscope.inspector.window import Inspector
from shearscope.liver.panel import LiverPanel
from shearscope.measuring import unfinished
from shearscope.panels.accuracy import AccuracyPanel
from shearscope.panels.acquisitions import AcquisitionPanel
from shearscope.panels.series import SeriesPanel
from shearscope.pictures.dialog import PictureDialog
from shearscope.pictures.loop import LoopPanel, is_loop
from swecore.io.inputs import Input
from swecore.maps import Quantity
from swecore.pipeline import Pipeline
from swecore.study.exam import Job
from swecore.study.links import entries_reading
from swecore.support.units import si_per
from tests.app.acquisitions import write_pulse
from tests.app.user import LEFT
from tests.io.pictures.screens import RECIPE, Scan, box, save_dicom

ACTIONS = int(os.environ.get("SHEARSCOPE_RANDOM_ACTIONS", 400))
METHODS = "cross-correlation", "particle-filter", "ekf"


def actions(user, rng, paths):
    window, session, commands = user.window, user.session, user.window.commands

    scan = Scan(shape=(200, 260)).shown(size=(320, 460), bar=box(100, 380, 150, 12))
    frames = [scan.image(number, number // 2) for number in range(4)]
    loop_path = save_dicom(paths[0].with_name("loop"), scan, frames)

    def place():
        return rng.uniform(-15, 15), rng.uniform(0, 30)

    def change(**changes):
        change_settings(session, "Set", changes, shared=rng.random() < 0.5)

    def view():
        return rng.choice([n for n, each in enumerate(user.views.views) if not each.isHidden()])

    def type_a_visit():
        form = user.panel(LiverPanel).form
        field = rng.choice([form.values, form.name, form.date])
        user.type(field, rng.choice(["", "6 7.5 6.2", "2026-03-04", "x"]))
        user.choose(form.visit, form.visit.itemText(rng.randrange(form.visit.count())))

    def fill_in():
        form = user.panel(DetailsPanel)
        user.type(
            form.fields[rng.choice(["name", "date", "probe"])], rng.choice(["", "2026-03-04", "x"])
        )
        form.ticks["name"].click()

    def style_the_figure():
        if session.final_result and not unfinished(session):
            window.exports["figure"].trigger()
            preview = user.dialog(FigurePreview)
            rng.choice([b for each in preview.ticks.values() for b in each.boxes.values()]).click()
            preview.reject()

    def glance_at_the_report():
        if not unfinished(session):
            window.exports["report"].trigger()
            QApplication.processEvents()
            user.dialog(ReportPreview).reject()

    def use_a_loop():
        """Without the questions, whose dialogs would take the other actions' clicks."""
        if not is_loop(session):
            source = Input(path=str(loop_path), recipe=RECIPE)
            if not entries_reading(session.study, source):
                session.edit("Open", session.study.adding(source))
            session.show_entry(entries_reading(session.study, source)[0].id)
        panel = user.panel(LoopPanel)
        panel.slider.setValue(rng.randint(1, 4))
        rng.choice([panel.play, panel.this_frame, panel.this_range]).click()

    def glance_at_a_picture():
        if is_loop(session):
            commands.import_settings.trigger()
            user.dialog(PictureDialog).reject()

    def ask_the_study():
        panel = user.panel(rng.choice([SeriesPanel, AccuracyPanel]))
        sheet, text = panel.sheet, rng.choice(["", "30", "45.5", "x", "2026-03-04"])
        if sheet.rowCount():
            cell = rng.randrange(sheet.rowCount()), rng.randrange(1, sheet.columnCount())
            sheet.item(*cell).setText(text)
        panel.answers.tabs.setCurrentIndex(rng.randrange(3))
        if isinstance(panel, SeriesPanel) and rng.random() < 0.3:
            panel.from_names.click()

    def copy_a_plot():
        if menus := window.findChildren(PlotMenu):
            rng.choice(menus).copy_numbers.trigger()

    def choose_frequencies():
        frequencies = user.panel(Inspector).roi_page.frequencies
        rng.choice(list(frequencies.fields.values())).entered.emit(rng.choice([None, 150.0, 1e6]))
        frequencies.map_button.click()

    def ablate():
        commands.jobs[Job.ABLATION].trigger()
        panel = user.panel(AblationPanel)
        for stage in rng.sample(sorted(panel.stages), 2):
            panel.stages[stage].click()
            panel.outliners[stage].click()
            rng.choice([commands.next, commands.previous]).trigger()
        user.type(panel.wanted, rng.choice(["3", "", "99"]))
        rng.choice([panel.unmoved_button, panel.align_button]).click()
        if (dialog := panel.findChild(AlignDialog)) and dialog.isVisible():
            for each in (*dialog.views, dialog.fused):
                QTest.mouseClick(each.plot.viewport(), LEFT)
            user.type(dialog.turn, rng.choice(["15", "x"]))
            rng.choice([dialog.remove_button, dialog.clear_button, dialog.done_button]).click()
            dialog.close()

    def detach():
        rng.choice(list(window.workspace.docks.values())).detach_button.click()

    def on_picture(act):
        return lambda: session.scene and act()

    simple = "undo undo redo next previous duplicate delete escape share_new cancel resume fit"
    simple += " hide_marks"
    simple += " move_up move_down sort ungroup crop clear_crop"

    def name_a_group():
        select_several()
        commands.group.trigger()
        user.type(user.dialog(QInputDialog).findChild(QLineEdit), rng.choice(["A", "B", ""]))

    def select_several():
        listed = user.panel(AcquisitionPanel).list
        for row in range(listed.entries.rowCount()):
            if rng.random() < 0.5:
                listed.selectionModel().select(
                    listed.entries.index(row), QItemSelectionModel.Select
                )
        return listed.selected_ids

    return [
        on_picture(name_a_group),
        lambda: user.panel(Inspector).player.leave_out.click(),
        lambda: entries.move(session, select_several(), rng.randrange(4)),
        lambda: change(frames_left_out=rng.choice(["", "3", "1-2, 9"])),
        lambda: change(band_high_hz=rng.choice([None, 800])),
        lambda: change(keep_direction=rng.choice(["both", "both", "outward", "leftward"])),
        *(getattr(commands, name).trigger for name in simple.split()),
        lambda: window.open([str(rng.choice(paths))]),
        lambda: rng.random() < 0.2 and commands.remove.trigger(),
        lambda: commands.tools[rng.choice(list(Tool))].trigger(),
        on_picture(lambda: user.click(place(), view())),
        on_picture(lambda: user.drag(place(), place(), place(), view=view())),
        lambda: user.press(user.roi_properties.shared),
        lambda: change(method=rng.choice(METHODS)),
        lambda: change(min_confidence=rng.choice([0.2, 0.5, 0.9])),
        lambda: session.edit("Also", session.study.replace(extra_methods=rng.sample(METHODS, 1))),
        lambda: session.show_method(rng.choice(METHODS)),
        lambda: session.show_quantity(rng.choice(list(Quantity))),
        lambda: rng.choice(list(window.workspace.pages.values())).action.trigger(),
        lambda: rng.choice([*commands.docks.values(), commands.reset_layout]).trigger(),
        lambda: rng.choice(user.views.toggles).trigger(),
        lambda: rng.choice(list(commands.jobs.values())).trigger(),
        lambda: user.views.greys.contrast.setValue(rng.randint(-100, 100)),
        lambda: rng.random() < 0.3 and detach(),
        ask_the_study,
        copy_a_plot,
        on_picture(choose_frequencies),
        on_picture(fill_in),
        ablate,
        use_a_loop,
        glance_at_a_picture,
        on_picture(type_a_visit),
        on_picture(glance_at_the_report),
        style_the_figure,
    ]


def test_random_use(user, session, pulse_file, ray_file, maps_file, tmp_path):
    rng, paths = random.Random(1), [pulse_file, ray_file, maps_file]
    paths.append(write_pulse(tmp_path / "fast.npz", speed_m_s=3))
    change_settings(session, "Set", {"method": METHODS[0]}, shared=True)
    session.document.undo_stack.clear()
    choices, reference, checked = actions(user, rng, paths), Pipeline(), 0
    for step in range(1, ACTIONS + 1):
        rng.choice(choices)()
        QApplication.processEvents()
        if step % 100 == 0:
            session.scheduler.resume()
            user.wait()
            assert not session.scheduler.pending_count
        if session.result and not session.caveat:
            shown = session.settings.replace(method=session.method)
            assert session.result.settings == shown
            if levels := user.views.map.key.levels:
                wanted = np.divide(
                    session.colors.ranges[session.quantity], si_per(session.quantity.unit)
                )
                assert levels == tuple(wanted)
            if checked < step // 40:
                expected = reference.result(session.entry.input, shown).maps
                np.testing.assert_array_equal(
                    session.maps[Quantity.SPEED], expected[Quantity.SPEED]
                )
                checked += 1
    assert checked > ACTIONS / 200
    user.window.open(map(str, paths))  # The window then closes in the middle of this.
