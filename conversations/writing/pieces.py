"""Turns parsed Markdown into the spans of text and the tables that Word files, PDFs and workbooks are made of."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

from markdown_it.token import Token

from core.errors import BadInput
from core.formulas.delimiters import FORMULA_OR_ESCAPE
from documents.typesetting.client import Picture

NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
WEB_ADDRESS = re.compile(r"(?:https?://[\w[]|mailto:\S)\S{0,2000}")
BREAKS = {"softbreak", "hardbreak", "line_break"}
MAX_TITLE_CHARS = 200


@dataclass(frozen=True)
class Span:
    text: str
    # These can be strong, em, s, code and math.
    tags: frozenset[str] = frozenset()
    url: str = ""
    # A span with a footnote has no text. In one with a picture, the text is the picture's description.
    footnote: tuple["Span", ...] = ()
    picture: Picture | None = None


@dataclass(frozen=True)
class Cell:
    spans: list[Span]
    alignment: str

    @property
    def text(self) -> str:
        return text_of(self.spans)


def storable(text: str) -> str:
    return NOT_IN_XML.sub(" ", text)


def text_of(spans: Iterable[Span]) -> str:
    return "".join(span.text for span in spans)


def web_address(token: Token, attribute: str) -> str:
    """Allow only web and mail links. Any other could make Word open a file or a share on the reader's computer."""
    address = str(token.attrs.get(attribute, ""))
    return address if WEB_ADDRESS.fullmatch(address) else ""


def spans_of(inline: Token) -> Iterator[Span]:
    open_tags, url = Counter[str](), ""
    for token in inline.children or ():
        if token.tag == "a":
            url = web_address(token, "href") if token.nesting > 0 else ""
        elif token.nesting:
            open_tags[token.tag] += token.nesting
        elif token.type == "footnote":
            yield Span("", footnote=token.meta["spans"])
        elif picture := token.meta.get("picture"):
            yield Span(storable(token.content), picture=picture)
        elif token.type == "image":
            address = web_address(token, "src")
            yield Span(storable(token.content) or address[:100], frozenset(+open_tags), url or address)
        elif text := "\n" if token.type in BREAKS else storable(token.content):
            yield Span(text, frozenset(+open_tags) | ({token.tag} & {"code", "math"}), url)


def title_of(tokens: Sequence[Token]) -> str:
    """Return the heading that the text starts with, if there is one."""
    return text_of(spans_of(tokens[1]))[:MAX_TITLE_CHARS] if tokens and tokens[0].type == "heading_open" else ""


def take_table(tokens: Iterator[Token]) -> list[list[Cell]]:
    """Consume the table that `tokens` has just opened, and return its rows, the header first."""
    rows: list[list[Cell]] = []
    alignment = ""
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(Cell(list(spans_of(token)), alignment))
        else:
            alignment = str(token.attrs.get("style", "")).removeprefix("text-align:")
    return rows


def check_no_cell_is_lost(text: str, tokens: Iterable[Token]) -> None:
    """Markdown drops the cells that a row has beyond its header's."""
    lines, columns = re.split(r"\r\n?|\n", text), 0
    for token in tokens:
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.type == "tr_open" and token.map and columns:
            line = lines[token.map[0]]
            if FORMULA_OR_ESCAPE.sub("x", line).strip(" \t>|").count("|") >= columns:
                raise BadInput(f"This row has more cells than its header: {line[:200]} (in a cell, write | as \\|).")


def width_of(text: str) -> int:
    """Return the width of the longest line, in Latin letters. A Chinese character is as wide as two."""
    return max(sum(1 + (east_asian_width(char) in "WF") for char in line[:200]) for line in text.split("\n"))
