"""The paragraphs and frames of a header or footer, as nodes that report.typ sets."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from documents.typesetting.page import Page
from documents.typesetting.pdf_look.drawings import Drawings
from documents.typesetting.pdf_look.formatting import (
    Formatting,
    Node,
    Xml,
    children,
    first,
    found,
    frame_of,
    is_on,
    name_of,
    points,
    within,
)
from documents.typesetting.pdf_look.runs import Runs
from documents.typesetting.pdf_look.tables import table

LINE_POINTS, MAX_GAP = 13, 100


def tab_stops(cascade: list[Xml]) -> list[tuple[float, str]]:
    stops = {
        points(first([stop], "@w:pos")): str(first([stop], "@w:val"))
        for element in reversed(cascade)
        for stop in found(element, "w:pPr/w:tabs/w:tab")
    }
    return sorted((place, kind) for place, kind in stops.items() if kind not in {"clear", "bar"})


def lines_of(nodes: Iterable[Node]) -> list[list[Node]]:
    """Each line is a list of stretches, and each stretch but the first follows a tab."""
    lines: list[list[Node]] = [[["stretch", None]]]
    for node in nodes:
        if node[0] == "line_break":
            lines.append([["stretch", None]])
        elif node[0] == "tab":
            lines[-1].append(["stretch", node[1]])
        else:
            lines[-1][-1].append(node)
    return lines


def placed_frame(block: Xml) -> dict[str, str]:
    """Paragraphs that follow each other with the same settings stand in one frame."""
    frame = first([block], "w:pPr/w:framePr[@w:w and @w:y and (@w:vAnchor='page' or @w:vAnchor='margin')]")
    return {} if frame is None else {name.rpartition("}")[2]: value for name, value in frame.items()}


class HeaderReader:
    def __init__(self, part: Any, page: Page, formatting: Formatting, *, is_footer: bool) -> None:
        self.formatting = formatting
        first_line = page.height - page.footer - LINE_POINTS if is_footer else page.header
        self.drawings = Drawings(part, page, formatting, self.blocks, first_line)
        self.runs = Runs(formatting, self.drawings)

    def paragraph(self, paragraph: Xml) -> Node:
        styles = self.formatting.of_style(first([paragraph], "w:pPr/w:pStyle/@w:val"))
        cascade, nodes = [paragraph, *styles], list(self.runs.of(paragraph, styles))
        anchors = [node for node in nodes if node[0] == "anchor"]
        lines = lines_of(node for node in nodes if node[0] != "anchor")

        def gap(path: str) -> float:
            return points(first(cascade, f"w:pPr/{path}"))

        layout = frame_of(cascade) | {
            "is_framed": first(cascade, "w:pPr/w:framePr/@w:xAlign") is not None,
            "is_mirrored": is_on(cascade, "w:pPr/w:bidi"),
            "size": self.formatting.type_of([*found(paragraph, "w:pPr"), *styles])["size"],
            "gaps": [within(gap(f"w:spacing/@w:{side}"), 0, MAX_GAP) for side in ("before", "after")],
            "indents": [gap(f"w:ind/@w:{side}") for side in ("left", "right")],
        }
        stops = tab_stops(cascade)
        return ["header_paragraph", layout, ["group", None, *anchors], *(["tabbed", stops, *line] for line in lines)]

    def blocks(self, container: Xml) -> list[Node]:
        nodes: list[Node] = []
        for frame, blocks in groupby(children(container), placed_frame):
            read: list[Node] = []
            for block in blocks:
                if name_of(block) == "p":
                    read.append(self.paragraph(block))
                elif name_of(block) == "tbl":
                    read.append(table(block, self.formatting, self.blocks))
            if frame:
                self.drawings.frame(frame, read)
            else:
                nodes += read
        return nodes
