"""The words, fields, tabs and pictures in a paragraph of a header or footer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from documents.typesetting.pdf_look.drawings import Drawings
from documents.typesetting.pdf_look.formatting import Formatting, Node, Xml, children, first, found, is_on, name_of
from documents.typesetting.pdf_look.glyphs import printable

FIELDS = {
    "page": r"PAGE",
    "pages": r"NUMPAGES|SECTIONPAGES",
    "title": r'STYLEREF|FILENAME|(?:DOCPROPERTY\s+"?)?TITLE',
    "date": r"(?:CREATE|SAVE|PRINT)?DATE|TIME",
}
FIRST_TEXT_OF_A_TITLE = """
    ancestor::w:sdt[contains(w:sdtPr/w:dataBinding/@w:xpath, 'coreProperties')]
    [contains(w:sdtPr/w:dataBinding/@w:xpath, ':title')]/descendant::w:t[1]
    """


def field_for(instruction: str) -> str | None:
    """Name a field that is worked out anew for each report."""
    return next((kind for kind, names in FIELDS.items() if re.match(rf"\s*(?:{names})\b", instruction, re.I)), None)


@dataclass
class OpenField:
    instruction: str = ""
    has_result: bool = False


@dataclass
class Runs:
    formatting: Formatting
    drawings: Drawings
    open_fields: list[OpenField] = field(default_factory=list)

    @property
    def is_shown(self) -> bool:
        """A field within another's instruction is not printed."""
        return all(each.has_result and not field_for(each.instruction) for each in self.open_fields)

    def in_run(self, run: Xml) -> Iterator[Node]:
        for item in children(run):
            match name_of(item), first([item], "@w:fldCharType"):
                case "fldChar", "begin":
                    self.open_fields.append(OpenField())
                case "instrText", _ if self.open_fields:
                    self.open_fields[-1].instruction += item.text or ""
                case "fldChar", "separate" if self.open_fields:
                    self.open_fields[-1].has_result = True
                case "fldChar", "end" if self.open_fields:
                    if (kind := field_for(self.open_fields.pop().instruction)) and self.is_shown:
                        yield ["field", kind]
                case "t", _ if item in found(item, FIRST_TEXT_OF_A_TITLE):
                    yield ["field", "title"]
                case "t", _ if self.is_shown:
                    yield ["words", [printable(item.text or "")]]
                case "noBreakHyphen", _:
                    yield ["words", ["-"]]
                case "br" | "cr", _:
                    yield ["line_break", None]
                case "tab" | "ptab", _:
                    yield ["tab", first([item], "@w:alignment")]
                case "drawing", _:
                    for frame in found(item, "wp:inline | wp:anchor"):
                        yield from self.drawings.drawing(frame)
                case "pict" | "object", _:
                    yield from self.drawings.old_drawing(item)

    def of(self, parent: Xml, styles: list[Xml]) -> Iterator[Node]:
        for child in children(parent):
            run = first([child], "self::w:r | self::w:fldSimple/w:r")
            own = [] if run is None else [run, *self.formatting.ancestry(first([run], "w:rPr/w:rStyle/@w:val"))]
            if kind := field_for(first([child], "self::w:fldSimple/@w:instr") or ""):
                yield ["styled", self.formatting.type_of([*own, *styles]), ["field", kind]]
            elif name_of(child) == "fldSimple":
                yield from self.of(child, styles)
            elif own and not is_on([*own, *styles], "w:rPr/w:vanish"):
                style = self.formatting.type_of([*own, *styles])
                for node in self.in_run(run):
                    yield node if node[0] in {"tab", "line_break", "anchor"} else ["styled", style, node]
