"""Markdown rules for notations that models write, and that CommonMark does not know or would misread."""

import re

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline

from core.east_asian import EAST_ASIAN
from core.file_links import path_of

# These map each plain character to its raised or lowered form in Unicode.
SUPERSCRIPTS = dict(
    zip("0123456789+-−–=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True)
)
SUBSCRIPTS = dict(zip("0123456789+-−–=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
# CommonMark would read 10*20*30 as 102030, with the 20 in italics, and __init__ as init in bold.
NOT_EMPHASIS = re.compile(r"(?<=[A-Za-z0-9)])(?:\*(?=[A-Za-z0-9($])|\*\*(?=[0-9]))|__[a-z]{1,40}__")
DEFINITION = re.compile(r"\[(?!\^)(?P<label>[^][]{1,999})\]:\s*<?(?P<address>[^>]+)")
USE_OF_A_LABEL = re.compile(r"\[([^][]{1,999})\](?!:)")
FOOTNOTE = re.compile(r"\[\^([\w-]{1,40})\]")
LINE_BREAK = re.compile("<br ?/?>")
RAISED_OR_LOWERED = re.compile(r"<(su[pb])>([^<]{1,20})</\1>")
# <sup> and <sub> become Unicode characters. A workbook's cell would lose a style, and store 10³ as 103.
SMALL_CHARACTERS = {
    "sup": {plain: SUPERSCRIPTS.get(plain, plain) for plain in "0123456789+-−=()[],ndhrst®™"},
    "sub": {plain: SUBSCRIPTS.get(plain, plain) for plain in "0123456789+-−=().aeijmnotx"},
}
CHECKBOXES = {"[ ] ": "☐ ", "[x] ": "☑ ", "[X] ": "☑ "}


def definition_of_a_link(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """CommonMark hides every line like "[1]: lease.pdf". Keep it as text, unless a working link uses its label."""
    found = DEFINITION.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if not found:
        return False
    if "labels_used" not in state.env:
        state.env["labels_used"] = set(map(normalizeReference, USE_OF_A_LABEL.findall(state.src)))
    label, address = normalizeReference(found["label"]), found["address"]
    is_wanted = label in state.env["labels_used"] and label not in state.env.get("references", {})
    leads_somewhere = re.match("https?://|mailto:", address) or path_of(address, state.env.get("file_urls", {}))
    return bool(is_wanted and leads_somewhere) and reference(state, line, end, silent)


def consume_as(text: str, found: re.Match[str], state: StateInline, silent: bool) -> bool:
    state.pending += "" if silent else text
    state.pos = found.end()
    return True


def keep_operator(state: StateInline, silent: bool) -> bool:
    found = NOT_EMPHASIS.match(state.src, state.pos, state.posMax)
    # Each asterisk is a delimiter, so two that are left over have opened bold text, as in **方案A**3年.
    if not found or (found[0] == "**" and len(state.delimiters) % 4 == 2 and EAST_ASIAN.search(state.pending)):
        return False
    return consume_as(found[0], found, state, silent)


def footnote(state: StateInline, silent: bool) -> bool:
    """The mark is a token of its own, so that a report can make a real footnote of it."""
    found = FOOTNOTE.match(state.src, state.pos, state.posMax)
    if not found or found[1] not in state.env["footnotes"]:
        return False
    if not silent:
        mark = state.push("note_mark", "", 0)
        mark.content, mark.meta = f"[{found[1]}]" if found[1].isdecimal() else found[0], {"label": found[1]}
    state.pos = found.end()
    return True


def line_break(state: StateInline, silent: bool) -> bool:
    """Models put <br> into table cells, which can hold no other break."""
    if not (found := LINE_BREAK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("line_break", "br", 0)
    state.pos = found.end()
    return True


def small_characters(state: StateInline, silent: bool) -> bool:
    found = RAISED_OR_LOWERED.match(state.src, state.pos, state.posMax)
    if not found or not set(found[2]) <= SMALL_CHARACTERS[found[1]].keys():
        return False
    return consume_as(found[2].translate(str.maketrans(SMALL_CHARACTERS[found[1]])), found, state, silent)


def note_footnotes(state: StateCore) -> None:
    """Without its note, [^0] is more likely a regular expression."""
    state.env["footnotes"] = set(re.findall(rf"^{FOOTNOTE.pattern}:", state.src, re.M))


def render_checkboxes(state: StateCore) -> None:
    for item, block in zip(state.tokens, state.tokens[2:], strict=False):
        if item.type == "list_item_open" and block.type == "inline" and (box := CHECKBOXES.get(block.content[:4])):
            block.content = box + block.content[4:]


def read_notations(parser: MarkdownIt) -> None:
    parser.block.ruler.at("reference", definition_of_a_link)
    for before_inline in (note_footnotes, render_checkboxes):
        parser.core.ruler.before("inline", before_inline.__name__, before_inline)
    for inline in (keep_operator, footnote, line_break, small_characters):
        parser.inline.ruler.before("emphasis", inline.__name__, inline)
