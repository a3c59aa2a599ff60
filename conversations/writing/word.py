"""Markdown as a Word file."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from markdown_it.token import Token

from conversations.writing import word_styles as styles
from conversations.writing.captions import add_captions
from conversations.writing.columns import CELL_PADDING, column_widths
from conversations.writing.direction import is_right_to_left
from conversations.writing.own_footnotes import with_own_footnotes
from conversations.writing.pieces import Cell, Span, spans_of, take_table, text_of, title_of
from conversations.writing.word_runs import Runs
from conversations.writing.word_xml import Xml, w

# Word refuses a file with a wider table.
MAX_COLUMNS = 63
# In a right-to-left paragraph, Word reads "left" as the side where lines start.
MIRRORED = {"left": "right", "right": "left"}


class Writer:
    def __init__(self, tokens: Sequence[Token], template: bytes | None) -> None:
        self.tokens = iter(tokens)
        self.file = styles.empty_document("".join(token.content for token in tokens), title_of(tokens), template)
        self.style_ids = styles.ids_by_name(self.file)
        self.width, height = styles.text_area(self.file)
        self.runs = Runs(self.file, self.style_ids, height)
        self.numbering = self.file.part.numbering_part.element
        self.kinds_of_list = styles.add_kinds_of_list(self.numbering)
        self.list_ids = count(styles.free_id(self.numbering, "w:num/@w:numId"))
        self.open_lists: list[int] = []
        self.open_quotes = 0
        self.item_needs_its_mark = False

    @property
    def indent(self) -> int:
        return min(styles.INDENT * min(len(self.open_lists) + self.open_quotes, styles.LIST_LEVELS), self.width // 2)

    @property
    def list_level(self) -> int:
        return min(len(self.open_lists), styles.LIST_LEVELS) - 1

    def paragraph(
        self, spans: Sequence[Span], style: str = "", border: Xml | None = None, *, has_caption: bool = False
    ) -> Xml:
        mark = None
        if self.item_needs_its_mark:
            mark = w("numPr", w("ilvl", val=self.list_level), w("numId", val=self.open_lists[-1]))
            self.item_needs_its_mark = False
        style = style or ("Quote" if self.open_quotes else "List Paragraph" if self.open_lists else "Normal")
        is_mirrored = style != "Source Code" and is_right_to_left(text_of(spans))
        has_picture = any(span.picture for span in spans)
        # A template may indent first lines, which would push a picture into the margin.
        indent = w("ind", firstLine=0, firstLineChars=0) if has_picture else None
        if self.indent:
            indent = w("ind", left=self.indent, hanging=0 if mark is None else styles.INDENT)
        properties = [
            w("pStyle", val=self.style_ids[style.lower()]),
            w("keepNext") if has_caption else None,
            mark,
            border,
            w("bidi") if is_mirrored else None,
            # A template's lines may have an exact height, which would crop a picture.
            w("spacing", line=240, lineRule="auto") if has_picture else None,
            indent,
        ]
        return w("p", w("pPr", *properties), *self.runs.of(spans, self.width - self.indent, is_mirrored))

    def cell(self, cell: Cell, width: int, *, is_header: bool) -> Xml:
        spans = [replace(span, tags=span.tags | {"strong"}) for span in cell.spans] if is_header else cell.spans
        shade = w("shd", val="clear", color="auto", fill=styles.SHADE) if is_header else None
        is_mirrored = is_right_to_left(cell.text)
        alignment = MIRRORED.get(cell.alignment, cell.alignment) if is_mirrored else cell.alignment
        properties = [
            w("pStyle", val=self.style_ids["table text"]),
            w("keepNext") if is_header else None,
            w("bidi") if is_mirrored else None,
            w("jc", val=alignment) if alignment else None,
        ]
        text = w("p", w("pPr", *properties), *self.runs.of(spans, width - CELL_PADDING, is_mirrored))
        return w("tc", w("tcPr", w("tcW", w=width, type="dxa"), shade), text)

    def table(self, rows: Sequence[Sequence[Cell]]) -> Xml:
        widths = column_widths(rows, self.width - self.indent)
        sides = ("top", "left", "bottom", "right", "insideH", "insideV")
        properties = w(
            "tblPr",
            w("tblStyle", val=self.style_ids["table grid"]),
            w("bidiVisual") if is_right_to_left("".join(cell.text for cell in rows[0])) else None,
            w("tblW", w=sum(widths), type="dxa"),
            w("tblInd", w=self.indent, type="dxa"),
            w("tblBorders", *(w(side, val="single", sz=4, color=styles.RULE) for side in sides)),
        )
        table = w("tbl", properties, w("tblGrid", *(w("gridCol", w=width) for width in widths)))
        # Word does not show a footnote whose mark is in a repeated row.
        repeats = not any(span.footnote for cell in rows[0] for span in cell.spans)
        for number, row in enumerate(rows):
            cells = (self.cell(cell, width, is_header=not number) for cell, width in zip(row, widths, strict=True))
            table.append(w("tr", w("trPr", w("tblHeader")) if repeats and not number else None, *cells))
        return table

    def tables(self, rows: Sequence[Sequence[Cell]]) -> Iterator[Xml]:
        for start in range(0, len(rows[0]), MAX_COLUMNS):
            yield self.table([row[start : start + MAX_COLUMNS] for row in rows])
            # Word joins tables that touch, so an empty paragraph follows each.
            yield w("p", w("pPr", w("spacing", after=0, line=160, lineRule="exact")))

    def open_list(self, token: Token) -> None:
        self.open_lists.append(next(self.list_ids))
        kind = self.kinds_of_list[token.tag]
        start = w("lvlOverride", w("startOverride", val=token.attrs.get("start", 1)), ilvl=self.list_level)
        self.numbering.append(w("num", w("abstractNumId", val=kind), start, numId=self.open_lists[-1]))

    def blocks(self) -> Iterator[Xml]:
        for token in self.tokens:
            if self.item_needs_its_mark and token.tag in {"li", "ul", "ol", "table"}:
                yield self.paragraph([])
            match token.type:
                case "paragraph_open" if caption := token.meta.get("spans"):
                    yield self.paragraph(list(spans_of(next(self.tokens))), has_caption=True)
                    yield self.paragraph(caption, "Caption")
                case "paragraph_open":
                    yield self.paragraph(list(spans_of(next(self.tokens))))
                case "heading_open":
                    yield self.paragraph(list(spans_of(next(self.tokens))), f"Heading {token.tag[1]}")
                case "fence" | "code_block":
                    yield self.paragraph([Span(token.content.removesuffix("\n"))], "Source Code")
                case "formula":
                    yield self.paragraph([Span(token.content, frozenset({"math"}))])
                case "hr":
                    yield self.paragraph([], border=w("pBdr", w("bottom", val="single", sz=6, color=styles.RULE)))
                case "table_open":
                    yield from self.tables(take_table(self.tokens))
                case "bullet_list_open" | "ordered_list_open":
                    self.open_list(token)
                case "bullet_list_close" | "ordered_list_close":
                    self.open_lists.pop()
                case "list_item_open":
                    self.item_needs_its_mark = True
                case "blockquote_open" | "blockquote_close":
                    self.open_quotes += token.nesting


def document(tokens: Sequence[Token], template: bytes | None = None) -> bytes:
    """`template` is a Word file with an empty body."""
    tokens = with_own_footnotes(tokens)
    add_captions(tokens)
    writer, written = Writer(tokens, template), io.BytesIO()
    page_settings = writer.file.element.body.sectPr
    for block in writer.blocks():
        page_settings.addprevious(block)
    writer.file.save(written)
    return written.getvalue()
