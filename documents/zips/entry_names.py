"""Decodes the file names in a zip. Many programs do not say how they encoded them."""

import struct
import zlib
from contextlib import suppress
from zipfile import ZipInfo

NAME_IS_UTF8 = 0x800
UNICODE_PATH_FIELD = 0x7075
# macOS and Linux write UTF-8 without saying so, and Windows the DOS code page of its language.
# The Baltic cp775 is missing because it is mistaken for Polish and Czech.
ENCODINGS = "utf-8 cp720 cp737 cp850 cp852 cp857 cp862 cp866 cp874 cp932 cp949 gb18030 big5hkscs".split()  # noqa: SIM905


def raw_name(entry: ZipInfo) -> bytes:
    return entry.orig_filename.encode("cp437")


def declared_name(entry: ZipInfo) -> str | None:
    """zipfile reads the field for a Unicode path only from Python 3.12 on."""
    if entry.flag_bits & NAME_IS_UTF8:
        return entry.orig_filename
    start = 0
    while start + 4 <= len(entry.extra):
        kind, size = struct.unpack_from("<HH", entry.extra, start)
        field, start = entry.extra[start + 4 : start + 4 + size], start + 4 + size
        # The checksum differs if a program that does not know the field has renamed the entry.
        if kind == UNICODE_PATH_FIELD and field[:5] == struct.pack("<BL", 1, zlib.crc32(raw_name(entry))):
            with suppress(UnicodeDecodeError):
                return field[5:].decode() or None
    return None


def names_of(entries: list[ZipInfo]) -> list[str]:
    import chardet  # Imported late, because few requests need it.

    names = [declared_name(entry) or raw_name(entry) for entry in entries]
    sample = b"\n".join(name for name in names if isinstance(name, bytes) and not name.isascii())
    guess = chardet.detect(sample, include_encodings=ENCODINGS, no_match_encoding="cp850", compat_names=False)
    return [name if isinstance(name, str) else name.decode(guess["encoding"] or "cp850", "replace") for name in names]
