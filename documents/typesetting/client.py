"""Has the converter's process set a PDF or draw a picture, and puts its refusals into words."""

import unicodedata
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from core.errors import ContentMissing, Unprocessable
from documents.filetypes import extension
from documents.models import StoredFile
from documents.readers.results import Cause, Refusal
from documents.sandbox.client import run
from documents.storage import store
from documents.storage.storing import check_content
from documents.typesetting import fonts

TOO_MUCH = {Cause.TOO_LARGE, Cause.TOO_SLOW}


class MissingFont(Unprocessable):
    def __init__(self, text: str) -> None:
        # The text may be a common letter with a rare mark on it.
        self.character = next((each for each in text if not each.isascii()), text[0])
        if unicodedata.category(self.character) in {"Co", "Cn", "Cc"}:
            message = _("No font can draw the character %(code)s. Remove it, or use Word.")
        else:
            message = _(
                "This server has no font for “%(character)s” (%(code)s). "
                "Its operator can install %(font)s (on Debian and Ubuntu, the package %(package)s)."
            )
        font, package = font_for(self.character)
        code = f"U+{ord(self.character):04X}"
        super().__init__(message % {"character": self.character, "code": code, "font": font, "package": package})


def font_for(character: str) -> tuple[str, str]:
    is_wide = unicodedata.east_asian_width(character) in {"W", "F", "H"}
    return ("Noto Sans CJK", "fonts-noto-cjk") if is_wide else ("Noto Sans", "fonts-noto-core")


@dataclass(frozen=True)
class Picture:
    data: bytes
    media_type: str
    # These are in points.
    width: float
    height: float
    # These are set if the picture was drawn from an SVG.
    svg: str
    words: str

    def size_within(self, width: float, height: float) -> tuple[float, float]:
        factor = min(1, width / self.width, height / self.height)
        return self.width * factor, self.height * factor


def made_by(job: str, **arguments: Any) -> dict[str, Any]:
    result: dict[str, Any] = run(f"documents.typesetting.jobs:{job}", **arguments)
    if "no_font_for" in result:
        raise MissingFont(result["no_font_for"])
    return result | {"data": b64decode(result["data"])}


@contextmanager
def setting_a_pdf() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        if refusal.cause in TOO_MUCH:
            raise Unprocessable(_("This is too much for one PDF. Split it, or use Word.")) from None
        raise Unprocessable(_("This could not be set as a PDF. Use Word instead.")) from None


def pdf(template: Path, content: object) -> bytes:
    """`template` is a typst file of ours, which reads `content` as JSON."""
    with setting_a_pdf():
        return bytes(made_by("pdf", template=template, content=content)["data"])


def emoji_stand_ins(text: str) -> dict[str, str]:
    """Map each emoji of the text that no font can draw to what a PDF shows instead."""
    if not fonts.EMOJI.search(text):
        return {}
    with setting_a_pdf():
        return dict(run("documents.typesetting.emoji_names:stand_ins", text=text))


def is_svg(file: StoredFile) -> bool:
    return extension(file.name) == "svg"


def picture_of(file: StoredFile) -> Picture:
    check_content(file)
    try:
        with store().local_copy(file.key) as source:
            return Picture(**made_by("picture", source=source, is_svg=is_svg(file)))
    except FileNotFoundError:
        raise ContentMissing from None
    except Refusal as refusal:
        if refusal.cause in TOO_MUCH:
            raise Unprocessable(_("%(name)s is too large to draw.") % {"name": file.name}) from None
        raise Unprocessable(_("%(name)s is not a picture that can be drawn.") % {"name": file.name}) from None
