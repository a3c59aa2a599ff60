"""Puts into the text of a docx what Word shows by other means, and anydoc would drop."""

import re
from dataclasses import dataclass
from itertools import groupby

from lxml import etree

from ...symbols import as_drawn, is_symbol_font
from ..package import Element, add, attribute, number, sibling_tag, tag, value, xml_text
from ..placeholders import Span
from . import fields
from .styles import Settings, Styles, font, is_set

HEIGHTS = {"superscript": Span.RAISED, "subscript": Span.LOWERED}
LEAST_SHIFT = 4  # in half points; a smaller shift only aligns text with its neighbours
SHIFTED_BY_HAND = re.compile(r"\s*\S{1,4}\s*")


@dataclass
class Field:
    form: Element | None
    instruction: str = ""
    is_in_result: bool = False
    has_result: bool = False


def make_text(element: Element, text: str) -> None:
    element.clear()
    element.tag, element.text = sibling_tag(element, "t"), xml_text(text)


def new_run(near: Element, text: str) -> Element:
    run = etree.Element(sibling_tag(near, "r"))
    add(run, "t", text)
    return run


def spell_out(tree: Element, styles: Styles) -> None:
    for ruby in tree.findall(".//{*}ruby"):  # a word with its pronunciation above it
        make_text(ruby, "".join(text.text or "" for text in ruby.iterfind("{*}rubyBase//{*}t")))
    for hyphen in tree.findall(".//{*}noBreakHyphen"):
        make_text(hyphen, "-")
    for paragraph, runs in groupby(list(tree.iter(sibling_tag(tree, "r"))), paragraph_of):
        paragraph_style = value(paragraph, "{*}pPr/{*}pStyle")
        for run in runs:
            if (settings := styles.of_run(run, paragraph_style)) or run.find("{*}sym") is not None:
                spell_out_run(run, settings)
    fill_fields(tree)


def paragraph_of(run: Element) -> Element | None:
    return next(run.iterancestors("{*}p"), None)


def spell_out_run(run: Element, settings: Settings) -> None:
    if is_symbol_font(font(settings)):
        for text in run.iterchildren("{*}t"):
            text.text = as_drawn(text.text or "", font(settings))
    for symbol in run.findall("{*}sym"):
        make_text(symbol, as_drawn(chr(int(attribute(symbol, "char") or "20", 16)), attribute(symbol, "font")))
    for text in run.iterchildren("{*}t"):
        if span := height(settings, text.text or ""):
            text.text = span.around(text.text or "")
        if is_set(settings, "vanish"):
            text.text = Span.HIDDEN.around(text.text or "")


def height(settings: Settings, text: str) -> Span | None:
    if "vertAlign" in settings and (span := HEIGHTS.get(attribute(settings["vertAlign"], "val"))):
        return span
    shift = number(attribute(settings["position"], "val")) if "position" in settings else 0
    # Whole lines are shifted too, to sit beside a picture. An exponent is short, and is given a size of its own.
    if abs(shift) >= LEAST_SHIFT and "sz" in settings and SHIFTED_BY_HAND.fullmatch(text):
        return Span.RAISED if shift > 0 else Span.LOWERED
    return None


def fill_fields(tree: Element) -> None:
    for simple in tree.iter("{*}fldSimple"):
        if simple.find(".//{*}t") is None:
            simple.append(new_run(simple, fields.result_of(attribute(simple, "instr"))))
    opened: list[Field] = []
    for element in list(tree.iter("{*}fldChar", "{*}instrText", "{*}t")):
        step = attribute(element, "fldCharType") if tag(element) == "fldChar" else tag(element)
        if step == "begin":
            opened.append(Field(element.find("{*}ffData")))
        elif opened:
            follow_field(opened, step, element)


def follow_field(opened: list[Field], step: str, element: Element) -> None:
    field = opened[-1]
    if step == "instrText":
        field.instruction += element.text or ""
    elif step == "separate":
        field.is_in_result = True
    elif step == "t":
        field.has_result |= field.is_in_result and bool((element.text or "").strip())
    elif not opened.pop().has_result:
        answer = fields.form_answer(field.form) or fields.result_of(field.instruction)
        element.addnext(add(element.getparent(), "t", answer))
