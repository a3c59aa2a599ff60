"""The words of an SVG drawing, without its markup. Nothing is drawn, run or fetched."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from . import limits, plain
from .base import InputFile, Reading, check_size
from .remarks import ONLY_WORDS

Element = Any  # lxml has no type annotations
WITH_WORDS = {"text", "title", "desc", "foreignObject", "flowRoot"}
NOT_SHOWN = {"script", "style", "metadata"}
HTML_BLOCKS = {"div", "p", "br", "li", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6", "flowPara", "title", "desc"}
# Chinese and Japanese have no space where a line was broken.
BREAK_IN_A_WORD = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\0+(?=[\u3000-\u9fff\uff00-\uffef])")


def read(source: InputFile) -> Reading:
    check_size(source.data.count(b"<"), limits.XML_TAGS)
    data = plain.decode(source.data, source.encoding)[0].encode() if source.encoding else source.data
    # Pictures inside a drawing are attributes of many megabytes, which only huge_tree admits.
    parser = etree.XMLParser(
        encoding=source.encoding and "utf-8",
        resolve_entities=False,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
    )
    lines = list(lines_in(etree.fromstring(data.lstrip(), parser)))
    return Reading(["\n".join(lines), ONLY_WORDS] if lines else [])


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def lines_in(element: Element) -> Iterator[str]:
    name = name_of(element)
    if name in WITH_WORDS:
        words = element.get("aria-label") or BREAK_IN_A_WORD.sub("", "".join(pieces_of(element))).replace("\0", " ")
        yield from filter(None, [" ".join(words.split())])
    elif name == "switch":
        # Its children are alternatives, such as a label in HTML and the same for older programs.
        yield from next(filter(None, (list(lines_in(child)) for child in element)), [])
    elif name not in NOT_SHOWN:
        for child in element:
            yield from lines_in(child)


def pieces_of(element: Element) -> Iterator[str]:
    """NUL stands for a line break, since XML cannot hold one."""
    yield element.text or ""
    y = element.get("y")
    for child in element:
        if isinstance(child.tag, str) and name_of(child) not in NOT_SHOWN:
            # A span that only moves sideways may be the next letter of a word.
            starts_a_line = child.get("y", y) != y or (child.get("x") and child.get("dy"))
            y, is_block = child.get("y", y), name_of(child) in HTML_BLOCKS
            yield "\0" if starts_a_line or is_block else ""
            yield from pieces_of(child)
            yield "\0" if is_block else ""
        yield child.tail or ""
