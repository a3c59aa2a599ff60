"""The nested records of OfficeArt, in which the 97-2003 formats keep shapes, and PowerPoint everything."""

from collections.abc import Iterator
from struct import iter_unpack, unpack_from
from typing import NamedTuple

GROUP, SHAPE, SHAPE_ID, SHAPE_PROPERTIES = 0xF003, 0xF004, 0xF00A, 0xF00B
WORD_ART, PICTURE, DESCRIPTION = 0xC0, 0x104, 0x381
HAS_DATA = 0x8000


class Record(NamedTuple):
    kind: int
    instance: int
    is_container: bool
    body: memoryview

    def children(self) -> Iterator["Record"]:
        return records(self.body) if self.is_container else iter(())

    def child(self, kind: int) -> "Record | None":
        return next((each for each in self.children() if each.kind == kind), None)

    def descendants(self, kind: int) -> Iterator["Record"]:
        for each in self.children():
            if each.kind == kind:
                yield each
            yield from each.descendants(kind)

    def text(self) -> str:
        return utf16_text(self.body)


def record(data: memoryview, at: int) -> Record:
    options, kind, size = unpack_from("<HHI", data, at)
    return Record(kind, options >> 4, options & 15 == 15, data[at + 8 : at + 8 + size])


def records(data: memoryview) -> Iterator[Record]:
    at = 0
    while at + 8 <= len(data):
        yield (each := record(data, at))
        at += 8 + len(each.body)


def utf16_text(data: bytes | memoryview) -> str:
    """Decode up to the first NUL."""
    return str(data, "utf-16-le", "replace").partition("\0")[0]


def shape_properties(shape: Record, kind: int = SHAPE_PROPERTIES) -> dict[int, str]:
    """Map the id of each property to its text, which may be empty."""
    found = {}
    if listing := shape.child(kind):
        at = 6 * min(listing.instance, len(listing.body) // 6)
        for key, setting in iter_unpack("<HI", listing.body[:at]):
            size = setting if key & HAS_DATA else 0
            found[key & 0x3FFF] = utf16_text(listing.body[at : at + size])
            at += size
    return found
