"""A header or a footer, as nodes that report.typ sets."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from documents.typesetting import emoji_names, fonts
from documents.typesetting.page import Page
from documents.typesetting.pdf_look.drawings import Drawings, Node
from documents.typesetting.pdf_look.formatting import (
    SIDES,
    Formatting,
    Xml,
    border,
    colour,
    first,
    found,
    frame_of,
    is_on,
    points,
    within,
)

# Word works these out anew. What the file holds for them belongs to the letter that it once was.
FIELDS = {
    "PAGE": "page",
    "NUMPAGES": "pages",
    "SECTIONPAGES": "pages",
    "STYLEREF": "title",
    "TITLE": "title",
    "FILENAME": "title",
    **dict.fromkeys(("DATE", "CREATEDATE", "SAVEDATE", "PRINTDATE"), "date"),
}
WRAPPERS = {"sdt", "sdtContent", "hyperlink", "ins", "moveTo", "smartTag", "customXml", "dir", "bdo"}
# Symbol fonts keep their signs at private code points, which no other font can draw.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufeff]")
LINE_POINTS, MAX_GAP = 13, 100


def name_of(element: Xml) -> str:
    return str(etree.QName(element).localname)


def children(element: Xml) -> Iterator[Xml]:
    """Look through content controls, links and the like, and take the newer form of a drawing."""
    for child in element.iterchildren("{*}*"):
        if name_of(child) in WRAPPERS:
            yield from children(child)
        elif name_of(child) == "AlternateContent":
            yield from found(child, "mc:Choice[1]/*")
        else:
            yield child


def field_for(instruction: str) -> str | None:
    return FIELDS.get(next(iter(instruction.upper().split()), ""))


def tab_stops(cascade: list[Xml]) -> Iterator[str]:
    stops = {
        points(first([stop], "@w:pos")): str(first([stop], "@w:val"))
        for element in reversed(cascade)
        for stop in found(element, "w:pPr/w:tabs/w:tab")
    }
    return (stops[place] for place in sorted(stops) if stops[place] != "clear")


class HeaderReader:
    def __init__(self, part: Any, page: Page, formatting: Formatting, *, is_footer: bool) -> None:
        self.formatting = formatting
        self.drawings = Drawings(part, page, formatting, self.blocks)
        self.top = page.height - page.footer - LINE_POINTS if is_footer else page.header
        self.open_fields: list[str] = []

    def words(self, text: str) -> Node:
        text = UNPRINTABLE.sub("", text)
        return [
            "words",
            [fonts.with_stand_ins(text, emoji_names.stand_ins(text)) if fonts.EMOJI.search(text) else text],
        ]

    def in_run(self, run: Xml, stops: Iterator[str]) -> Iterator[Node]:
        for item in children(run):
            is_replaced = any(map(field_for, self.open_fields))
            match name_of(item), first([item], "@w:fldCharType"):
                case "fldChar", "begin":
                    self.open_fields.append("")
                case "instrText", _ if self.open_fields:
                    self.open_fields[-1] += item.text or ""
                case "fldChar", "end" if self.open_fields:
                    if kind := field_for(self.open_fields.pop()):
                        yield ["field", kind]
                case "t", _ if not is_replaced:
                    yield self.words(item.text or "")
                case "noBreakHyphen", _:
                    yield self.words("-")
                case "br" | "cr", _:
                    yield ["line_break", None]
                case "tab", _:
                    yield ["tab", next(stops, "left")]
                case "ptab", _:
                    yield ["tab", first([item], "@w:alignment")]
                case "drawing", _:
                    for frame in found(item, "wp:inline | wp:anchor"):
                        yield from self.drawings.drawing(frame, self.top)
                case "pict" | "object", _:
                    yield from self.drawings.old_drawing(item)

    def runs(self, parent: Xml, styles: list[Xml], stops: Iterator[str]) -> Iterator[Node]:
        for child in children(parent):
            run = first([child], "self::w:r | self::w:fldSimple/w:r")
            own = [] if run is None else [run, *self.formatting.ancestry(first([run], "w:rPr/w:rStyle/@w:val"))]
            if name_of(child) == "fldSimple":
                if kind := field_for(first([child], "@w:instr") or ""):
                    yield ["styled", self.formatting.type_of([*own, *styles]), ["field", kind]]
                else:
                    yield from self.runs(child, styles, stops)
            elif own and not is_on([*own, *styles], "w:rPr/w:vanish"):
                yield ["styled", self.formatting.type_of([*own, *styles]), *self.in_run(run, stops)]

    def paragraph(self, paragraph: Xml) -> Node:
        styles = self.formatting.of_style(first([paragraph], "w:pPr/w:pStyle/@w:val"))
        cascade = [paragraph, *styles]
        outer, self.drawings.beside_paragraph = self.drawings.beside_paragraph, []
        runs = list(self.runs(paragraph, styles, tab_stops(cascade)))
        beside, self.drawings.beside_paragraph = self.drawings.beside_paragraph, outer
        tabs = [item[1] for run in runs for item in run[2:] if item[0] == "tab"]
        if tabs[-1:] == ["center"]:
            runs.append(["tab", "right"])

        def gap(path: str) -> float:
            return points(first(cascade, f"w:pPr/{path}"))

        layout = frame_of(cascade) | {
            "is_framed": first(cascade, "w:pPr/w:framePr/@w:xAlign") is not None,
            "is_mirrored": is_on(cascade, "w:pPr/w:bidi"),
            "size": self.formatting.type_of([*found(paragraph, "w:pPr"), *styles])["size"],
            "gaps": [within(gap(f"w:spacing/@w:{side}"), 0, MAX_GAP) for side in ("before", "after")],
            "indents": [gap(f"w:ind/@w:{side}") for side in ("left", "right")],
        }
        return ["header_line", layout, ["group", None, *beside], *runs]

    def cell(self, cell: Xml, table: list[Xml], outer_sides: set[str]) -> Node:
        def side_of(side: str) -> dict[str, Any] | None:
            if found(cell, own := f"w:tcPr/w:tcBorders/w:{side}"):
                return border([cell], own)
            inside = "insideH" if side in {"top", "bottom"} else "insideV"
            return border(table, f"w:tblPr/w:tblBorders/w:{side if side in outer_sides else inside}")

        layout = {
            "borders": {side: side_of(side) for side in SIDES},
            "fill": colour(first([cell], "w:tcPr/w:shd/@w:fill")),
            "vertical": (first([cell], "w:tcPr/w:vAlign/@w:val") or "top"),
        }
        return ["header_cell", layout, *self.blocks(cell)]

    def table(self, table: Xml) -> Iterator[Node]:
        cascade = [table, *self.formatting.ancestry(first([table], "w:tblPr/w:tblStyle/@w:val"))]
        columns = [max(points(width), 1) for width in found(table, "w:tblGrid/w:gridCol/@w:w")]
        rows = [child for child in children(table) if name_of(child) == "tr"]
        for row in rows:
            cells, widths, start = [child for child in children(row) if name_of(child) == "tc"], [], 0
            for cell in cells:
                end = start + int(points(first([cell], "w:tcPr/w:gridSpan/@w:val"), 1, per_point=1))
                widths.append(sum(columns[start:end]) or 1)
                start = end
            nodes = []
            for cell in cells:
                is_outer = row is rows[0], row is rows[-1], cell is cells[0], cell is cells[-1]
                nodes.append(
                    self.cell(cell, cascade, {side for side, is_it in zip(SIDES, is_outer, strict=True) if is_it})
                )
            yield ["header_row", widths, *nodes]

    def blocks(self, container: Xml) -> list[Node]:
        nodes: list[Node] = []
        for child in children(container):
            if name_of(child) == "p":
                nodes.append(self.paragraph(child))
            elif name_of(child) == "tbl":
                nodes += self.table(child)
        return nodes
