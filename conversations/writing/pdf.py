"""Markdown as a PDF. This builds a tree of plain data, and report.typ sets it."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.utils import timezone
from markdown_it.token import Token

from conversations.writing.captions import add_captions
from conversations.writing.columns import CELL_PADDING, LETTER_WIDTH, column_widths, least_widths
from conversations.writing.direction import is_right_to_left
from conversations.writing.own_footnotes import with_own_footnotes
from conversations.writing.pdf_formulas import Node, equation
from conversations.writing.pieces import Cell, Span, spans_of, storable, take_table, text_of, title_of
from documents.typesetting import client, fonts
from documents.typesetting.client import Picture
from documents.typesetting.page import A4

TEMPLATE = Path(__file__).with_name("report.typ")
# Widths are in twentieths of a point, but a page is measured in points.
INDENT = 360
MAX_SHARE_OF_A_PICTURE = 0.84
# A wide table is set smaller, down to this share of the usual size. Its further columns then follow below.
SMALLEST_SCALE = 0.7
LONGEST_WORD = 40
FOOTNOTES_PER_BATCH = 100
UNBREAKABLE = r"[^\s\u0590-\u1fff\u2e80-\U0010ffff]"
CONTROLS = re.compile("[\r\x7f-\x9f\ufeff]")


def as_svg(picture: Picture) -> str:
    """typst is given no files, so a photo travels inside an SVG."""
    size = f'width="{picture.width}" height="{picture.height}"'
    return picture.svg or (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}>'
        f'<image {size} href="data:{picture.media_type};base64,{b64encode(picture.data).decode()}"/></svg>'
    )


def groups_of_columns(widths: Sequence[int], room: float) -> list[list[int]]:
    """Return the numbers of the columns that fit beside each other. The first is in every group, to name the rows."""
    groups = [[0]]
    for number in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(widths[each] for each in groups[-1]) + widths[number] > room:
            groups.append([0])
        groups[-1].append(number)
    return groups


def footnotes_in(node: Node) -> int:
    return 1 if node[0] == "footnote" else sum(map(footnotes_in, node[2:]))


def in_batches(nodes: Iterable[Node]) -> list[list[Node]]:
    """typst sets a whole table or list again for each footnote in it, so one with many is set as several."""
    batches: list[list[Node]] = [[]]
    footnotes = 0
    for node in nodes:
        if footnotes >= FOOTNOTES_PER_BATCH:
            batches.append([])
            footnotes = 0
        batches[-1].append(node)
        footnotes += footnotes_in(node)
    return batches


class Writer:
    def __init__(self, tokens: Sequence[Token], page: Mapping[str, float]) -> None:
        self.tokens = iter(tokens)
        width, height = page["width"] - page["left"] - page["right"], page["height"] - page["top"] - page["bottom"]
        self.text_width, self.largest_picture = round(20 * width), (width, height * MAX_SHARE_OF_A_PICTURE)
        self.directions: list[bool] = []

    def words(self, text: str, longest: int) -> Node:
        """typst lets a word run off the page, so a long one is cut into pieces that a line may end after."""
        text = CONTROLS.sub("", storable(text)).expandtabs(4)
        pieces = [""]
        for number, piece in enumerate(re.split(f"({UNBREAKABLE}{{{longest + 1},}})", text)):
            first, *others = re.findall(".{1,4}", piece) if number % 2 else [piece]
            pieces[-1:] = [pieces[-1] + first, *others]
        return ["words", pieces]

    def span(self, span: Span, longest: int) -> Node:
        if span.footnote:
            return ["footnote", None, *self.spans(span.footnote)]
        if span.picture:
            width, _height = span.picture.size_within(*self.largest_picture)
            return ["picture", {"svg": as_svg(span.picture), "width": width, "description": span.text or None}]
        if "math" in span.tags and (typeset := equation(span.text)):
            return typeset
        node = self.words(span.text, longest)
        for tag in sorted(span.tags):
            node = ["code" if tag == "math" else tag, None, node]
        return ["link", span.url, node] if span.url else node

    def spans(self, spans: Iterable[Span], longest: int = LONGEST_WORD) -> list[Node]:
        return [self.span(span, longest) for span in spans]

    def directed(self, text: str, node: Node) -> Node:
        self.directions.append(is_right_to_left(text))
        return ["direction", self.directions[-1], node]

    def paragraph(self, kind: str, level: int | None = None) -> Node:
        spans = list(spans_of(next(self.tokens)))
        next(self.tokens)
        return self.directed(text_of(spans), [kind, level, *self.spans(spans)])

    def cell(self, cell: Cell, width: int) -> Node:
        longest = max(4, min((width - CELL_PADDING + 2) // LETTER_WIDTH, LONGEST_WORD))
        return ["direction", is_right_to_left(cell.text), *self.spans(cell.spans, longest)]

    def table(self, rows: Sequence[Sequence[Cell]], room: int) -> Iterator[Node]:
        scale = min(1, room / sum(least_widths(rows)))
        widths = column_widths(rows, round(room / scale))
        layout = {"widths": widths, "scale": scale, "alignments": [cell.alignment for cell in rows[0]]}
        header, *body = (["cells", None, *map(self.cell, row, widths)] for row in rows)
        for batch in in_batches(body):
            yield self.directed("".join(cell.text for cell in rows[0]), ["table", layout, header, *batch])

    def tables(self, rows: Sequence[Sequence[Cell]], room: int) -> Iterator[Node]:
        for group in groups_of_columns(least_widths(rows), room / SMALLEST_SCALE):
            yield from self.table([[row[number] for number in group] for row in rows], room)

    def container(self, kind: str, start: int, room: int) -> Iterator[Node]:
        """A list or a quotation has the direction of its first paragraph."""
        first = len(self.directions)
        for batch in in_batches(self.blocks(room - INDENT)):
            yield ["direction", any(self.directions[first : first + 1]), [kind, start, *batch]]
            start += len(batch)

    def blocks(self, room: int) -> Iterator[Node]:
        """Yield blocks up to the end of the container that is open."""
        for token in self.tokens:
            match token.type:
                case "paragraph_open" if caption := token.meta.get("spans"):
                    picture = self.paragraph("group")
                    yield [
                        "figure",
                        None,
                        picture,
                        self.directed(text_of(caption), ["group", None, *self.spans(caption)]),
                    ]
                case "paragraph_open":
                    yield self.paragraph("paragraph")
                case "heading_open":
                    yield self.paragraph("heading", int(token.tag[1]))
                case "fence" | "code_block":
                    yield ["code_block", None, self.words(token.content.removesuffix("\n"), LONGEST_WORD)]
                case "formula":
                    yield ["paragraph", None, *self.spans([Span(token.content, frozenset({"math"}))])]
                case "hr":
                    yield ["rule", None]
                case "table_open":
                    yield from self.tables(take_table(self.tokens), max(room, self.text_width // 2))
                case "bullet_list_open" | "ordered_list_open" | "blockquote_open":
                    yield from self.container(token.tag, int(token.attrs.get("start", 1)), room)
                case "list_item_open":
                    yield ["group", None, *self.blocks(room)]
                case _ if token.nesting < 0:
                    return


def name_emoji(blocks: Sequence[Token]) -> None:
    """Replace the emoji that no font can draw. This comes before the layout, since names need wider columns."""
    tokens = [token for block in blocks for token in block.children or [block]]
    texts = (token.content + text_of(token.meta.get("spans", ())) for token in tokens)
    stand_ins = client.emoji_stand_ins(" ".join(filter(None, texts)))
    for token in tokens:
        token.content = fonts.with_stand_ins(token.content, stand_ins)
        if spans := token.meta.get("spans"):
            token.meta["spans"] = [replace(span, text=fonts.with_stand_ins(span.text, stand_ins)) for span in spans]


def content_of(tokens: Sequence[Token], look: Mapping[str, Any] | None) -> dict[str, Any]:
    text = "".join(token.content for token in tokens)
    page = look["page"] if look else asdict(A4)
    writer = Writer(tokens, page)
    return {
        "page": page,
        "look": look,
        "date": timezone.localdate().isoformat(),
        "title": title_of(tokens) or None,
        "language": fonts.language_of(text),
        "sans_serif": fonts.SANS_SERIF,
        "other_scripts": fonts.for_other_scripts(text),
        "blocks": list(writer.blocks(writer.text_width)),
    }


def document(tokens: Sequence[Token], look: Mapping[str, Any] | None) -> bytes:
    """`look` is what was read from the project's template."""
    tokens = with_own_footnotes(tokens)
    add_captions(tokens)
    name_emoji(tokens)
    return client.pdf(TEMPLATE, content_of(tokens, look))
