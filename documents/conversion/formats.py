"""Which reader a file goes to. Its first bytes outrank its name."""

import re
from enum import StrEnum, auto
from pathlib import PurePath

HEAD_BYTES = 2048


class Kind(StrEnum):
    PDF = auto()
    OFFICE = auto()  # ZIP and OLE containers, and RTF
    IMAGE = auto()
    HTML = auto()
    MAIL = auto()
    NOTEBOOK = auto()


SIGNATURES = {
    Kind.PDF: re.compile(rb"(\xef\xbb\xbf)?\s*%PDF-\d"),
    Kind.OFFICE: re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1|(\xef\xbb\xbf)?\s*\{\\rtf"),
    Kind.IMAGE: re.compile(
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,8}[\0\x80-\xff]|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0|....ftypavif",
        re.DOTALL,
    ),
}
EXTENSIONS = {
    Kind.PDF: "pdf",
    Kind.OFFICE: "doc docx docm dotx ppt pps pptx pptm ppsx potx xls xlsx xlsm xlsb xltx odt ods odp rtf epub",
    Kind.IMAGE: "png jpg jpeg gif tif tiff webp bmp avif",
    Kind.HTML: "html htm xhtml",
    Kind.MAIL: "eml mht mhtml",
    Kind.NOTEBOOK: "ipynb",
}


def extension(name: str) -> str:
    return PurePath(name.strip()).suffix.lower().removeprefix(".")


def identify(name: str, head: bytes) -> Kind | None:
    """None for a file that can only be plain text."""
    by_content = (kind for kind, signature in SIGNATURES.items() if signature.match(head))
    by_name = (kind for kind, extensions in EXTENSIONS.items() if extension(name) in extensions.split())
    return next(by_content, None) or next(by_name, None)
