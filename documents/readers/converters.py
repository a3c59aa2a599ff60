"""Our readers as markitdown's converters. Each loads its parser when the first file of its kind arrives."""

import re
from collections.abc import Mapping
from importlib import import_module
from itertools import accumulate
from typing import Any, BinaryIO

from markitdown import DocumentConverter, DocumentConverterResult, ResourceLimitExceeded, StreamInfo

from documents.filetypes import OLE, TYPES, Kind, named_kind

from . import limits
from .base import InputFile, Reader, Reading, check_size, parsing
from .plain import with_plain_lines

SURROGATE = re.compile("[\ud800-\udfff]")
# Each of these modules has a function `read`.
MODULES = {
    Kind.PDF: "pdf",
    Kind.OFFICE: "office",
    Kind.IMAGE: "images",
    Kind.DRAWING: "svg",
    Kind.HTML: "web",
    Kind.NOTEBOOK: "notebook",
    Kind.SUBTITLES: "subtitles",
    Kind.DATASET: "datasets",
}


class Result(DocumentConverterResult):
    """The text, with the offset at which each page starts, and the pages that still need OCR."""

    def __init__(self, reading: Reading) -> None:
        parts = [] if reading.unscanned and not reading.parts else lay_out(reading)
        super().__init__(markdown="".join(parts))
        self.pages: list[int] = []
        if reading.unit and reading.parts:
            self.pages = list(accumulate(map(len, parts[:-1]), initial=0))
        self.encoding = reading.encoding
        self.unscanned = reading.unscanned


def lay_out(reading: Reading) -> list[str]:
    check_size(sum(map(len, reading.parts)), limits.OUTPUT_CHARACTERS)
    texts = list(map(tidy, reading.parts))
    if not (reading.unit and texts):
        return [("\n\n".join(filter(None, texts)) or "[No text was found in this file.]") + "\n"]
    nothing = f"[No text was found on this {reading.unit.lower()}.]"
    return [f"[{reading.unit} {number}]\n{text or nothing}\n\n" for number, text in enumerate(texts, 1)]


def tidy(text: str) -> str:
    """markitdown trims line ends and blank lines later. Trim them first, or the page offsets would move."""
    lines = SURROGATE.sub("\ufffd", with_plain_lines(text)).split("\n")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, lines))).strip()


class Unreadable(ResourceLimitExceeded):
    """After any other exception markitdown tries further converters, which could serve a damaged file as text."""


class Converter(DocumentConverter):
    def __init__(self, kind: Kind) -> None:
        self.kind = kind

    def accepts(self, file_stream: BinaryIO, stream_info: StreamInfo, **kwargs: Any) -> bool:
        return stream_info.mimetype in TYPES[self.kind] or named_kind(f"file{stream_info.extension}") is self.kind

    def convert(
        self,
        file_stream: BinaryIO,
        stream_info: StreamInfo,
        *,
        scanned: Mapping[int, str] | None = None,
        encoding: str | None = None,
        **kwargs: Any,
    ) -> Result:
        """`scanned` holds the OCR of the pages that an earlier result asked for. `encoding` is the user's choice."""
        name = stream_info.filename or f"file{stream_info.extension or ''}"
        try:
            with parsing():
                return Result(self.read(InputFile(file_stream.read(), name, scanned or {}, encoding)))
        except Exception as error:
            raise Unreadable from error

    def read(self, source: InputFile) -> Reading:
        reader: Reader = import_module(f".{MODULES[self.kind]}", __package__).read
        return reader(source)


class MailConverter(Converter):
    def __init__(self, read_attachment: Reader) -> None:
        super().__init__(Kind.MAIL)
        self.read_attachment = read_attachment

    def accepts(self, file_stream: BinaryIO, stream_info: StreamInfo, **kwargs: Any) -> bool:
        return super().accepts(file_stream, stream_info) or holds_outlook_message(file_stream)

    def read(self, source: InputFile) -> Reading:
        from . import mail

        return mail.read(source, self.read_attachment)


def holds_outlook_message(stream: BinaryIO) -> bool:
    """Word, Excel and Outlook use the same container."""
    start = stream.tell()
    try:
        if stream.read(len(OLE)) != OLE:
            return False
        from .mail import outlook

        return outlook.is_message(stream)
    finally:
        stream.seek(start)
