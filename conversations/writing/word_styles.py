"""The empty Word file that a document starts from: its page, styles and kinds of list."""

import io
from copy import deepcopy
from typing import Any

import docx
from django.utils import timezone
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.parts.numbering import NumberingPart
from docx.shared import Pt, RGBColor, Twips

from conversations.writing.word_xml import w
from documents.typesetting.fonts import east_asian_language

# These are in twentieths of a point. The page is A4.
PAGE_WIDTH, PAGE_HEIGHT, MARGIN, INDENT = 11_906, 16_838, 1304, 425
LIST_LEVELS = 9
HEADING_POINTS = (20, 15, 13, 11, 11, 11)
SHADE, RULE = "F1F3F6", "C4CAD3"
BUILT_IN = {"Hyperlink", "footnote text", "footnote reference"}
USED_STYLES = [
    *("normal", "quote", "caption", "list paragraph", "table grid", "table text", "source code", "inline code"),
    *(f"heading {level}" for level in range(1, 7)),
    *sorted(map(str.lower, BUILT_IN)),
]


def set_size(style: Any, points: float) -> None:
    """Arabic and Hebrew have a size of their own."""
    style.font.size = Pt(points)
    for old in style.element.xpath("w:rPr/w:szCs"):
        old.getparent().remove(old)
    style.element.rPr.sz.addnext(w("szCs", val=round(2 * points)))


def set_text_styles(styles: Any) -> None:
    styles["Normal"].font.name = "Calibri"
    styles["Normal"].paragraph_format.space_after, styles["Normal"].paragraph_format.line_spacing = Pt(8), 1.1
    for level, points in enumerate(HEADING_POINTS, 1):
        heading = styles[f"Heading {level}"]
        set_size(heading, points)
        heading.font.bold, heading.font.cs_bold, heading.font.color.rgb = True, True, RGBColor(0x1F, 0x38, 0x64)
        heading.paragraph_format.space_before, heading.paragraph_format.space_after = Pt(14), Pt(5)
    caption = styles["Caption"]
    set_size(caption, 9.5)
    caption.font.bold, caption.font.cs_bold, caption.font.color.rgb = False, False, RGBColor(0x1F, 0x38, 0x64)

    def add(name: str, kind: WD_STYLE_TYPE = WD_STYLE_TYPE.PARAGRAPH) -> Any:
        style = styles.add_style(name, kind, builtin=name in BUILT_IN)
        style.base_style = styles["Normal"] if kind == WD_STYLE_TYPE.PARAGRAPH else None
        return style

    link, cell = add("Hyperlink", WD_STYLE_TYPE.CHARACTER), add("Table Text")
    link.font.underline, link.font.color.rgb = True, RGBColor(0x0B, 0x57, 0xD0)
    set_size(cell, 10)
    cell.paragraph_format.space_before = cell.paragraph_format.space_after = Pt(3)
    note = add("footnote text")
    set_size(note, 9)
    note.paragraph_format.space_after, note.paragraph_format.line_spacing = Pt(0), 1
    add("footnote reference", WD_STYLE_TYPE.CHARACTER).font.superscript = True
    block = add("Source Code")
    block.element.get_or_add_pPr().append(w("shd", val="clear", color="auto", fill=SHADE))
    block.paragraph_format.line_spacing = 1
    # A template's Normal may indent its first line, as is usual in Chinese.
    for unindented in (cell, note, block):
        unindented.element.get_or_add_pPr().get_or_add_ind().attrib.update(
            w("ind", firstLine=0, firstLineChars=0).attrib
        )
    for code in (block, add("Inline Code", WD_STYLE_TYPE.CHARACTER)):
        code.font.name, code.font.size, code.font.no_proof = "Consolas", Pt(9.5), True


def own_document(text: str) -> Any:
    file: Any = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = Twips(PAGE_WIDTH), Twips(PAGE_HEIGHT)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Twips(MARGIN)
    set_text_styles(file.styles)
    for language in [*file.styles.element.xpath("//w:lang"), *file.settings.element.xpath("w:themeFontLang")]:
        language.set(qn("w:eastAsia"), east_asian_language(text))

    # python-docx's file has a thumbnail, would open in Word's compatibility mode, and lacks a required attribute.
    links = file.part.package.rels
    for key in [key for key, link in links.items() if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del links[key]
    for mode in file.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    file.settings.element.find(qn("w:zoom")).attrib.clear()
    file.settings.element.find(qn("w:zoom")).set(qn("w:percent"), "100")
    return file


def ids_by_name(file: Any) -> dict[str, str]:
    """A style's name is the same in every language of Word, but its id is not."""
    return {style.name_val.lower(): style.styleId for style in file.styles.element.style_lst if style.name_val}


def add_missing_styles(file: Any, own: Any) -> None:
    """Word saves only the styles that a file uses. Those that are added take their font from the file's Normal."""
    ids, taken = ids_by_name(file), {style.styleId for style in file.styles.element.style_lst}
    for name in USED_STYLES:
        if name in ids:
            continue
        style = deepcopy(own.styles.element.get_by_id(ids_by_name(own)[name]))
        theme_fonts = [] if name in {"source code", "inline code"} else style.xpath("w:rPr/w:rFonts")
        for each in [*style.xpath("w:basedOn | w:next | w:link"), *theme_fonts]:
            each.getparent().remove(each)
        if style.type == WD_STYLE_TYPE.PARAGRAPH and name != "normal":
            style.basedOn_val = ids["normal"]
        while style.styleId in taken:
            style.styleId += "X"
        ids[name] = style.styleId
        file.styles.element.append(style)


def from_template(template: bytes, own: Any) -> Any:
    file: Any = docx.Document(io.BytesIO(template))
    add_missing_styles(file, own)
    if all(link.reltype != RELATIONSHIP_TYPE.NUMBERING for link in file.part.rels.values()):
        name = own.part.numbering_part.partname
        part = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, w("numbering"), file.part.package)
        file.part.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
    # This element has to stay last, and lists are appended.
    for each in file.part.numbering_part.element.xpath("w:numIdMacAtCleanup"):
        each.getparent().remove(each)
    if file.settings.element.find(qn("w:compat")) is None:
        after = ("m:mathPr", "w:themeFontLang", "w:clrSchemeMapping", "w:decimalSymbol", "w:listSeparator")
        file.settings.element.insert_element_before(own.settings.element.find(qn("w:compat")), *after)
    return file


def empty_document(text: str, title: str, template: bytes | None) -> Any:
    file = from_template(template, own_document(text)) if template else own_document(text)
    described = file.core_properties
    described.author = described.comments = described.last_modified_by = ""
    described.title = title
    described.created = described.modified = timezone.now()
    return file


def text_area(file: Any) -> tuple[int, int]:
    """Return the width and height of a column of text. A template may leave out any measure."""

    def measure(path: str, default: int) -> int:
        given = file.element.body.sectPr.xpath(path)
        return int(given[0]) if given and given[0].isdecimal() else default

    width = measure("w:pgSz/@w:w", PAGE_WIDTH) - measure("w:pgMar/@w:gutter", 0)
    width -= measure("w:pgMar/@w:left", MARGIN) + measure("w:pgMar/@w:right", MARGIN)
    height = measure("w:pgSz/@w:h", PAGE_HEIGHT)
    height -= measure("w:pgMar/@w:top", MARGIN) + measure("w:pgMar/@w:bottom", MARGIN)
    columns, gap = max(measure("w:cols/@w:num", 1), 1), measure("w:cols/@w:space", 720)
    return max((width + gap) // columns - gap, MARGIN), max(height, MARGIN)


def free_id(numbering: Any, path: str) -> int:
    return 1 + max((int(each) for each in numbering.xpath(path) if each.isdecimal()), default=0)


def add_kinds_of_list(numbering: Any) -> dict[str, int]:
    """Return the id of the kind for each of the tags ul and ol."""
    first = free_id(numbering, "w:abstractNum/@w:abstractNumId")
    kinds = {"ul": first, "ol": first + 1}
    for tag, kind in kinds.items():
        levels = (
            w(
                "lvl",
                w("start", val=1),
                w("numFmt", val="bullet" if tag == "ul" else "decimal"),
                w("lvlText", val="•–"[level % 2] if tag == "ul" else f"%{level + 1}."),
                w("pPr", w("ind", left=INDENT * (level + 1), hanging=INDENT)),
                ilvl=level,
            )
            for level in range(LIST_LEVELS)
        )
        numbering.insert_element_before(w("abstractNum", *levels, abstractNumId=kind), "w:num")
    return kinds
