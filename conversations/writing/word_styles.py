"""The empty Word file that a document starts from: its page, styles and kinds of list."""

import re
from typing import Any

import docx
from django.utils import timezone
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor, Twips

from conversations.writing.word_xml import w

# These are in twentieths of a point. The page is A4.
PAGE_WIDTH, PAGE_HEIGHT, MARGIN, INDENT = 11_906, 16_838, 1304, 425
TEXT_WIDTH = PAGE_WIDTH - 2 * MARGIN
LIST_LEVELS = 9
# These ids lie above those that python-docx's template uses.
BULLETED, NUMBERED = 100, 101
HEADING_POINTS = (20, 15, 13, 11, 11, 11)
SHADE, RULE = "F1F3F6", "C4CAD3"


def set_text_styles(styles: Any) -> None:
    styles["Normal"].font.name = "Calibri"
    styles["Normal"].paragraph_format.space_after, styles["Normal"].paragraph_format.line_spacing = Pt(8), 1.1
    for level, points in enumerate(HEADING_POINTS, 1):
        heading = styles[f"Heading {level}"]
        heading.font.size, heading.font.bold, heading.font.color.rgb = Pt(points), True, RGBColor(0x1F, 0x38, 0x64)
        heading.paragraph_format.space_before, heading.paragraph_format.space_after = Pt(14), Pt(5)

    def add(name: str, kind: WD_STYLE_TYPE = WD_STYLE_TYPE.PARAGRAPH) -> Any:
        style = styles.add_style(name, kind, builtin=name == "Hyperlink")
        style.base_style = styles["Normal"] if kind == WD_STYLE_TYPE.PARAGRAPH else None
        return style

    link, cell = add("Hyperlink", WD_STYLE_TYPE.CHARACTER), add("Table Text")
    link.font.underline, link.font.color.rgb = True, RGBColor(0x0B, 0x57, 0xD0)
    cell.font.size = Pt(10)
    cell.paragraph_format.space_before = cell.paragraph_format.space_after = Pt(3)
    block = add("Source Code")
    block.element.get_or_add_pPr().append(w("shd", val="clear", color="auto", fill=SHADE))
    block.paragraph_format.line_spacing = 1
    for code in (block, add("Inline Code", WD_STYLE_TYPE.CHARACTER)):
        code.font.name, code.font.size, code.font.no_proof = "Consolas", Pt(9.5), True


def add_kinds_of_list(numbering: Any) -> None:
    for kind in (BULLETED, NUMBERED):
        levels = (
            w(
                "lvl",
                w("start", val=1),
                w("numFmt", val="bullet" if kind == BULLETED else "decimal"),
                w("lvlText", val="•–"[level % 2] if kind == BULLETED else f"%{level + 1}."),
                w("pPr", w("ind", left=INDENT * (level + 1), hanging=INDENT)),
                ilvl=level,
            )
            for level in range(LIST_LEVELS)
        )
        numbering.find(qn("w:num")).addprevious(w("abstractNum", *levels, abstractNumId=kind))


def east_asian_language(text: str) -> str:
    """Word picks the font for Chinese characters by this language."""
    return "ja-JP" if re.search("[ぁ-ヺ]", text) else "ko-KR" if re.search("[가-힣]", text) else "zh-CN"


def empty_document(text: str) -> Any:
    file: Any = docx.Document()
    page = file.sections[0]
    page.page_width, page.page_height = Twips(PAGE_WIDTH), Twips(PAGE_HEIGHT)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Twips(MARGIN)
    set_text_styles(file.styles)
    add_kinds_of_list(file.part.numbering_part.element)
    for language in [*file.styles.element.xpath("//w:lang"), *file.settings.element.xpath("w:themeFontLang")]:
        language.set(qn("w:eastAsia"), east_asian_language(text))

    # The template has its own author, date and thumbnail, and would open in Word's compatibility mode.
    described = file.core_properties
    described.author = described.comments = ""
    described.created = described.modified = timezone.now()
    links = file.part.package.rels
    for key in [key for key, link in links.items() if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del links[key]
    for mode in file.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    return file
