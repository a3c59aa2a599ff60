"""Writes a comparison as a Word file with tracked changes."""

import io
import re
from itertools import count, groupby
from pathlib import PurePath
from typing import Any

from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from documents.comparing.blocks import Kind, plain
from documents.comparing.changes import Comparison
from documents.comparing.stored import Compared
from documents.comparing.tracked import Paragraph, Row, blocks_of
from documents.storage.serving import disposition

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
AUTHOR = "DeerFlow Projects"
NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]")
RIGHT_TO_LEFT = re.compile(r"[\W\d]*+[\u0590-\u08ff]")
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
TEXT_WIDTH_TWIPS = 8640


def add(parent: Any, tag: str, **attributes: object) -> Any:
    parent.append(child := parent.makeelement(W + tag, {W + name: str(value) for name, value in attributes.items()}))
    return child


class Writer:
    def __init__(self) -> None:
        self.numbers, self.now = count(1), timezone.now().replace(microsecond=0)

    def track(self, parent: Any, kind: Kind) -> Any:
        return add(parent, kind, author=AUTHOR, date=f"{self.now:%Y-%m-%dT%H:%M:%SZ}", id=next(self.numbers))

    def paragraph(self, parent: Any, content: Paragraph) -> None:
        paragraph = add(parent, "p")
        settings = add(paragraph, "pPr")
        if is_right_to_left := RIGHT_TO_LEFT.match(plain(content.pieces)):
            add(settings, "bidi")
        if content.kind != "same":
            self.track(add(settings, "rPr"), content.kind)
        for kind, text in filter(lambda piece: piece[1], content.pieces):
            run = add(paragraph if kind == "same" else self.track(paragraph, kind), "r")
            if is_right_to_left and RIGHT_TO_LEFT.match(text):
                add(add(run, "rPr"), "rtl")
            for part in filter(None, re.split(r"([\n\t])", NOT_IN_XML.sub("\ufffd", text))):
                if part in {"\n", "\t"}:
                    add(run, "br" if part == "\n" else "tab")
                else:
                    element = add(run, "delText" if kind == "del" else "t")
                    element.set(XML_SPACE, "preserve")
                    element.text = part

    def table(self, parent: Any, rows: list[Row]) -> None:
        table, columns = add(parent, "tbl"), max(len(row.cells) for row in rows)
        settings, grid = add(table, "tblPr"), add(table, "tblGrid")
        add(settings, "tblStyle", val="TableGrid")
        add(settings, "tblW", w=TEXT_WIDTH_TWIPS, type="dxa")
        for _column in range(columns):
            add(grid, "gridCol", w=TEXT_WIDTH_TWIPS // columns)
        for cells, kind in rows:
            row = add(table, "tr")
            if kind != "same":
                self.track(add(row, "trPr"), kind)
            for pieces in cells:
                cell = add(row, "tc")
                add(add(cell, "tcPr"), "tcW", w=TEXT_WIDTH_TWIPS // columns, type="dxa")
                self.paragraph(cell, Paragraph(pieces, kind))


def as_docx(comparison: Comparison) -> bytes:
    # This loads on first use, to keep the server's start quick.
    import docx

    document, writer = docx.Document(), Writer()
    properties = document.core_properties
    properties.author, properties.comments = AUTHOR, ""
    properties.created = properties.modified = writer.now
    if comparison.old_margins or comparison.new_margins:
        header = document.sections[0].header.part.element
        header.clear()
        for line in comparison.old_margins:
            writer.paragraph(header, Paragraph([("del", line)], "del"))
        for line in comparison.new_margins:
            writer.paragraph(header, Paragraph([("ins", line)], "ins"))
        add(header, "p")
    body = document.element.body
    for is_table, blocks in groupby(blocks_of(comparison), lambda block: isinstance(block, Row)):
        if is_table:
            writer.table(body, [block for block in blocks if isinstance(block, Row)])
        else:
            for paragraph in (block for block in blocks if isinstance(block, Paragraph)):
                writer.paragraph(body, paragraph)
    # Word wants a paragraph after a table.
    if body[-1].tag != f"{W}p":
        add(body, "p")
    body.append(body.sectPr)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def redline_response(compared: Compared) -> HttpResponse:
    name = _("%(name)s (changes).docx") % {"name": PurePath(compared.new.file.name).stem}
    headers = {"Content-Disposition": disposition(name, inline=False)}
    return HttpResponse(as_docx(compared.comparison), CONTENT_TYPE, headers=headers)
