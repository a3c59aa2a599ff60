"""A template's page, type, headers and footers, as plain data."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from operator import itemgetter
from pathlib import Path
from typing import Any

from documents.readers.base import check_size, parsing
from documents.typesetting.blank_word_file import blank_document
from documents.typesetting.page import A4, LONGEST_SIDE, Page
from documents.typesetting.pdf_look.formatting import (
    Formatting,
    Node,
    Xml,
    first,
    found,
    frame_of,
    is_on,
    points,
    within,
)
from documents.typesetting.pdf_look.glyphs import without_font
from documents.typesetting.pdf_look.headers import HeaderReader

HEADING_LEVELS = 6
SHORTEST_SIDE, MAX_SHARE_OF_A_MARGIN = 250, 0.4
MAX_ELEMENTS_IN_A_HEADER = 20_000
# A drawing further into the page than this is a background, which the text runs over.
MAX_SHARE_KEPT_FREE = 0.44


def page_of(section: Xml) -> Page:
    width, height = (
        within(points(first([section], f"w:pgSz/@w:{side}"), usual), SHORTEST_SIDE, LONGEST_SIDE)
        for side, usual in (("w", A4.width), ("h", A4.height))
    )

    def margin(name: str, side: float) -> float:
        return min(abs(points(first([section], f"w:pgMar/@w:{name}"), getattr(A4, name))), side * MAX_SHARE_OF_A_MARGIN)

    across = {name: margin(name, width) for name in ("left", "right")}
    return Page(
        width, height, **across, **{name: margin(name, height) for name in ("top", "bottom", "header", "footer")}
    )


def all_nodes(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from all_nodes(node[2:])


def header_or_footer(part: Any, page: Page, formatting: Formatting, *, is_footer: bool) -> dict[str, Any]:
    check_size(len(found(part.element, "//*")), MAX_ELEMENTS_IN_A_HEADER)
    reader = HeaderReader(part, page, formatting, is_footer=is_footer)
    blocks, drawings = reader.blocks(part.element), reader.drawings
    background = [node for _layer, node in sorted(drawings.background, key=itemgetter(0))]
    nodes = list(all_nodes([*blocks, *background]))
    if not drawings.is_whole and not any(node[0] == "text_box" and node[1]["fill"] for node in nodes):
        # Words may be white for a dark shape that is not there.
        for style in (node[1] for node in nodes if node[0] == "styled"):
            style["colour"] = None
    words = [node[1][0] if node[0] == "words" else node[1] for node in nodes if node[0] in {"words", "watermark"}]
    depths = [page.height - top if is_footer else bottom for top, bottom in drawings.kept_free]
    return {
        "blocks": blocks,
        "background": background,
        "no_font_for": without_font("".join(words)),
        "kept_free": max((depth for depth in depths if depth < page.height * MAX_SHARE_KEPT_FREE), default=0),
        "is_whole": drawings.is_whole,
        "is_empty": not found(part.element, "//w:t | //w:drawing | //w:pict | //w:instrText | //w:fldSimple"),
    }


def heading(formatting: Formatting, level: int) -> dict[str, Any] | None:
    if (style_id := formatting.by_name.get(f"heading {level}")) is None:
        return None
    cascade = formatting.of_style(style_id)
    return formatting.type_of(cascade) | frame_of(cascade)


def look_of(source: Path) -> dict[str, Any]:
    with parsing():
        file = blank_document(source)
        section, formatting = file.element.body.sectPr, Formatting(file)
        page, normal = page_of(section), formatting.of_style(None)
        has_own = {
            "default": True,
            "first": is_on([section], "w:titlePg"),
            "even": is_on([file.settings.element], "w:evenAndOddHeaders"),
        }
        parts: dict[str, dict[str, Any]] = {"header": {}, "footer": {}}
        for kind, by_pages in parts.items():
            for pages in filter(has_own.get, has_own):
                link_id = first([section], f"w:{kind}Reference[@w:type=$pages]/@r:id", pages=pages)
                part = file.part.related_parts.get(link_id)
                by_pages[pages] = part and header_or_footer(part, page, formatting, is_footer=kind == "footer")
        shown = [part for by_pages in parts.values() for part in by_pages.values() if part]
        return parts | {
            "page": asdict(page),
            "type": formatting.type_of(normal),
            "is_justified": first(normal, "w:pPr/w:jc/@w:val") == "both",
            "headings": [heading(formatting, level) for level in range(1, HEADING_LEVELS + 1)],
            "is_whole": all(part["is_whole"] for part in shown),
            "no_font_for": next(filter(None, (part["no_font_for"] for part in shown)), None),
        }
