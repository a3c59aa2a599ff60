"""Translates Word 97-2003 into a docx, so that both are read alike."""

import re
from collections.abc import Iterator
from struct import unpack_from

from lxml import etree
from olefile import OleFileIO

from ... import plain
from ...base import Reading
from ...results import Cause, Refusal
from ..package import Element, Package, add, relationships, zipped
from ..records import utf16_text
from . import docx
from .doc_file import DocFile, Table, length_prefixed
from .doc_lists import add_lists
from .doc_text import Translator, new

WORD_97 = 0xC1
FAST_SAVED, ENCRYPTED = 0x0004, 0x0100
FIELD_CODE = re.compile(rb"\x13[^\x13\x14\x15]*[\x14\x15]")
OTHER_MARKS = bytes(code for code in range(0x20) if code not in b"\t\r\x0b\x0c\x1e")
# Each section has these six stories. The first six of all are the rules above footnotes.
SECTION_STORIES = ("header", "header", "footer", "footer", "header", "footer")


def read(ole: OleFileIO, encoding: str | None) -> Reading:
    version, flags = unpack_from("<2xH6xH", ole.openstream("WordDocument").read(12))
    if flags & ENCRYPTED:
        raise Refusal(Cause.PASSWORD)
    if version < WORD_97:
        return read_word_95(ole.openstream("WordDocument").read(), flags, encoding)
    translator = Translator(DocFile(ole))
    document = new("document")
    body = translator.fill(add(document, "body"), 0, translator.file.story_starts[1])
    others = {f"{kind}{index}.xml": (kind, tree) for index, (kind, tree) in enumerate(other_parts(translator))}
    for box in list(translator.unplaced_boxes.values()):
        translator.fill(body, *box)
    parts = {
        "_rels/.rels": relationships({"document.xml": "officeDocument"}),
        "document.xml": etree.tostring(document),
        "_rels/document.xml.rels": relationships({name: kind for name, (kind, _) in others.items()}),
        **{name: etree.tostring(tree) for name, (_, tree) in others.items()},
    }
    return docx.read(Package(zipped(parts)), "document.xml")


def read_word_95(stream: bytes, flags: int, encoding: str | None) -> Reading:
    """The text is contiguous unless Fast Save was on. Only its fonts name the code page, so we guess it."""
    if flags & FAST_SAVED:
        raise Refusal(Cause.BINARY)
    start, end = unpack_from("<II", stream, 0x18)
    stored = FIELD_CODE.sub(b"", stream[start:end]).replace(b"\x07\x07", b"\r").replace(b"\x07", b" | ")
    text, guessed = plain.decode(stored.translate(bytes.maketrans(b"\x0b\x0c\x1e", b"\r\r-"), OTHER_MARKS), encoding)
    return Reading(["[Only the plain text of this old file was read.]", *text.splitlines()], encoding=guessed)


def other_parts(translator: Translator) -> Iterator[tuple[str, Element]]:
    file = translator.file
    add_lists(numbering := new("numbering"), file)
    yield "numbering", numbering
    for kind, table in (("footnote", Table.FOOTNOTES), ("endnote", Table.ENDNOTES)):
        notes = new(f"{kind}s")
        for index, (start, end, _) in enumerate(file.entries(table)[:-1], 1):
            translator.fill(add(notes, kind, id=str(index)), start, end)
        yield f"{kind}s", notes
    for index, (start, end, _) in enumerate(file.entries(Table.HEADERS)[6:-1]):
        if start < end:
            yield SECTION_STORIES[index % 6], translator.fill(new("hdr"), start, end)
    comments = new("comments")
    for author, (start, end, _) in zip(comment_authors(file), file.entries(Table.COMMENTS), strict=False):
        translator.fill(add(comments, "comment", author=author), start, end)
    yield "comments", comments


def comment_authors(file: DocFile) -> list[str]:
    table, at = file.table(Table.COMMENT_AUTHORS), 0
    names: dict[int, str] = {}
    while at < len(table):
        name, at = length_prefixed(table, at, unit=2)
        names[len(names)] = utf16_text(name)
    return [names.get(unpack_from("<20xH", anchor)[0], "") for _, _, anchor in file.entries(Table.COMMENT_ANCHORS, 30)]
