"""MathML as Word's own equations, which can be edited there."""

from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element

from conversations.writing.word_xml import Xml, m, w, with_text
from core.formulas.mathml import CLOSING, OPENING, TOKENS, tree_of

LARGE_OPERATORS = set("∑∏∐∫∬∭∮⋃⋂⋁⋀⨁⨂")
# Each MathML tag maps to Word's element, and to the names of its parts in MathML's order.
SCRIPTS = {
    "msub": ("sSub", "e", "sub"),
    "msup": ("sSup", "e", "sup"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "munder": ("limLow", "e", "lim"),
    "mover": ("limUpp", "e", "lim"),
    "munderover": ("sSubSup", "e", "sub", "sup"),
}
# Word takes an accent in its combining form.
ACCENTS = dict(
    zip(
        "^ˆ~˜˙¨→ˇ˘´`",
        "\u0302\u0302\u0303\u0303\u0307\u0308\u20d7\u030c\u0306\u0301\u0300",
        strict=True,
    )
)
FENCES = {*OPENING, *CLOSING, "|", "‖", ""}
BARS = set("¯―‾")
# LibreOffice would take these for syntax: | for "or", and the brackets of [0, 1) for a mistake.
LITERAL_SIGNS = set("|‖()[]⟨⟩#&%^_~")
BRACES = {"⏞": "top", "⏟": "bot"}


def part(name: str, *nodes: Element) -> Xml:
    return m(name, *row(nodes))


def run(text: str, style: Xml | None = None) -> Xml:
    font = w("rPr", w("rFonts", ascii="Cambria Math", hAnsi="Cambria Math"))
    return m("r", None if style is None else m("rPr", style), font, with_text(m("t"), text))


def literal(text: str) -> Xml:
    return run(text, m("nor"))


def token(node: Element) -> Xml:
    text = node.text or ""
    if node.tag == "mtext" or (len(text) > 1 and text.isalpha()) or text in LITERAL_SIGNS:
        return literal(text)
    return run(text, m("sty", val="p") if node.get("mathvariant") == "normal" else None)


def large_operator(node: Element, operand: Sequence[Element]) -> Xml:
    is_above = node.tag in {"msup", "mover"}
    below, above = ([], node[1:]) if is_above else (node[1:2], node[2:])
    sign = node[0].text or ""
    properties = m(
        "naryPr",
        m("chr", val=sign),
        m("limLoc", val="subSup" if sign in "∫∬∭∮" else "undOvr"),
        None if below else m("subHide", val=1),
        None if above else m("supHide", val=1),
    )
    return m("nary", properties, part("sub", *below), part("sup", *above), part("e", *operand))


def scripted(node: Element) -> Xml:
    base, mark = node[0], node[1].text or ""
    if mark in BARS:
        return m("bar", m("barPr", m("pos", val="top" if node.tag == "mover" else "bot")), part("e", base))
    if node.tag == "mover" and node.get("accent") == "true" and mark in ACCENTS:
        return m("acc", m("accPr", m("chr", val=ACCENTS[mark])), part("e", base))
    if mark in BRACES:
        return m("groupChr", m("groupChrPr", m("chr", val=mark), m("pos", val=BRACES[mark])), part("e", base))
    tag, *names = SCRIPTS[node.tag]
    return m(tag, *map(part, names, node))


def table(node: Element) -> Xml:
    columns = max(map(len, node), default=0)
    # A matrix in Word needs rows of one length, and padding many short rows would take quadratic space.
    if node.get("class") or not all(len(line) == columns > 0 for line in node):
        lines = ([each for cell in line for each in cell if each.text or len(each)] for line in node)
        return m("eqArr", *(part("e", *line) for line in lines))
    return m("m", *(m("mr", *(part("e", cell) for cell in line)) for line in node))


def converted(node: Element) -> Iterator[Xml]:
    if node.tag in TOKENS:
        yield token(node)
    elif node.tag in SCRIPTS:
        yield scripted(node)
    elif node.tag == "mfrac":
        bar = m("fPr", m("type", val="noBar")) if node.get("linethickness") == "0" else None
        yield m("f", bar, part("num", node[0]), part("den", node[1]))
    elif node.tag == "msqrt":
        yield m("rad", m("radPr", m("degHide", val=1)), m("deg"), part("e", *node))
    elif node.tag == "mroot":
        yield m("rad", part("deg", node[1]), part("e", node[0]))
    elif node.tag == "mtable" and len(node):
        yield table(node)
    elif node.tag == "menclose" and "box" in node.get("notation", ""):
        yield m("borderBox", part("e", *node))
    elif node.tag == "menclose" and "strike" in node.get("notation", ""):
        hidden = (m(f"hide{side}", val=1) for side in ("Top", "Bot", "Left", "Right"))
        yield m("borderBox", m("borderBoxPr", *hidden, m("strikeBLTR", val=1)), part("e", *node))
    elif node.tag == "mspace" and not node.get("width", "-").startswith("-"):
        yield literal("\u2009" if node.get("width", "").startswith("0") else "\u2003")
    elif node.tag != "mphantom":
        yield from row(list(node))


def is_fence(node: Element) -> bool:
    return node.tag == "mo" and node.text in FENCES and node.get("stretchy") != "false"


def is_large(node: Element) -> bool:
    return node.tag in SCRIPTS and node[0].text in LARGE_OPERATORS


def fenced(nodes: Sequence[Element]) -> Xml:
    is_closed = is_fence(nodes[-1])
    signs = m("begChr", val=nodes[0].text or ""), m("endChr", val=(is_closed and nodes[-1].text) or "")
    return m("d", m("dPr", *signs), m("e", *unfenced(nodes[1:-1] if is_closed else nodes[1:])))


def row(nodes: Sequence[Element]) -> Iterable[Xml]:
    is_fenced = len(nodes) > 1 and is_fence(nodes[0]) and not nodes[0].get("minsize")
    return [fenced(nodes)] if is_fenced else unfenced(nodes)


def unfenced(nodes: Sequence[Element]) -> Iterator[Xml]:
    at = 0
    while at < len(nodes):
        node, at = nodes[at], at + 1
        if is_large(node):
            # Word draws an empty box after a sum that has no operand inside it.
            operand = [each for each in nodes[at : at + 1] if each.tag != "mo" and not is_large(each)]
            at += len(operand)
            yield large_operator(node, operand or [Element("mtext")])
        elif node.get("minsize") and [each.tag for each in nodes[at : at + 2]] == ["mfrac", "mo"]:
            yield fenced(nodes[at - 1 : at + 2])  # This is a binomial coefficient.
            at += 2
        elif node.tag == "mo" and at in {1, len(nodes)}:
            yield literal(node.text or "")  # Otherwise LibreOffice marks its missing operand in red.
        else:
            yield from converted(node)


def equation(source: str) -> Xml | None:
    tree = tree_of(source)
    return None if tree is None else part("oMath", tree)
