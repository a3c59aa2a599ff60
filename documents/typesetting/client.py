"""Has the converter's process set a PDF or draw a picture, and puts its refusals into words."""

import unicodedata
from base64 import b64decode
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

TOO_MUCH = {Cause.TOO_LARGE, Cause.TOO_SLOW}


class MissingFont(Unprocessable):
    def __init__(self, text: str) -> None:
        self.character = text[0]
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
    if "\U0001f000" <= character <= "\U0001faff" or (is_wide and "\u2300" <= character <= "\u2bff"):
        return "Noto Color Emoji", "fonts-noto-color-emoji"
    return ("Noto Sans CJK", "fonts-noto-cjk") if is_wide else ("Noto Sans", "fonts-noto-core")


@dataclass(frozen=True)
class Picture:
    data: bytes
    media_type: str
    # These are in points.
    width: float
    height: float
    # This is set if the picture was drawn from an SVG.
    svg: str

    def size_within(self, width: float, height: float) -> tuple[float, float]:
        factor = min(1, width / self.width, height / self.height)
        return self.width * factor, self.height * factor


def made_by(job: str, **arguments: Any) -> dict[str, Any]:
    result: dict[str, Any] = run(f"documents.typesetting.jobs:{job}", **arguments)
    if "no_font_for" in result:
        raise MissingFont(result["no_font_for"])
    return result | {"data": b64decode(result["data"])}


def pdf(template: Path, content: object) -> bytes:
    """`template` is a typst file of ours, which reads `content` as JSON."""
    try:
        return bytes(made_by("pdf", template=template, content=content)["data"])
    except Refusal as refusal:
        if refusal.cause in TOO_MUCH:
            raise Unprocessable(_("This is too much for one PDF. Split it, or use Word.")) from None
        raise Unprocessable(_("This could not be set as a PDF. Use Word instead.")) from None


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
