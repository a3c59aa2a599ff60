"""Keeps markitdown from loading what our use of it never needs, which is two thirds of the child's start."""

import warnings
from types import SimpleNamespace

from core.imports import standing_in

# markitdown and Beautiful Soup import these only if they are installed.
OPTIONAL = ["mammoth", "openpyxl", "pandas", "pdfminer", "pdfplumber", "pptx", "xlrd", "soupsieve"]


class NoGuess:
    """In place of Magika, a neural network that guesses a file's type. We always give the type."""

    def identify_stream(self, stream: object) -> SimpleNamespace:
        return SimpleNamespace(status="skipped")


def import_markitdown() -> None:
    """Only for the child process. Other libraries there, such as OCR's, later get the real modules."""
    no_network = SimpleNamespace(Response=object, Session=lambda: SimpleNamespace(headers={}))
    stand_ins = {"magika": SimpleNamespace(Magika=NoGuess), "requests": no_network}
    unneeded = dict.fromkeys([*OPTIONAL, "chardet"]) | stand_ins
    with standing_in(unneeded), warnings.catch_warnings(action="ignore"):
        import markitdown  # noqa: F401
