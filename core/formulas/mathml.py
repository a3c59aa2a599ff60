"""Converts LaTeX to MathML Core, the subset that all browsers draw. latex2mathml writes an older, larger MathML."""

import html
import re
import unicodedata
from contextlib import suppress
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

from django.utils.html import format_html
from django.utils.safestring import mark_safe

from core.formulas.delimiters import DISPLAYED, MAX_CHARS, latex_of, opener_of
from core.formulas.latex import BadLatex, preprocess

MAX_DEPTH = 60
TOKENS = {"mi", "mn", "mo", "mtext"}
ARITY = dict.fromkeys(["mfrac", "mroot", "msub", "msup", "munder", "mover"], 2) | {"msubsup": 3, "munderover": 3}
TAGS = {*TOKENS, *ARITY, "mrow", "msqrt", "mstyle", "mspace", "mpadded", "mphantom", "menclose", "mtable", "mtr", "mtd"}
LENGTH = r"[-+]?(?:\d?(?:\.\d+)?(?:em|ex|cm)|\d{1,2}(?:\.\d+)?(?:pt|px|mm)|0)"
# Only these attributes are kept, and only with values that match their pattern.
ATTRIBUTES = {
    **dict.fromkeys(["accent", "accentunder", "displaystyle", "largeop", "movablelimits", "stretchy"], "true|false"),
    **dict.fromkeys(["width", "lspace", "rspace", "minsize", "maxsize", "linethickness"], LENGTH),
    **dict.fromkeys(["form", "mathvariant", "columnalign", "notation"], "[a-z -]+"),
    "mathcolor": "[A-Za-z]+|#[0-9A-Fa-f]{3,6}",
    "scriptlevel": "[012]",
}
ORDINARY_SYMBOLS = set("∞∂∇∅∀∃′″‴⁗%#&@/.!°△∠⊤")
OPENING, CLOSING = "([{⟨⌊⌈", ")]}⟩⌋⌉"
TAKE_LIMITS = {"lim", "max", "min", "sup", "inf", "det", "gcd", "Pr", *"⋃⋂⋁⋀⨁⨂∐"}
BELOW_AND_ABOVE = {"msub": "munder", "msubsup": "munderover"}
THIN_SPACE = "0.167em"
NEGATION_SLASH = "\u29f8"  # latex2mathml writes this for \not. If a browser omits it, the formula says the opposite.


def styled(letter: str, variant: str) -> str:
    """Browsers ignore mathvariant. Unicode has each style as letters of their own."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    style = variant.upper().replace("BOLD-", "BOLD ").replace("-ITALIC", " ITALIC")
    # A few letters, such as ℝ, are older than Unicode's mathematical block and have other names.
    for candidate in (f"MATHEMATICAL {style} {name}", f"{style.replace('FRAKTUR', 'BLACK-LETTER')} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    return letter


def normalize_token(token: Element) -> None:
    text = token.text or ""
    if token.tag != "mtext" and re.search(r"\\[A-Za-z]|^&$", text):
        raise BadLatex  # The library leaves unknown commands in the text.
    text = re.sub(r"&#x[0-9A-Fa-f]{1,6};", lambda found: html.unescape(found[0]), text)
    if text == NEGATION_SLASH:
        raise BadLatex
    if token.tag != "mtext" and token.get("mathvariant", "normal") != "normal":
        variant = token.attrib.pop("mathvariant")
        text = "".join(styled(letter, variant) for letter in text)
    token.text = text
    if text in ORDINARY_SYMBOLS and "stretchy" not in token.attrib:
        token.tag = "mi"
        token.set("mathvariant", "normal")
    elif token.tag == "mi" and len(text) == 1 and unicodedata.category(text) in {"Sm", "Po", "Ps", "Pe"}:
        token.tag = "mo"
        token.set("stretchy", "false")
    if token.tag == "mo" and ((text in {"|", "‖"} and token.get("stretchy") == "false") or is_function(token)):
        token.attrib |= {"lspace": "0", "rspace": "0"}


def is_function(element: Element) -> bool:
    """Whether the element names a function, such as sin, or log with its base."""
    name = element[0] if element.tag in ARITY and element.tag != "mfrac" else element
    return name.tag in {"mi", "mo"} and bool(re.match("[A-Za-z]{2}", name.text or ""))


def space_functions(row: Element) -> None:
    spaced = list(row[:1])
    for left, right in pairwise(row):
        before_a_name = is_function(right) and (left.tag != "mo" or left.text in set(CLOSING))
        if before_a_name or (is_function(left) and right.tag != "mo"):
            spaced.append(Element("mspace", width=THIN_SPACE))
        spaced.append(right)
    row[:] = spaced


def normalize_scripts(element: Element) -> None:
    surplus = len(element) - ARITY[element.tag]
    if surplus < 0:
        raise BadLatex
    if surplus:
        # A base such as a binomial comes as several elements.
        base = Element("mrow")
        base.extend(element[: surplus + 1])
        element[: surplus + 1] = [base]
    if element[0].tag == "mo" and element[0].text in TAKE_LIMITS and element.tag in BELOW_AND_ABOVE:
        element.tag = BELOW_AND_ABOVE[element.tag]
        element[0].set("movablelimits", "true")
    if element.tag == "mover" and element[1].tag == "mo" and element[0].tag != "mo":
        element.attrib.setdefault("accent", "true")


def normalize_table(table: Element, given: dict[str, str]) -> None:
    """Turn the table's lines and alignment into classes for the style sheet."""
    above, beside = ["none", *given.get("rowlines", "").split()], given.get("columnlines", "").split()
    is_equations = given.get("displaystyle") == "true"
    if is_equations:
        table.set("class", "aligned" if any(len(row) > 1 for row in table) else "gathered")
    for number, row in enumerate(table):
        if number < len(above) and above[number] != "none":
            row.set("class", "ruled")
        for cell, line in zip(row[:-1], beside, strict=False):
            if line != "none":
                cell.set("class", "ruled")


def normalize(element: Element, depth: int = 0) -> None:
    if depth > MAX_DEPTH or element.tag not in TAGS:
        raise BadLatex
    given = element.attrib
    element.attrib = {
        name: value for name, value in given.items() if name in ATTRIBUTES and re.fullmatch(ATTRIBUTES[name], value)
    }
    if element.tag in TOKENS and len(element):
        element.tag = "mrow"
    for child in element:
        normalize(child, depth + 1)
    if element.tag in TOKENS:
        normalize_token(element)
    elif element.tag in ARITY:
        normalize_scripts(element)
    elif element.tag == "mtable":
        normalize_table(element, given)
    else:
        space_functions(element)


def tree_of(source: str) -> Element | None:
    """Return None for a formula that cannot be converted, and has to be shown as its source."""
    from latex2mathml.converter import convert_to_element  # Imported late, because it loads a large table.

    latex = latex_of(source)
    if not latex or len(latex) > MAX_CHARS:
        return None
    try:
        [row] = convert_to_element(preprocess(latex), display="block" if is_displayed(source) else "inline")
        normalize(row)
    except Exception:  # On bad input the library raises anything from StopIteration to RecursionError.
        return None
    return row


def is_displayed(source: str) -> bool:
    return opener_of(source) in DISPLAYED


def formula_html(source: str) -> str:
    row = tree_of(source)
    style, display = ("displayed", "block") if is_displayed(source) else ("in-line", "inline")
    if row is None:
        return format_html('<code class="latex {}">{}</code>', style, source)
    semantics = Element("semantics")
    semantics.append(row)
    SubElement(semantics, "annotation", encoding="application/x-tex").text = latex_of(source)
    inside = mark_safe(tostring(semantics, encoding="unicode", short_empty_elements=False))
    markup = '<span class="formula {}" data-source="{}"><math display="{}">{}</math></span>'
    return format_html(markup, style, source, display, inside)
