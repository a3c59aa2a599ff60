"""The text of an xlsx's cells, with the marks that its fonts make."""

import re
from xml.sax.saxutils import escape

from lxml import etree

from ...symbols import is_symbol_font
from ..package import PARSER, Element, is_on, number, tag, value
from ..text_style import TextStyle, joined

HEIGHTS = {"superscript": 1, "subscript": -1}
LINE_BREAK = re.compile(rb"\r?\n|&#10;")
LINES = re.compile(rb"(<(?:\w+:)?t(?: [^<>]*)?(?<!/)>)((?=[^<]*?(?:\n|&#10;))[^<]*)")
RUNS = re.compile(rb"(?:<(?P<ns>(?:\w+:)?)r>.*?</(?P=ns)r>\s*)+", re.DOTALL)
PREFIX = re.compile(rb"(</?)\w+:")
# These enclose text that has its own font, which overrides the cell's.
OWN_START, OWN_END = "\ufde2", "\ufde3"
OWN_OR_LINE_BREAK = re.compile(f"({OWN_START}.*?{OWN_END}|<br>)")
CODED_CHARACTER = re.compile(r"(?:_x000D_)+(?:<br>|_x000A_|\n)?|_x([0-9A-Fa-f]{4})_")


def text_style_of(font: Element | None) -> TextStyle:
    if font is None:
        return TextStyle()
    height = HEIGHTS.get(value(font, "{*}vertAlign"), 0)
    return TextStyle(value(font, "{*}name") or value(font, "{*}rFont"), height, is_on(font.find("{*}strike")))


def cell_text_styles(styles: Element) -> list[TextStyle]:
    fonts = dict(enumerate(styles.iterfind("{*}fonts//{*}font")))
    return [text_style_of(fonts.get(number(style.get("fontId", "")))) for style in styles.iterfind("{*}cellXfs/{*}xf")]


def changes_text(text_style: TextStyle) -> bool:
    return bool(text_style.height or text_style.struck or is_symbol_font(text_style.font))


def rich_text(runs: Element | None) -> str:
    if runs is None:
        return ""
    return joined(
        (run.text or "", TextStyle())
        if tag(run) == "t"
        else (run.findtext("{*}t", ""), text_style_of(run.find("{*}rPr")))
        for run in runs.iterchildren("{*}t", "{*}r")
    )


def spelt_out(xml: bytes) -> bytes:
    """Write fonts and line breaks as text, in a sheet or in the shared strings."""
    if b"rPr" in xml:
        xml = RUNS.sub(one_run, xml)
    return LINES.sub(lambda text: text[1] + LINE_BREAK.sub(b"&lt;br&gt;", text[2]), xml)


def one_run(match: re.Match[bytes]) -> bytes:
    runs = etree.fromstring(b"<runs>%s</runs>" % PREFIX.sub(rb"\1", match[0]), PARSER)
    inherited = ""
    while len(runs) and runs[0].find("{*}rPr") is None:
        inherited += runs[0].findtext("{*}t", "")
        runs.remove(runs[0])
    text = escape(inherited + OWN_START + rich_text(runs) + OWN_END).encode()
    return b"<%sr><%st>%s</%st></%sr>" % (match["ns"], match["ns"], text, match["ns"], match["ns"])


def in_text_style(cell: str, text_style: TextStyle) -> str:
    pieces = OWN_OR_LINE_BREAK.split(cell)
    pieces[::2] = map(text_style.shown, pieces[::2])
    return "".join(pieces).replace(f"~~{OWN_START}~~", OWN_START)


def finished(text: str) -> str:
    """Excel stores a character that XML cannot hold as its code, such as _x000D_."""

    def decoded(match: re.Match[str]) -> str:
        code = int(match[1] or "0A", 16)
        if code == 0x0A:
            return "<br>" if text.startswith("|") else "\n"
        return " " if code < 0x20 else chr(code).replace("|", "\\|")

    return CODED_CHARACTER.sub(decoded, text.replace(OWN_START, "").replace(OWN_END, ""))
