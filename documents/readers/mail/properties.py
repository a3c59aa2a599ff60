"""The properties in an Outlook file, as Microsoft's [MS-OXMSG] lays them out.

The message, each recipient and each attachment is a folder. Numbers and times stand in its table, and each text in a
stream of its own.
"""

import struct
from datetime import UTC, datetime, timedelta
from functools import cached_property

import olefile

from ..charsets import Decoder
from .code_pages import WINDOWS_CODE_PAGES, charset_of

TABLE = "__properties_version1.0"
# The table's header has one size in the message, one in an attached message, and one in any other folder.
TOP_HEADER_BYTES, ATTACHED_HEADER_BYTES, HEADER_BYTES = 32, 24, 8
STRING8, UNICODE, BINARY = 0x001E, 0x001F, 0x0102
MESSAGE_CODE_PAGE, INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE


class Folder:
    def __init__(
        self,
        ole: olefile.OleFileIO,
        path: list[str],
        header_bytes: int,
        decoder: Decoder,
        parent: "Folder | None" = None,
    ) -> None:
        self.ole, self.path, self.decoder, self.parent = ole, path, decoder, parent
        table = self.stream(TABLE)[header_bytes:]
        rows = struct.iter_unpack("<2xH4xQ", table[: len(table) - len(table) % 16])
        self.values: dict[int, int] = dict(rows)

    def stream(self, *names: str) -> bytes:
        path = [*self.path, *names]
        return bytes(self.ole.openstream(path).read()) if self.ole.get_type(path) == olefile.STGTY_STREAM else b""

    def folder(self, name: str, header_bytes: int = HEADER_BYTES) -> "Folder":
        return Folder(self.ole, [*self.path, name], header_bytes, self.decoder, self)

    def folders(self, prefix: str) -> list["Folder"]:
        entry = self.ole.root
        for name in self.path:
            entry = entry.kids_dict[name.lower()]
        return [self.folder(name) for name in sorted(kid.name for kid in entry.kids) if name.startswith(prefix)]

    def data(self, key: int, kind: int = BINARY) -> bytes:
        return self.stream(f"__substg1.0_{key:04X}{kind:04X}")

    def number(self, key: int) -> int:
        return self.values.get(key, 0) & 0xFFFFFFFF

    def time(self, key: int) -> str:
        """Outlook writes the year 4501 for no date."""
        seconds = self.values.get(key, 0) // 10_000_000
        if not 0 < seconds < 2800 * 365 * 86_400:
            return ""
        return f"{datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S} UTC"

    def text(self, *keys: int) -> str:
        """Return the text of the first of these properties that has any."""
        for key in keys:
            wide = self.data(key, UNICODE).decode("utf-16-le", "replace").replace("\0", "")
            narrow = self.data(key, STRING8).rstrip(b"\0")
            if text := wide or (narrow and self.decoder.decode(narrow, self.charset)):
                return text
        return ""

    @cached_property
    def charset(self) -> str | None:
        if own := self.number(MESSAGE_CODE_PAGE):
            return charset_of(own)
        if sent_in := self.number(INTERNET_CODE_PAGE):
            return charset_of(WINDOWS_CODE_PAGES.get(sent_in, sent_in))
        return self.parent.charset if self.parent else None

    def key_named(self, number: int) -> int:
        """Each file assigns its own keys to named properties, such as an appointment's, and lists them."""
        if self.parent:
            return self.parent.key_named(number)
        names = self.stream("__nameid_version1.0", "__substg1.0_00030102")
        entries = struct.iter_unpack("<IHH", names[: len(names) - len(names) % 8])
        return next((0x8000 + index for name, kind, index in entries if name == number and not kind & 1), 0)
