"""Computes the result of fields that store none, though the page shows one."""

import re

from ... import marks
from ...symbols import as_drawn
from ..package import Element, attribute, is_on, number, value

UNANSWERED = 25  # In doc and rtf, this means that a box or a list still has its default.
SYMBOL = re.compile(r'\s*SYMBOL\s+(?P<code>0x[0-9a-f]{1,4}|\d{1,5})\b(?:.*\\f\s*"(?P<font>[^"]*)")?', re.I)
BUTTON = re.compile(r"\s*(?:MACRO|GOTO)BUTTON\s+\S+\s+(?P<text>.*)", re.I)
# Asian text uses this field for ruby above a word, and for a character inside a shape.
ANNOTATED = re.compile(r"\s*EQ\b.*\\o\s*(?:\\a[a-z]\s*)?\(.*[,;](?P<text>[^(),;]*)\)\s*$", re.I)


def result_of(instruction: str) -> str:
    if symbol := SYMBOL.match(instruction):
        code = int(symbol["code"], 16 if "x" in symbol["code"].lower() else 10)
        return as_drawn(chr(code), symbol["font"] or "")
    if shown := BUTTON.match(instruction) or ANNOTATED.match(instruction):
        return shown["text"].strip()
    return instruction.strip()[2:].strip() if instruction.lstrip().upper().startswith("EQ ") else ""


def form_answer(form: Element | None) -> str:
    if form is None:
        return ""
    if (box := form.find("{*}checkBox")) is not None:
        ticked = box.find("{*}checked")
        return marks.box(is_on(box.find("{*}default") if ticked is None else ticked))
    choices = [attribute(entry, "val") for entry in form.iterfind("{*}ddList/{*}listEntry")]
    chosen = number(value(form, "{*}ddList/{*}result") or value(form, "{*}ddList/{*}default"))
    return choices[chosen] if 0 <= chosen < len(choices) else value(form, "{*}textInput/{*}default")
