"""Identifies a file's type. Its first bytes outrank its name."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import PurePath

HEAD_BYTES = 2048
ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
OUTLOOK = "application/vnd.ms-outlook"
SQLITE = "application/vnd.sqlite3"
PARQUET = "application/vnd.apache.parquet"
SPREADSHEET_XML = "application/x-excel-xml"
DELIMITED = {"csv", "tsv", "tab", "psv"}


class Kind(StrEnum):
    PDF = auto()
    OFFICE = auto()  # ZIP and OLE containers, and RTF
    IMAGE = auto()
    DRAWING = auto()
    HTML = auto()
    MAIL = auto()
    NOTEBOOK = auto()
    FEED = auto()
    SUBTITLES = auto()
    DATASET = auto()  # nothing but tables


# Files of these kinds are text themselves, so they can also be read as their source.
WRITTEN_AS_TEXT = {Kind.HTML, Kind.MAIL, Kind.NOTEBOOK, Kind.FEED, Kind.SUBTITLES, Kind.DRAWING}

# Each media type, with its extensions.
TYPES = {
    Kind.PDF: {"application/pdf": "pdf"},
    Kind.OFFICE: {
        "application/msword": "doc",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.template": "dotx",
        "application/vnd.ms-word.document.macroenabled.12": "docm",
        "application/vnd.ms-powerpoint": "ppt pps",
        "application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
        "application/vnd.openxmlformats-officedocument.presentationml.slideshow": "ppsx",
        "application/vnd.openxmlformats-officedocument.presentationml.template": "potx",
        "application/vnd.ms-powerpoint.presentation.macroenabled.12": "pptm",
        "application/vnd.ms-excel": "xls",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.template": "xltx",
        "application/vnd.ms-excel.sheet.macroenabled.12": "xlsm",
        "application/vnd.ms-excel.sheet.binary.macroenabled.12": "xlsb",
        "application/vnd.oasis.opendocument.text": "odt",
        "application/vnd.oasis.opendocument.spreadsheet": "ods",
        "application/vnd.oasis.opendocument.presentation": "odp",
        "application/rtf": "rtf",
        "application/epub+zip": "epub",
        OUTLOOK: "msg",
        # These containers may or may not hold a document.
        "application/zip": "",
        "application/x-ole-storage": "",
    },
    Kind.IMAGE: {
        "image/png": "png",
        "image/jpeg": "jpg jpeg",
        "image/gif": "gif",
        "image/tiff": "tif tiff",
        "image/webp": "webp",
        "image/bmp": "bmp",
        "image/avif": "avif",
        "image/heic": "heic heif",
    },
    Kind.DRAWING: {"image/svg+xml": "svg"},
    Kind.HTML: {"text/html": "html htm", "application/xhtml+xml": "xhtml"},
    Kind.MAIL: {"message/rfc822": "eml", "multipart/related": "mht mhtml"},
    Kind.NOTEBOOK: {"application/x-ipynb+json": "ipynb"},
    Kind.FEED: {"application/rss+xml": "rss", "application/atom+xml": "atom"},
    Kind.SUBTITLES: {"text/vtt": "vtt", "application/x-subrip": "srt"},
    Kind.DATASET: {SQLITE: "sqlite sqlite3", PARQUET: "parquet", SPREADSHEET_XML: ""},
}
KIND_OF_TYPE = {media_type: kind for kind, types in TYPES.items() for media_type in types}
TYPE_OF_EXTENSION = {
    each: media_type
    for types in TYPES.values()
    for media_type, extensions in types.items()
    for each in extensions.split()
}

START = rb"(?:\xef\xbb\xbf)?\s*"
XML_WORKBOOK = rb"(?:<[?!][^>]*>\s*)*<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet"
SIGNATURES = {
    SQLITE: rb"SQLite format 3\0",
    PARQUET: rb"PAR1\x15",
    SPREADSHEET_XML: START + XML_WORKBOOK,
    "application/zip": ZIP,
    "application/x-ole-storage": OLE,
    "application/rtf": START + rb"\{\\rtf",
    "text/vtt": START + rb"WEBVTT(?:[ \t][^\n]*)?[\r\n].*\d --> \d",
    "application/x-subrip": START + rb"\d+[\r\n]+\d\d:\d\d:\d\d,\d{3} --> \d",
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a.{0,8}\0",
    "image/tiff": rb"II\*\0|MM\0\*",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\0\0\0\0",
    "image/avif": rb"....ftypavif",
    "image/heic": rb"....ftyp(?:hei[cxms]|hev[cx]|mif1|msf1)",
    # Other bytes may precede a PDF. The binary comment under its header tells it from text that quotes one.
    "application/pdf": START + rb"%PDF-\d|.{0,1024}%PDF-\d\.\d\s+% ?[\x80-\xff]{4}",
}
# Many programs export a web page, or plain text, and call it .xls or .doc.
DISGUISES = {
    SPREADSHEET_XML: rb"(?:\xff\xfe|\xfe\xff)?" + XML_WORKBOOK,  # in UTF-16
    "message/rfc822": rb"(?i)(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*)*mime-version:",
    "text/html": rb"(?i).*<(?:!doctype html|html|table)[\s>]",
}
SOMETIMES_TEXT = ["doc", "xls", "msg", "rtf"]


def extension(name: str) -> str:
    return PurePath(name.strip()).suffix.lower().removeprefix(".")


def named_kind(name: str) -> Kind | None:
    return KIND_OF_TYPE.get(TYPE_OF_EXTENSION.get(extension(name), ""))


def has_markdown_text(name: str) -> bool:
    """Whether a file's text is Markdown: its own, or what a reader made of it."""
    return extension(name) in {"md", "markdown"} or named_kind(name) is not None


def matching(patterns: dict[str, bytes], head: bytes) -> str | None:
    return next((media_type for media_type, pattern in patterns.items() if re.match(pattern, head, re.DOTALL)), None)


def media_type_of(name: str, head: bytes) -> str | None:
    """Return None for a file that can only be plain text."""
    if signed := matching(SIGNATURES, head):
        return signed
    if extension(name) in SOMETIMES_TEXT:
        return matching(DISGUISES, head.replace(b"\0", b""))
    return TYPE_OF_EXTENSION.get(extension(name))


def identify(name: str, head: bytes) -> Kind | None:
    return KIND_OF_TYPE.get(media_type_of(name, head) or "")


def needs_converter(name: str, head: bytes, *, as_source: bool = False) -> bool:
    kind = identify(name, head)
    return kind is not None and not (as_source and kind in WRITTEN_AS_TEXT)


@dataclass(frozen=True)
class ReadAs:
    """How the user wants a file to be read."""

    encoding: str | None = None  # overrides the declared or guessed one
    as_source: bool = False  # keeps the markup of a web page, e-mail, notebook, feed, drawing or subtitles


AUTOMATIC = ReadAs()
