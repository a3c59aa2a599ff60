"""Keeps markitdown from loading what our use of it never needs, which is two thirds of the child's start."""

import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace

# markitdown and Beautiful Soup import these only if they are installed.
OPTIONAL = ["mammoth", "openpyxl", "pandas", "pdfminer", "pdfplumber", "pptx", "xlrd", "soupsieve"]


class NoGuess:
    """In place of Magika, a neural network that guesses a file's type. We always give the type."""

    def identify_stream(self, stream: object) -> SimpleNamespace:
        return SimpleNamespace(status="skipped")


@contextmanager
def standing_in(modules: Mapping[str, object]) -> Iterator[None]:
    """Meanwhile, importing one of these names gives its stand-in, or fails if that is None. Loaded modules stay."""
    hidden = {name: module for name, module in modules.items() if name not in sys.modules}
    sys.modules.update(hidden)  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


def import_markitdown() -> None:
    """Only for the child process. Other libraries there, such as OCR's, later get the real modules."""
    no_network = SimpleNamespace(Response=object, Session=lambda: SimpleNamespace(headers={}))
    stand_ins = {"magika": SimpleNamespace(Magika=NoGuess), "requests": no_network}
    unneeded = dict.fromkeys([*OPTIONAL, "chardet"]) | stand_ins
    with standing_in(unneeded), warnings.catch_warnings(action="ignore"):
        import markitdown  # noqa: F401
