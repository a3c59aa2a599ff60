"""PowerPoint 97-2003, read here because anydoc does not tell its slides apart. The codes are those of [MS-PPT]."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from struct import unpack_from

from olefile import OleFileIO

from ... import marks
from ...base import Reading
from ...results import Cause, Refusal
from .. import records
from ..markdown import Unread, aside, comment_label, table
from ..placeholders import table_cell
from ..records import GROUP, SHAPE, Record, record
from .layout import in_reading_order, slide_text
from .ppt_text import LINK, Shared, Text, address_of, integer, texts
from .shapes import NO_POSITION, Box, Shape

ENCRYPTED = 0xF3D1C4DF
SLIDE_ATOM, SLIDE_ENTRY, SLIDE_LIST, DRAWING = 1007, 1011, 4080, 0xF002
SLIDES, MASTERS, NOTES = 0, 1, 2
STRING, FONT, HYPERLINK, HYPERLINK_ID, FOOTERS, FOOTER_SWITCHES = 4026, 4023, 4055, 4051, 4057, 4058
TEXT_BOX, PLACE_IN_GROUP, PLACE, SHAPE_DATA, MORE_PROPERTIES = 0xF00D, 0xF00F, 0xF010, 0xF011, 0xF122
OUTLINE_REFERENCE, EMBEDDED, PLACEHOLDER = 3998, 3009, 3011
LATER_RECORDS, NUMBERINGS, OUTLINE_NUMBERINGS, COMMENT = 5003, 4012, 4014, 12000
FOOTER_ROLES = range(7, 11)  # the date, the slide's number, the footer and the header
FOOTERS_OF_NOTES = 4
FOOTER_FLAGS = {2: 0x20, 0: 0x05}  # the switches that show the footer, and a fixed date
IS_TABLE = 0x39F


@dataclass
class Page:
    """A slide, a master or the notes of a slide. Its titles and outlines may be stored apart from its shapes."""

    record: Record
    outline: list[Text]
    footer: list[str] = field(default_factory=list)


def read(ole: OleFileIO) -> Reading:
    token, edit = unpack_from("<II", ole.openstream("Current User").read(), 12)
    if token == ENCRYPTED:
        raise Refusal(Cause.PASSWORD)
    data = memoryview(ole.openstream("PowerPoint Document").read())
    objects = latest_objects(data, edit)
    deck = Deck(objects[unpack_from("<I", data, edit + 24)[0]], objects)
    return Reading([deck.slide_text(slide) for slide in deck.slides.values()], "Slide")


def latest_objects(data: memoryview, edit: int) -> dict[int, Record]:
    """Each save appends a directory of the objects that it changed."""
    places: dict[int, int] = {}
    seen = set()
    while edit and edit not in seen:
        seen.add(edit)
        edit, directory_at = unpack_from("<II", data, edit + 16)
        directory, at = record(data, directory_at).body, 0
        while at < len(directory):
            count, first = divmod(unpack_from("<I", directory, at)[0], 1 << 20)
            for key, place in enumerate(unpack_from(f"<{count}I", directory, at + 4), first):
                places.setdefault(key, place)
            at += 4 + 4 * count
    return {key: record(data, place) for key, place in places.items() if place + 8 <= len(data)}


class Deck:
    def __init__(self, document: Record, objects: dict[int, Record]) -> None:
        self.document = document
        fonts = {font.instance: records.utf16_text(font.body[:64]) for font in document.descendants(FONT)}
        addresses = {
            integer(key.body, 0, 4): address
            for link in document.descendants(HYPERLINK)
            if (key := link.child(HYPERLINK_ID)) and not (address := strings(link).get(1, "")).startswith("#")
        }
        self.shared = Shared(fonts, addresses)
        self.slides, self.masters, self.notes = (self.pages(which, objects) for which in (SLIDES, MASTERS, NOTES))
        for listing in later_records(document, OUTLINE_NUMBERINGS):
            entries = list(listing.children())
            for header, numberings in zip(entries[::2], entries[1::2], strict=False):
                slide = self.slides.get(unpack_from("<I", header.body)[0])
                if slide and header.instance < len(slide.outline):
                    slide.outline[header.instance].read_numberings(numberings.body)

    def pages(self, which: int, objects: dict[int, Record]) -> dict[int, Page]:
        listed: list[list[Record]] = []
        for listing in self.document.children():
            for child in listing.children() if (listing.kind, listing.instance) == (SLIDE_LIST, which) else []:
                if child.kind == SLIDE_ENTRY:
                    listed.append([])
                listed[-1].append(child)
        found = {}
        for entry, *outline in listed:
            key, page_id = unpack_from("<I8xI", entry.body)
            if key in objects or which == SLIDES:
                found[page_id] = Page(objects[key], list(texts(outline, self.shared)))
        return found

    def slide_text(self, slide: Page) -> str:
        atom = next(slide.record.descendants(SLIDE_ATOM))
        master_id, notes_id, flags = unpack_from("<12xIIH", atom.body)
        shapes = self.page_shapes(slide)
        others = [
            aside(comment_label(each.get(0)), [each.get(1, "")])
            for each in map(strings, later_records(slide.record, COMMENT))
        ]
        if notes := self.notes.get(notes_id):
            others.insert(0, aside("Notes", in_reading_order(self.page_shapes(notes)).splitlines()))
        background = self.background(self.masters[master_id]) if flags & 1 and master_id in self.masters else []
        return slide_text(shapes, slide.footer or self.footer(slide), background, others)

    def footer(self, slide: Page) -> list[str]:
        for owner in (slide.record, self.document):
            for each in owner.children():
                if each.kind == FOOTERS and each.instance != FOOTERS_OF_NOTES and (atom := each.child(FOOTER_SWITCHES)):
                    switches, stored = integer(atom.body, 2, 2), strings(each)
                    return [stored.get(key, "") for key, needed in FOOTER_FLAGS.items() if switches & needed == needed]
        return []

    def background(self, master: Page) -> list[str]:
        shapes = (shape for shape in master.record.descendants(SHAPE) if not any(shape.descendants(PLACEHOLDER)))
        return [text.markdown() for shape in shapes if (text := self.text_of(shape, master))]

    def page_shapes(self, page: Page) -> list[Shape]:
        groups = (group for drawing in page.record.descendants(DRAWING) if (group := drawing.child(GROUP)))
        shapes = [self.shape(member, page) for group in groups for member in members(group)]
        placed = {integer(each.body, 0, 4) for each in page.record.descendants(OUTLINE_REFERENCE)}
        return shapes + [
            Shape(NO_POSITION, text.markdown()) for at, text in enumerate(page.outline) if at not in placed
        ]

    def shape(self, source: Record, page: Page) -> Shape:
        if source.kind == GROUP:
            itself, inside = source.child(SHAPE) or source, [self.shape(member, page) for member in members(source)]
            if IS_TABLE in records.shape_properties(itself, MORE_PROPERTIES):
                return Shape(box_of(itself), table_text(inside))
            return Shape(box_of(itself), members=inside)
        text = self.text_of(source, page)
        shown = text.markdown() if text else ""
        if any(integer(role.body, 4, 1) in FOOTER_ROLES for role in source.descendants(PLACEHOLDER)):
            page.footer += shown.splitlines()
            return Shape(NO_POSITION)
        links = (
            address_of(link, self.shared) for data in source.descendants(SHAPE_DATA) for link in data.descendants(LINK)
        )
        lines = [shown or drawn(source), *(marks.link("Link", address) for address in links if address)]
        return Shape(box_of(source), "\n".join(lines), is_title=bool(text and text.is_title))

    def text_of(self, shape: Record, page: Page) -> Text | None:
        if not (box := shape.child(TEXT_BOX)):
            return None
        inside = list(records.records(box.body))
        for reference in (each for each in inside if each.kind == OUTLINE_REFERENCE):
            return dict(enumerate(page.outline)).get(integer(reference.body, 0, 4))
        if text := next(texts(inside, self.shared), None):
            for numberings in later_records(shape, NUMBERINGS):
                text.read_numberings(numberings.body)
        return text


def members(group: Record) -> list[Record]:
    """The first child is the group's own shape."""
    return [each for each in group.children() if each.kind in (SHAPE, GROUP)][1:]


def strings(owner: Record) -> dict[int, str]:
    return {each.instance: each.text() for each in owner.children() if each.kind == STRING}


def later_records(owner: Record, kind: int) -> Iterator[Record]:
    """Later versions wrap their new records, so that earlier versions skip them."""
    return (
        each for tags in owner.descendants(LATER_RECORDS) for each in records.records(tags.body) if each.kind == kind
    )


def box_of(shape: Record) -> Box:
    if in_group := shape.child(PLACE_IN_GROUP):
        return Box(*unpack_from("<4i", in_group.body))
    if on_slide := shape.child(PLACE):
        top, left, right, bottom = unpack_from("<4h" if len(on_slide.body) < 16 else "<4i", on_slide.body)
        return Box(left, top, right, bottom)
    return NO_POSITION


def drawn(shape: Record) -> str:
    properties = records.shape_properties(shape)
    description = properties.get(records.DESCRIPTION, "")
    if any(shape.descendants(EMBEDDED)):
        return Unread.OBJECT.remark(description)
    return Unread.PICTURE.remark(description) if records.PICTURE in properties else properties.get(records.WORD_ART, "")


def table_text(shapes: list[Shape]) -> str:
    """A table is a group of boxes, and of the lines between them."""
    cells = {(shape.box.top, shape.box.left): table_cell(shape.text) for shape in shapes if shape.box.area()}
    tops, lefts = (sorted(set(edges)) for edges in zip(*cells, strict=True)) if any(cells.values()) else ([], [])
    return table([[cells.get((top, left), "") for left in lefts] for top in tops]) if tops else ""
