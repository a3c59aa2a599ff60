"""Which reader a file goes to. Its first bytes outrank its name."""

import re
from enum import StrEnum, auto
from pathlib import PurePath

HEAD_BYTES = 2048
ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


class Kind(StrEnum):
    PDF = auto()
    OFFICE = auto()  # ZIP and OLE containers, and RTF
    IMAGE = auto()
    HTML = auto()
    MAIL = auto()
    NOTEBOOK = auto()


START = rb"(?:\xef\xbb\xbf)?\s*"
SIGNATURES = {
    Kind.OFFICE: rb"%s|%s|%s\{\\rtf" % (ZIP, OLE, START),
    Kind.IMAGE: rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,8}\0|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0|....ftypavif",
    # Other bytes may precede a PDF. The binary comment under its header tells it from text that quotes one.
    Kind.PDF: START + rb"%PDF-\d|.{0,1024}%PDF-\d\.\d\s+% ?[\x80-\xff]{4}",
}
# Many programs export a web page, or plain text, and call it .xls or .doc.
DISGUISES = {
    Kind.MAIL: rb"(?i)(?:[\w-]+:[^\n]*\n)*mime-version:",
    Kind.HTML: rb"(?i).*<(?:!doctype html|html|table)[\s>]",
}
EXTENSIONS = {
    Kind.PDF: "pdf",
    Kind.OFFICE: "doc docx docm dotx ppt pps pptx pptm ppsx potx xls xlsx xlsm xltx odt ods odp rtf epub msg",
    Kind.IMAGE: "png jpg jpeg gif tif tiff webp bmp avif",
    Kind.HTML: "html htm xhtml",
    Kind.MAIL: "eml mht mhtml",
    Kind.NOTEBOOK: "ipynb",
}
SOMETIMES_TEXT = ["doc", "xls", "msg", "rtf"]


def extension(name: str) -> str:
    return PurePath(name.strip()).suffix.lower().removeprefix(".")


def named_kind(name: str) -> Kind | None:
    return next((kind for kind, extensions in EXTENSIONS.items() if extension(name) in extensions.split()), None)


def matching(patterns: dict[Kind, bytes], head: bytes) -> Kind | None:
    return next((kind for kind, pattern in patterns.items() if re.match(pattern, head, re.DOTALL)), None)


def identify(name: str, head: bytes) -> Kind | None:
    """None for a file that can only be plain text."""
    if kind := matching(SIGNATURES, head):
        return kind
    if extension(name) in SOMETIMES_TEXT:
        return matching(DISGUISES, head.replace(b"\0", b""))
    return named_kind(name)
