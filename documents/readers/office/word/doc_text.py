"""Translates the stories of Word 97-2003 into the paragraphs of a docx."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from struct import unpack_from

from lxml import etree

from ...symbols import is_symbol_font
from .. import records
from ..markdown import Unread
from ..package import Element, add
from ..placeholders import set_apart
from ..records import Record
from .doc_file import OUTLINE_LEVEL, DocFile, Run, Table, integer, length_prefixed
from .doc_lists import FONT
from .doc_tables import Blocks
from .fields import UNANSWERED

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
DELETED, HEIGHT, SYMBOL, DATA_PLACE = 0x0800, 0x2A48, 0x6A09, 0x6A03
LIST, LIST_DEPTH, DROP_CAP = 0x460B, 0x260A, 0x442C
EMPHASES = {0x0835: "b", 0x0836: "i"}
SWITCHES = {0x0837: "strike", 0x2A53: "dstrike", 0x083C: "vanish"}
SHIFT, SIZE = 0x4845, 0x4A43
HEIGHTS = {1: "superscript", 2: "subscript"}
PICTURE_MARK, CELL_MARK, SHAPE_MARK = "\x01", "\x07", "\x08"
PARAGRAPH_MARKS = ("\r", CELL_MARK, "\x0c")
FIELD_MARKS = {"\x13": "begin", "\x14": "separate", "\x15": "end"}
PLAIN_MARKS = {"\t": "tab", "\x0b": "br", "\x0e": "br", "\x1e": "noBreakHyphen"}
MARK_OR_TEXT = re.compile("[\0-\x1f]|[^\0-\x1f]+")
CHECK_BOX, DROP_DOWN = 1, 2


@dataclass
class Field:
    begin: Element
    instruction: str = ""
    is_in_result: bool = False


def new(name: str) -> Element:
    return etree.Element(f"{{{WORD}}}{name}", nsmap={"w": WORD})


class Translator:
    def __init__(self, file: DocFile) -> None:
        self.file = file
        self.notes = {
            start: (kind, index)
            for kind, anchors in (("footnote", Table.FOOTNOTE_ANCHORS), ("endnote", Table.ENDNOTE_ANCHORS))
            for index, (start, _, _) in enumerate(file.entries(anchors, 2), 1)
        }
        header_story = file.story_starts[2]
        self.shape_ids = {
            story + start: anchor[:4]
            for story, anchors in ((0, Table.SHAPE_ANCHORS), (header_story, Table.HEADER_SHAPE_ANCHORS))
            for start, _, anchor in file.entries(anchors, 26)
        }
        self.shapes = {shape_id(members[0]): members for members in drawn_shapes(file) if members}
        # The last entry of each table is a spare one.
        boxes = [*file.entries(Table.TEXT_BOXES, 22)[:-1], *file.entries(Table.HEADER_TEXT_BOXES, 22)[:-1]]
        self.unplaced_boxes = {box[14:18]: (start, end) for start, end, box in boxes}

    def fill(self, parent: Element, start: int, end: int) -> Element:
        blocks, paragraph = Blocks(parent), new("p")
        fields: list[Field] = []
        for run in self.file.runs(start, end):
            place = run.start
            for text in MARK_OR_TEXT.findall(run.text):
                if text in PARAGRAPH_MARKS:
                    paragraph.insert(0, paragraph_settings(run))
                    blocks.add(paragraph, run.paragraph, text == CELL_MARK)
                    paragraph = new("p")
                elif not integer(run.character, DELETED):
                    self.add_content(self.add_run(paragraph, run), text, run._replace(start=place), fields)
                place += len(text.encode("utf-16-le")) // 2
        blocks.add(paragraph, {}, has_cell_mark=False)
        return parent

    def add_run(self, paragraph: Element, run: Run) -> Element:
        element = add(paragraph, "r")
        settings = add(element, "rPr")
        for code, name in (SWITCHES if is_heading(run) else SWITCHES | EMPHASES).items():
            if integer(run.character, code):
                add(settings, name)
        if integer(run.character, HEIGHT) in HEIGHTS:
            add(settings, "vertAlign", val=HEIGHTS[integer(run.character, HEIGHT)])
        if shift := integer(run.character, SHIFT):
            add(settings, "position", val=str(shift))
            add(settings, "sz", val=str(integer(run.character, SIZE, 20)))
        if is_symbol_font(font := self.file.fonts.get(integer(run.character, FONT, -1), "")):
            add(settings, "rFonts", ascii=font)
        return element

    def add_content(self, element: Element, text: str, run: Run, fields: list[Field]) -> None:
        if run.start in self.notes:
            kind, index = self.notes[run.start]
            add(element, f"{kind}Reference", id=str(index))
        elif text in FIELD_MARKS:
            follow_field(add(element, "fldChar", fldCharType=FIELD_MARKS[text]), FIELD_MARKS[text], fields)
        elif fields and not fields[-1].is_in_result:
            fields[-1].instruction += text
            add(element, "instrText", text)
            if text == PICTURE_MARK and "FORM" in fields[-1].instruction.upper():
                add_form(fields[-1].begin, self.file.data, integer(run.character, DATA_PLACE))
        elif text in PLAIN_MARKS:
            add(element, PLAIN_MARKS[text])
        elif text == PICTURE_MARK:
            add_remark(element, picture_remark(fields[-1].instruction if fields else ""))
        elif text == SHAPE_MARK:
            self.add_shapes(element, self.shapes.pop(self.shape_ids.get(run.start, b""), []))
        elif len(symbol := run.character.get(SYMBOL, b"")) == 4 and not text.strip("("):
            font, code = unpack_from("<HH", symbol)
            for _ in text:
                add(element, "sym", font=self.file.fonts.get(font, ""), char=f"{code:X}")
        else:
            add(element, "t", text)

    def add_shapes(self, run: Element, members: list[Record]) -> None:
        for shape in members:
            self.add_shape(run, shape)
        if len(members) > 1 and run.find(".//{*}t") is None:
            add_remark(run, Unread.DRAWING.remark())

    def add_shape(self, run: Element, shape: Record) -> None:
        properties = records.shape_properties(shape)
        if box := self.unplaced_boxes.pop(shape_id(shape), None):
            self.fill(add(add(run, "pict"), "txbxContent"), *box)
        elif records.WORD_ART in properties:
            add(run, "t", f" {properties[records.WORD_ART]} ")
        elif records.PICTURE in properties:
            add_remark(run, Unread.PICTURE.remark(properties.get(records.DESCRIPTION, "")))


def is_heading(run: Run) -> bool:
    return 0 <= integer(run.paragraph, OUTLINE_LEVEL, 9) < 9


def paragraph_settings(mark: Run) -> Element:
    settings, properties = new("pPr"), mark.paragraph
    if is_heading(mark):
        add(settings, "outlineLvl", val=str(integer(properties, OUTLINE_LEVEL)))
    if integer(properties, LIST) > 0:
        numbering = add(settings, "numPr")
        add(numbering, "ilvl", val=str(integer(properties, LIST_DEPTH)))
        add(numbering, "numId", val=str(integer(properties, LIST)))
    if integer(properties, DROP_CAP) & 7:
        add(settings, "framePr", dropCap="drop")
    if integer(mark.character, DELETED):
        add(add(settings, "rPr"), "del")
    return settings


def follow_field(mark: Element, step: str, fields: list[Field]) -> None:
    if step == "begin":
        fields.append(Field(mark))
    elif fields and step == "separate":
        fields[-1].is_in_result = True
    elif fields:
        fields.pop()


def add_form(begin: Element, data: bytes, at: int) -> None:
    flags = int.from_bytes(data[at + 72 : at + 74], "little")
    kind, answer = flags & 3, flags >> 2 & 31
    at = length_prefixed(data, at + 78, unit=2)[1] + 2  # past the name
    if answer == UNANSWERED:
        answer = int.from_bytes(data[at : at + 2], "little")
    if kind == CHECK_BOX:
        add(add(add(begin, "ffData"), "checkBox"), "checked", val=str(answer))
    elif kind == DROP_DOWN:
        choices = add(add(begin, "ffData"), "ddList")
        add(choices, "result", val=str(answer))
        at += 2
        for _ in range(5):  # Skip five strings: a format, two hints and two macros.
            at = length_prefixed(data, at, unit=2)[1] + 2
        count, at = unpack_from("<2xH", data, at)[0], at + 6
        for _ in range(min(count, UNANSWERED)):
            choice, at = length_prefixed(data, at, unit=2)
            add(choices, "listEntry", val=records.utf16_text(choice))


def picture_remark(instruction: str) -> str:
    """An embedded object is a field whose result is a picture of it."""
    match instruction.split():
        case ["EMBED" | "LINK" | "CONTROL", program, *_]:
            return Unread.OBJECT.remark(program)
        case ["SHAPE", *_]:  # This only reserves space. The shape has its own mark.
            return ""
    return Unread.PICTURE.remark()


def add_remark(run: Element, remark: str) -> None:
    for settings in run.findall("{*}rPr"):
        run.remove(settings)
    add(run, "t", set_apart(remark))


def drawn_shapes(file: DocFile) -> Iterator[list[Record]]:
    """Yield a list for each top-level shape: itself, or the members of its group."""
    table = memoryview(file.table(Table.SHAPES))
    at = 9 + len(records.record(table, 0).body) if table else 0
    while at + 8 <= len(table):
        drawing = records.record(table, at)
        for each in (drawing.child(records.GROUP) or drawing).children():
            yield [each] if each.kind == records.SHAPE else list(each.descendants(records.SHAPE))
        at += 9 + len(drawing.body)


def shape_id(shape: Record) -> bytes:
    identity = shape.child(records.SHAPE_ID)
    return bytes(identity.body[:4]) if identity else b""
