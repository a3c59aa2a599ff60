"""Removes from a template's header or footer what belongs to the letter that it once was."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from docx.oxml.ns import qn

# Word stores these fields with what they last showed.
ABOUT_THE_FILE = re.compile(
    r'\s*(?:DOCPROPERTY\s+"?)?(?:TITLE|SUBJECT|AUTHOR|LASTSAVEDBY|KEYWORDS|COMMENTS|FILENAME|STYLEREF)\b', re.I
)
CONTROL_FOR_A_PROPERTY = "//w:sdt[contains(w:sdtPr/w:dataBinding/@w:xpath, 'coreProperties')]"
UNSEEN = """
    //w:del | //w:moveFrom | //w:tr[w:trPr/w:del]
    | //w:r[not(w:fldChar) and w:rPr/w:vanish[not(@w:val) or @w:val='1' or @w:val='true']]
    | //w:*[@w:author and not(self::w:ins or self::w:moveTo)] | //w:*[starts-with(local-name(), 'comment')]
    | //w:moveFromRangeEnd | //w:moveToRangeEnd
    """


@dataclass
class Field:
    instruction: str = ""
    results: list[Any] = field(default_factory=list)


def remove(element: Any) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def fields_in(part: Any) -> Iterator[Field]:
    for simple in part.iter(qn("w:fldSimple")):
        yield Field(simple.get(qn("w:instr"), ""), list(simple.iter(qn("w:t"))))
    begun: list[Field] = []
    for item in part.iter(qn("w:fldChar"), qn("w:instrText"), qn("w:t")):
        mark = item.get(qn("w:fldCharType"))
        if mark == "begin":
            begun.append(Field())
        elif begun and mark == "end":
            yield begun.pop()
        elif begun and item.tag == qn("w:instrText"):
            begun[-1].instruction += item.text or ""
        elif begun and item.tag == qn("w:t"):
            begun[-1].results.append(item)


def drop_old_text(part: Any) -> None:
    """Tracked changes are accepted, which also removes their authors' names."""
    for element in part.xpath(UNSEEN):
        remove(element)
    for change in part.xpath("//w:ins | //w:moveTo"):
        for child in list(change):
            change.addprevious(child)
        remove(change)
    stored = [text for each in fields_in(part) if ABOUT_THE_FILE.match(each.instruction) for text in each.results]
    for text in [*stored, *part.xpath(f"{CONTROL_FOR_A_PROPERTY}//w:t")]:
        text.text = ""
