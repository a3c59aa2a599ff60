"""MathML as the nodes of report.typ. typst reads no LaTeX, and its own notation would have to be evaluated."""

from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree.ElementTree import Element

import regex

from core.formulas.mathml import CLOSING, OPENING, TOKENS, is_displayed, tree_of

# A node is its kind, one value, and then its children.
Node = list[Any]

# typst refuses deep recursion. A deeper formula is shown as its source.
MAX_DEPTH = 24
SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt"}
ACCENTS = dict(zip("^ˆ~˜˙¨→ˇ˘´`", "\u0302\u0302\u0303\u0303\u0307\u0308\u20d7\u030c\u0306\u0301\u0300", strict=True))
BARS = set("¯―‾")
BRACES = {"⏞": "overbrace", "⏟": "underbrace"}
FENCES = {*OPENING, *CLOSING, "|", "‖", ""}
EMS_PER_UNIT = {"em": 1, "ex": 0.45, "cm": 2.6, "mm": 0.26, "pt": 0.09, "px": 0.07}


def token(node: Element) -> Node:
    text = node.text or ""
    if node.tag in {"mtext", "mn"} or len(regex.findall(r"\X", text)) != 1:
        return ["math_text", text]
    return ["upright" if node.get("mathvariant") == "normal" else "group", None, ["symbol", text]]


def scripted(node: Element) -> Node:
    base, mark = converted(node[0]), node[1].text or ""
    if node.tag in {"mover", "munder"} and mark in BARS:
        return ["overline" if node.tag == "mover" else "underline", None, base]
    if node.tag == "mover" and node.get("accent") == "true" and mark in ACCENTS:
        return ["accent", ACCENTS[mark], base]
    if mark in BRACES:
        return [BRACES[mark], None, base]
    if node.tag.startswith(("munder", "mover")):
        base = ["limits", node[0].get("movablelimits") != "true", base]
    return ["attach", list(SCRIPTS[node.tag]), base, *map(converted, node[1:])]


def table(node: Element) -> Node:
    if node.get("class"):
        return ["lines", None, *(["aligned", None, *map(converted, line)] for line in node)]
    is_left = node[0][0].get("columnalign") == "left"
    return ["matrix", is_left, *(["cells", None, *map(converted, line)] for line in node)]


def converted(node: Element) -> Node:
    if node.tag in TOKENS:
        return token(node)
    if node.tag in SCRIPTS:
        return scripted(node)
    if node.tag == "mfrac":
        return ["stacked" if node.get("linethickness") == "0" else "fraction", None, *map(converted, node)]
    if node.tag == "mroot":
        return ["root", None, converted(node[1]), converted(node[0])]
    if node.tag == "mtable" and len(node) and all(map(len, node)):
        return table(node)
    if node.tag == "mspace":
        width = regex.fullmatch(r"([-+]?[\d.]*\d)(\w\w)", node.get("width", ""))
        return ["space", float(width[1]) * EMS_PER_UNIT.get(width[2], 0) if width else 0]
    notation = node.get("notation", "")
    if wrapper := {"msqrt": "sqrt", "mphantom": "hidden"}.get(node.tag):
        return [wrapper, None, row(list(node))]
    if "box" in notation or "strike" in notation:
        return ["boxed" if "box" in notation else "cancel", None, row(list(node))]
    return row(list(node))


def is_fence(node: Element) -> bool:
    return node.tag == "mo" and (node.text or "") in FENCES and node.get("stretchy") != "false"


def row(nodes: Sequence[Element]) -> Node:
    """Brackets grow with what they enclose: the whole row, or the matrix or binomial that follows."""
    if len(nodes) == 1:
        return converted(nodes[0])
    if nodes and is_fence(nodes[0]) and is_fence(nodes[-1]) and not nodes[0].get("minsize"):
        return ["fenced", None, *map(converted, nodes)]
    return ["group", None, *with_tall_parts_fenced(nodes)]


def with_tall_parts_fenced(nodes: Sequence[Element]) -> Iterable[Node]:
    at = 0
    while at < len(nodes):
        first, *rest = nodes[at : at + 3]
        is_tall = is_fence(first) and rest and (rest[0].tag == "mtable" or rest[0].get("linethickness") == "0")
        taken = 2 + (len(rest) == 2 and is_fence(rest[1])) if is_tall else 1
        yield ["fenced", None, *map(converted, nodes[at : at + taken])] if is_tall else converted(first)
        at += taken


def depth_of(node: Node) -> int:
    return 1 + max(map(depth_of, node[2:]), default=0)


def equation(source: str) -> Node | None:
    tree = tree_of(source)
    node = None if tree is None else ["equation", is_displayed(source), converted(tree)]
    return node if node and depth_of(node) <= MAX_DEPTH else None
