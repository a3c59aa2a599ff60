"""Reduces a user's Word file to its styles, page, headers and footers, in the converter's process.

The file may be last year's letter to another client, so only the parts that are named here are kept.
"""

import io
import re
import zipfile
from base64 import b64encode
from pathlib import Path
from typing import Any

import docx
from docx.opc.constants import CONTENT_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE as LINK
from docx.opc.part import XmlPart
from docx.oxml.ns import nsmap, qn
from lxml import etree

from documents.readers.base import check_size, parsing
from documents.typesetting.old_text import drop_old_text, remove

MAX_UNPACKED_BYTES = 100 * 2**20
MAX_KEPT_BYTES = 20 * 2**20
TEMPLATE_TYPE = CONTENT_TYPE.WML_DOCUMENT_MAIN.replace("document.main", "template.main")
KEPT_PARTS = {LINK.STYLES, LINK.NUMBERING, LINK.SETTINGS, LINK.THEME, LINK.FONT_TABLE}
KEPT_SETTINGS = """
    embedTrueTypeFonts mirrorMargins bordersDoNotSurroundHeader bordersDoNotSurroundFooter gutterAtTop defaultTabStop
    autoHyphenation hyphenationZone evenAndOddHeaders characterSpacingControl compat mathPr themeFontLang
    clrSchemeMapping decimalSymbol listSeparator
    """.split()  # noqa: SIM905
# Word would open a file or a web address, or start a program, to fill these fields.
FETCHING_FIELD = re.compile(r"\b(?:INCLUDE(?:TEXT|PICTURE)?|IMPORT|LINK|DDE(?:AUTO)?|DATABASE|RD)\b", re.I)


def opened(source: Path) -> Any:
    """python-docx refuses a .dotx, which differs from a .docx only in its declared type."""
    copy = io.BytesIO()
    with zipfile.ZipFile(source) as original, zipfile.ZipFile(copy, "w") as amended:
        check_size(sum(entry.file_size for entry in original.infolist()), MAX_UNPACKED_BYTES)
        for entry in original.infolist():
            with original.open(entry) as part:
                data = part.read(entry.file_size)
            if entry.filename == "[Content_Types].xml":
                data = data.replace(TEMPLATE_TYPE.encode(), CONTENT_TYPE.WML_DOCUMENT_MAIN.encode())
            amended.writestr(entry.filename, data)
    return docx.Document(copy)


def empty_the_body(file: Any) -> set[str]:
    """Keep the last section, since earlier ones are covers and contents. Return its headers' and footers' link ids."""
    page = file.element.body.get_or_add_sectPr()
    # A section without a header of its own has that of the section before it.
    found = file.element.xpath("//w:sectPr/w:headerReference | //w:sectPr/w:footerReference")
    # A header that is switched off is never seen, and may be the cover of another client's report.
    is_shown = {
        "first": file.sections[-1].different_first_page_header_footer,
        "even": file.settings.odd_and_even_pages_header_footer,
    }
    references = {
        (each.tag, each.get(qn("w:type"))): each for each in found if is_shown.get(each.get(qn("w:type")), True)
    }
    for each in [*found, *page.xpath("w:sectPrChange | w:printerSettings | w:pgNumType/self::*[@w:start]")]:
        remove(each)
    page[:0] = references.values()
    file.element.body[:] = [page]
    file.element[:] = [file.element.body]
    return {each.get(qn("r:id")) for each in references.values()}


def is_harmless(link: Any) -> bool:
    if link.is_external:
        return link.reltype == LINK.HYPERLINK and bool(re.match("https?://|mailto:", link.target_ref))
    return link.reltype in {LINK.IMAGE, LINK.FONT}


def drop_what_would_load(part: Any) -> None:
    dropped = {key for key, link in part.rels.items() if not is_harmless(link)}
    for key in dropped:
        del part.rels[key]
    if not isinstance(part, XmlPart):
        return
    for element in list(part.element.iter(etree.Element)):
        for name, value in element.items():
            if value in dropped and etree.QName(name).namespace == nsmap["r"]:
                if name == qn("r:link") or element.tag == qn("w:hyperlink"):
                    del element.attrib[name]
                else:
                    remove(element)
    for paragraph in part.element.iter(qn("w:p")):
        # Word splits an instruction over any number of runs.
        pieces = list(paragraph.iter(qn("w:instrText")))
        texts = [piece.text or "" for piece in pieces]
        if FETCHING_FIELD.search("".join(texts)) or FETCHING_FIELD.search(" ".join(texts)):
            for piece in pieces:
                piece.text = ""
    for field in part.element.iter(qn("w:fldSimple")):
        if FETCHING_FIELD.search(field.get(qn("w:instr"), "")):
            field.set(qn("w:instr"), "")


def drop_unused_links(part: Any) -> None:
    for key in set(part.rels) - set(part.element.xpath("//@*")):
        del part.rels[key]


def blank_document(source: Path) -> Any:
    file = opened(source)
    headers_and_footers = empty_the_body(file)
    for key, link in list(file.part.package.rels.items()):
        if link.reltype != LINK.OFFICE_DOCUMENT:
            del file.part.package.rels[key]
    settings = file.settings.element
    settings[:] = [each for each in settings.iterchildren("{*}*") if etree.QName(each).localname in KEPT_SETTINGS]
    for key, link in list(file.part.rels.items()):
        if not link.is_external and (link.reltype in KEPT_PARTS or key in headers_and_footers):
            drop_what_would_load(link.target_part)
            if key in headers_and_footers:
                drop_old_text(link.target_part.element)
                drop_unused_links(link.target_part)
        else:
            del file.part.rels[key]
    check_size(sum(len(part.blob) for part in file.part.package.iter_parts()), MAX_KEPT_BYTES)
    return file


def emptied(source: Path) -> str:
    """Return the file in Base64."""
    written = io.BytesIO()
    with parsing():
        blank_document(source).save(written)
    return b64encode(written.getvalue()).decode()
