"""Markdown as a Word file."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from unicodedata import bidirectional

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from markdown_it.token import Token

from conversations.writing import word_styles as styles
from conversations.writing.pieces import Cell, Span, spans_of, take_table, text_of, width_of
from conversations.writing.word_formulas import equation
from conversations.writing.word_xml import Xml, m, w, with_text
from core.formulas.mathml import is_displayed

# Word refuses a file with a wider table.
MAX_COLUMNS = 63
# These are in twentieths of a point.
CELL_PADDING, LETTER_WIDTH = 260, 110
LONGEST_WORD = 18
RUN_ELEMENTS = {"strong": "b", "em": "i", "s": "strike"}
SEPARATORS = {"\n": "br", "\t": "tab"}


def is_right_to_left(text: str) -> bool:
    return next((kind for kind in map(bidirectional, text) if kind in {"L", "R", "AL"}), "L") != "L"


def run(span: Span) -> Xml:
    style = "Hyperlink" if span.url else "InlineCode" if span.tags & {"code", "math"} else None
    properties = [
        w("rStyle", val=style) if style else None,
        *(w(element) for tag, element in RUN_ELEMENTS.items() if tag in span.tags),
        w("rtl") if is_right_to_left(span.text) else None,
    ]
    pieces = filter(None, re.split(r"([\n\t])", span.text))
    inside = (w(SEPARATORS[piece]) if piece in SEPARATORS else with_text(w("t"), piece) for piece in pieces)
    return w("r", w("rPr", *properties), *inside)


def column_widths(rows: Sequence[Sequence[Cell]], total: int) -> list[int]:
    """Each column gets room for its longest word. What is left goes to those with the most text."""
    columns = [[cell.text for cell in column] for column in zip(*rows, strict=True)]
    words = (max(width_of(text.replace(" ", "\n")) for text in column) for column in columns)
    least = [CELL_PADDING + LETTER_WIDTH * min(letters, LONGEST_WORD) for letters in words]
    if sum(least) > total:
        return [total * width // sum(least) for width in least]
    spare, shares = total - sum(least), [1 + max(map(width_of, column)) for column in columns]
    return [width + spare * share // sum(shares) for width, share in zip(least, shares, strict=True)]


class Writer:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = iter(tokens)
        self.file = styles.empty_document("".join(token.content for token in tokens))
        self.numbering = self.file.part.numbering_part.element
        self.link_ids: dict[str, str] = {}
        self.list_ids = count(styles.BULLETED)
        self.open_lists: list[int] = []
        self.open_quotes = 0
        self.item_needs_its_mark = False

    @property
    def indent(self) -> int:
        return styles.INDENT * min(len(self.open_lists) + self.open_quotes, styles.LIST_LEVELS)

    @property
    def list_level(self) -> int:
        return min(len(self.open_lists), styles.LIST_LEVELS) - 1

    def link(self, span: Span) -> Xml:
        if span.url not in self.link_ids:
            key = self.link_ids[span.url] = f"link{len(self.link_ids)}"
            self.file.part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, span.url, key, is_external=True)
        link = w("hyperlink", run(span))
        link.set(qn("r:id"), self.link_ids[span.url])
        return link

    def content(self, spans: Iterable[Span]) -> Iterator[Xml]:
        for span in spans:
            if "math" in span.tags and (typeset := equation(span.text)) is not None:
                yield m("oMathPara", typeset) if is_displayed(span.text) else typeset
            else:
                yield self.link(span) if span.url else run(span)

    def paragraph(self, spans: Sequence[Span], style: str = "", border: Xml | None = None) -> Xml:
        mark = None
        if self.item_needs_its_mark:
            mark = w("numPr", w("ilvl", val=self.list_level), w("numId", val=self.open_lists[-1]))
            self.item_needs_its_mark = False
        style = style or ("Quote" if self.open_quotes else "ListParagraph" if self.open_lists else "Normal")
        properties = [
            w("pStyle", val=style),
            mark,
            border,
            w("bidi") if style != "SourceCode" and is_right_to_left(text_of(spans)) else None,
            w("ind", left=self.indent, hanging=0 if mark is None else styles.INDENT) if self.indent else None,
        ]
        return w("p", w("pPr", *properties), *self.content(spans))

    def cell(self, cell: Cell, width: int, *, is_header: bool) -> Xml:
        spans = [Span(span.text, span.tags | {"strong"}, span.url) for span in cell.spans] if is_header else cell.spans
        shade = w("shd", val="clear", color="auto", fill=styles.SHADE) if is_header else None
        properties = [
            w("pStyle", val="TableText"),
            w("keepNext") if is_header else None,
            w("jc", val=cell.alignment) if cell.alignment else None,
        ]
        text = w("p", w("pPr", *properties), *self.content(spans))
        return w("tc", w("tcPr", w("tcW", w=width, type="dxa"), shade), text)

    def table(self, rows: Sequence[Sequence[Cell]]) -> Xml:
        widths = column_widths(rows, styles.TEXT_WIDTH - self.indent)
        sides = ("top", "left", "bottom", "right", "insideH", "insideV")
        properties = w(
            "tblPr",
            w("tblStyle", val="TableGrid"),
            w("tblW", w=sum(widths), type="dxa"),
            w("tblInd", w=self.indent, type="dxa"),
            w("tblBorders", *(w(side, val="single", sz=4, color=styles.RULE) for side in sides)),
        )
        table = w("tbl", properties, w("tblGrid", *(w("gridCol", w=width) for width in widths)))
        for number, row in enumerate(rows):
            cells = (self.cell(cell, width, is_header=not number) for cell, width in zip(row, widths, strict=True))
            table.append(w("tr", None if number else w("trPr", w("tblHeader")), *cells))
        return table

    def tables(self, rows: Sequence[Sequence[Cell]]) -> Iterator[Xml]:
        for start in range(0, len(rows[0]), MAX_COLUMNS):
            yield self.table([row[start : start + MAX_COLUMNS] for row in rows])
            # Word joins tables that touch, so an empty paragraph follows each.
            yield w("p", w("pPr", w("spacing", after=0, line=160, lineRule="exact")))

    def open_list(self, token: Token) -> None:
        self.open_lists.append(next(self.list_ids))
        kind = styles.NUMBERED if token.tag == "ol" else styles.BULLETED
        start = w("lvlOverride", w("startOverride", val=token.attrs.get("start", 1)), ilvl=self.list_level)
        self.numbering.append(w("num", w("abstractNumId", val=kind), start, numId=self.open_lists[-1]))

    def blocks(self) -> Iterator[Xml]:
        for token in self.tokens:
            if self.item_needs_its_mark and token.tag in {"li", "ul", "ol", "table"}:
                yield self.paragraph([])
            match token.type:
                case "paragraph_open":
                    yield self.paragraph(list(spans_of(next(self.tokens))))
                case "heading_open":
                    yield self.paragraph(list(spans_of(next(self.tokens))), f"Heading{token.tag[1]}")
                case "fence" | "code_block":
                    yield self.paragraph([Span(token.content.removesuffix("\n"))], "SourceCode")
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


def document(tokens: Sequence[Token]) -> bytes:
    writer, written = Writer(tokens), io.BytesIO()
    page_settings = writer.file.element.body.sectPr
    for block in writer.blocks():
        page_settings.addprevious(block)
    writer.file.save(written)
    return written.getvalue()
