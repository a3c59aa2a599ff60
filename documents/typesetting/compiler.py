"""Runs typst, in the converter's process.

Only our own templates are ever compiled. Users' text reaches them as JSON, which typst does not evaluate.
"""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import typst

from documents.readers.results import Cause, Refusal

WORDS = Path(__file__).with_name("words.typ")
NO_GLYPH = re.compile(r'the text `"(.+)"` could not be displayed', re.S)
RUST_ESCAPE = re.compile(r"\\u\{([0-9a-f]+)\}")
# typst's own font for formulas has these letters, but cannot join them into words.
DEVANAGARI, MATH_FONT = re.compile("[\u0904-\u0939]"), "New Computer Modern Math"


class MissingGlyph(Exception):
    """No installed font has a glyph for this text."""


def compiled(template: Path, content: object, installed: typst.Fonts | None = None, **options: Any) -> bytes:
    inputs = {"content": json.dumps(content, ensure_ascii=False)}
    # The root is empty, so that nothing in a picture can name a file of this machine.
    with TemporaryDirectory() as root:
        try:
            made = typst.Compiler(template.read_bytes(), root, installed or [], sys_inputs=inputs).compile(**options)
        except typst.TypstError as error:
            if found := NO_GLYPH.search(error.message):
                raise MissingGlyph(RUST_ESCAPE.sub(lambda code: chr(int(code[1], 16)), found[1])) from None
            raise Refusal(Cause.DAMAGED) from error
    assert isinstance(made, bytes)
    return made


def as_pdf(template: Path, content: object, installed: typst.Fonts | None = None) -> bytes:
    """In PDF/A a missing glyph is an error. In any other PDF it would be drawn as a box."""
    if letter := DEVANAGARI.search(json.dumps(content, ensure_ascii=False)):
        others = [family for family in (installed or typst.Fonts()).families() if family != MATH_FONT]
        compiled(WORDS, {"words": letter[0], "fonts": others, "fallback": False}, installed, pdf_standards="a-2b")
    return compiled(template, content, installed, pdf_standards="a-2b")


def check_glyphs(
    words: str, families: list[str], installed: typst.Fonts | None = None, *, fallback: bool = True
) -> None:
    """Raise MissingGlyph for the first that is missing. With `fallback`, any installed font will do."""
    as_pdf(WORDS, {"words": words, "fonts": families, "fallback": fallback}, installed)


def as_png(template: Path, content: object, pixels_per_inch: int) -> bytes:
    return compiled(template, content, format="png", ppi=pixels_per_inch)
