"""Elements of a Word file. python-docx's own methods walk the whole document for each one that they add."""

from functools import partial
from typing import Any

from docx.oxml.ns import nsmap, qn
from docx.oxml.parser import oxml_parser

from conversations.writing.pieces import storable

Xml = Any
# Every element declares all three, so lxml merges a child's into its parent's. Otherwise they take quadratic time.
NAMESPACES = {prefix: nsmap[prefix] for prefix in "wmr"}


def element(prefix: str, tag: str, *children: Xml | None, **attributes: object) -> Xml:
    made = oxml_parser.makeelement(qn(f"{prefix}:{tag}"), nsmap=NAMESPACES)
    made.extend(child for child in children if child is not None)
    for name, value in attributes.items():
        made.set(qn(f"{prefix}:{name}"), storable(str(value)))
    return made


w = partial(element, "w")
m = partial(element, "m")


def with_text(made: Xml, text: str) -> Xml:
    made.text = storable(text)
    made.set(qn("xml:space"), "preserve")
    return made
