"""The About box."""

from PySide6.QtWidgets import QMessageBox, QWidget

from shearscope import theme
from shearscope.errors import log_path
from swecore import __version__


class AboutBox(QMessageBox):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About ShearScope")
        self.setIconPixmap(theme.logo().pixmap(64))
        self.setText(
            f"<h3>ShearScope {__version__}</h3>"
            "<p>Ultrasound shear wave elastography, from echoes to stiffness maps.</p>"
            "<p><b>This is research software, not a medical device.</b></p>"
            "<p>It includes the methods of Ingle and Varghese (2013) and Tran et al. (2021), "
            "and is built on Qt for Python (LGPL), pyqtgraph, NumPy, SciPy and Numba.</p>"
            f"<p>Unexpected errors are logged in {theme.literal(str(log_path()))}</p>"
        )
