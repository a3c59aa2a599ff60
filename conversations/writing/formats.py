"""Generates the bytes of a file that the agent writes, in the format that its extension names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from markdown_it.token import Token

from conversations.citations import refs_in
from conversations.writing import pieces, source_columns
from conversations.writing.materials import PROSE, Materials
from core import markdown
from core.errors import BadInput
from documents.filetypes import DELIMITED, TYPES, Kind, extension
from documents.tables.engine import formulas

REPORTS = {"docx", "pdf"}
FROM_MARKDOWN = {*REPORTS, "xlsx"}
MAX_MARKDOWN_CHARS = 500_000
MAX_CELLS = 50_000
# Every other extension is written as text, because there are too many text formats to list.
NOT_TEXT = {
    *" ".join(listed for kind in (Kind.PDF, Kind.OFFICE, Kind.IMAGE) for listed in TYPES[kind].values()).split(),
    *"""
    dotm xlt xltm pot ppsm odg ott ots otp pages numbers wps et dps ofd xps vsd vsdx one pub mobi azw3 djvu xmind
    ico psd ai dwg mp3 wav m4a aac ogg opus flac midi mid mp4 mov avi mkv webm wmv ttf otf woff woff2
    zip 7z rar tar gz tgz bz2 xz zst jar whl exe dll msi apk dmg iso sqlite sqlite3 db mdb accdb parquet pkl npy
    """.split(),  # noqa: SIM905
} - FROM_MARKDOWN
# These are text, but a spreadsheet opens them and runs their formulas, which no apostrophe turns off.
SPREADSHEET_SOURCES = {"slk", "sylk", "dif", "prn", "fods", "iqy", "dqy", "xlm", "xlw"}
EXCEL_XML = "urn:schemas-microsoft-com:office:spreadsheet"
CAN_BE_MADE = "You can make .pdf, .docx and .xlsx from Markdown, and text files such as .md, .txt, .csv, .html or .svg."
ONLY_TABLES = "A workbook holds only the tables. The text outside them was left out."
NO_FORMULAS = "Cells that start like a formula got an apostrophe, and are text. Write computed values instead."
UNKNOWN_REFS = "No tool gave these refs, so they stand in the file as typed: {}. Revise them if they are citations."
MAX_REFS_NAMED = 10
NO_PICTURES = "A picture cannot be put into this file. Only its description is there. Tell the user."


@dataclass(frozen=True)
class GeneratedFile:
    data: bytes
    warnings: Sequence[str] = ()


def parsed(text: str, paths: Mapping[str, object] | None = None) -> list[Token]:
    """A link or an image that leads to one of `paths` gets that path in its token's `meta`."""
    if len(text) <= MAX_MARKDOWN_CHARS:
        tokens = markdown.parser.parse(text, {"file_urls": paths or {}})
        if sum(token.type == "td_open" for token in tokens) <= MAX_CELLS:
            return tokens
    message = _("A Word, PDF or Excel file can be made from %(chars)s characters and %(cells)s table cells at most.")
    raise BadInput(message % {"chars": f"{MAX_MARKDOWN_CHARS:,}", "cells": f"{MAX_CELLS:,}"})


def report(kind: str, tokens: list[Token], materials: Materials) -> GeneratedFile:
    """The writers are imported late, so that a server that writes no such file never loads their libraries."""
    materials.add_to(tokens)
    if kind == "pdf":
        from conversations.writing import pdf

        data = pdf.document(tokens, materials.pdf_look())
    else:
        from conversations.writing import word

        data = word.document(tokens, materials.word_template())
    return GeneratedFile(data, materials.warnings)


def excel_file(tokens: list[Token], materials: Materials) -> GeneratedFile:
    from conversations.writing.workbook import has_more_than_tables, workbook

    data, warnings = workbook(tokens, materials.given)
    return GeneratedFile(data, [ONLY_TABLES, *warnings] if has_more_than_tables(tokens) else warnings)


def delimited_file(content: str) -> GeneratedFile:
    try:
        text = formulas.file_as_text(content)
    except ValueError as error:
        raise BadInput(str(error)) from None
    # Without a byte order mark, Excel reads the file in its own country's encoding.
    data = text.removeprefix("\ufeff").encode("utf-8" if text.isascii() else "utf-8-sig")
    return GeneratedFile(data, [NO_FORMULAS] if text.count("'") > content.count("'") else [])


def can_be_made(kind: str, content: str) -> bool:
    if kind == "rtf":
        return content.startswith(r"{\rtf")
    return kind not in NOT_TEXT | SPREADSHEET_SOURCES and not (kind == "xml" and EXCEL_XML in content)


def make(name: str, content: str, materials: Materials | None = None) -> GeneratedFile:
    kind = extension(f"_{name}")  # The prefix makes a bare ".csv" count as CSV, as it does on Windows.
    if not can_be_made(kind, content):
        raise BadInput(f"A .{kind} file cannot be made here. {CAN_BE_MADE} Tell the user if you use another type.")
    materials = materials or Materials()
    made = generate(kind, content, materials)
    unknown = [ref for ref in dict.fromkeys(refs_in(content)) if ref not in materials.given]
    if unknown and kind in {*FROM_MARKDOWN, *PROSE, *DELIMITED}:
        return GeneratedFile(made.data, [*made.warnings, UNKNOWN_REFS.format(", ".join(unknown[:MAX_REFS_NAMED]))])
    return made


def generate(kind: str, content: str, materials: Materials) -> GeneratedFile:
    if kind in DELIMITED:
        return delimited_file(source_columns.in_delimited(content, kind, materials.given))
    if kind not in FROM_MARKDOWN:
        return GeneratedFile(content.encode())
    tokens = parsed(content, materials.files if kind in REPORTS else None)
    pieces.check_no_cell_is_lost(content, tokens)
    if kind in REPORTS:
        return report(kind, tokens, materials)
    generated = excel_file(tokens, materials)
    has_pictures = any(child.type == "image" for token in tokens for child in token.children or ())
    return GeneratedFile(generated.data, [*generated.warnings, NO_PICTURES]) if has_pictures else generated
