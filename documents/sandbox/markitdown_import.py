"""Imports markitdown without the dependencies that we never use, which take two thirds of the child's start."""

import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace

# markitdown and Beautiful Soup import these only if they are installed.
OPTIONAL = ["mammoth", "openpyxl", "pandas", "pdfminer", "pdfplumber", "pptx", "xlrd", "soupsieve"]


class FakeMagika:
    """Replaces Magika, a neural network that guesses a file's type. We always give the type."""

    def identify_stream(self, stream: object) -> SimpleNamespace:
        return SimpleNamespace(status="skipped")


@contextmanager
def faked_modules(modules: Mapping[str, object]) -> Iterator[None]:
    """Make importing one of these names give its fake, or fail if that is None. Loaded modules stay."""
    hidden = {name: module for name, module in modules.items() if name not in sys.modules}
    sys.modules.update(hidden)  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]


def import_markitdown() -> None:
    """Call this only in the child process. Libraries that load later, such as OCR's, get the real modules."""
    no_network = SimpleNamespace(Response=object, Session=lambda: SimpleNamespace(headers={}))
    fakes = {"magika": SimpleNamespace(Magika=FakeMagika), "requests": no_network}
    unneeded = dict.fromkeys([*OPTIONAL, "chardet"]) | fakes
    with faked_modules(unneeded), warnings.catch_warnings(action="ignore"):
        import markitdown  # noqa: F401
