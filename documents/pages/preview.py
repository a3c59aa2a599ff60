"""Previews any stored file: a PDF or an image as it is or by page, and every file as the text that the agent gets."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from core.errors import ContentMissing, NoText
from core.pages import is_fragment, stay, user_of, valid
from documents.filetypes import ReadAs, extension
from documents.models import Document, SourceKind, StoredFile, TextSource, TextStatus
from documents.pages import page_picture, snippets, written_sheets
from documents.pages.forms import PreviewQuery, ReadAsForm
from documents.pages.grid import download_response, grid_of
from documents.readers.results import Cause
from documents.search.collection import Files
from documents.storage.storing import check_content
from documents.tables import kinds
from documents.text import choices, formatted, quotes, reading, rereading
from documents.text.causes import cause_in_words

# These are shown with <img>, in which an SVG can run no script and load nothing.
IMAGES = {"png", "jpg", "jpeg", "gif", "webp", "bmp", "avif", "svg"}
CHARS_BEFORE_A_PASSAGE = 1000


def cut_at_keys(passage: str, offset: int, keys: Sequence[range]) -> list[snippets.Piece]:
    edges = {edge - offset for key in keys for edge in (key.start, key.stop) if 0 < edge - offset < len(passage)}
    spans = pairwise(sorted({0, *edges, len(passage)}))
    return [(passage[start:stop], any(offset + start in key for key in keys)) for start, stop in spans]


def text_window(file: StoredFile, query: Mapping[str, Any], *, as_markdown: bool) -> dict[str, Any]:
    page, offset, length, quote, is_gone = query["page"], query["offset"], query["length"] or 0, query["quote"], False
    if quote and offset is not None:
        found = quotes.find_again(file, quote, offset=offset, length=length, page=page)
        offset, length, is_gone = (found.start, len(found), False) if found else (None, 0, True)
    if offset is None:
        offset = file.text_pages[min(page, len(file.text_pages)) - 1] if page and file.text_pages else 0
    start = max(offset - CHARS_BEFORE_A_PASSAGE, 0) if length else offset
    limit = reading.MAX_LIMIT + offset - start
    read = formatted.page_from(file, start) if as_markdown else reading.slice_of(file, offset=start, limit=limit)
    text, start = read["content"], read["offset"]
    begin = offset - start
    return {
        "read": read,
        "passage_is_gone": is_gone,
        "before": text[:begin],
        "passage": text[begin : begin + length],
        "passage_pieces": cut_at_keys(text[begin : begin + length], offset, query["key"]),
        "after": text[begin + length :],
        "earlier": max(start - reading.MAX_LIMIT, 0) if start else None,
        "end": start + len(text),
    }


def sheets_window(file: StoredFile, query: Mapping[str, Any]) -> dict[str, Any]:
    window = text_window(file, query, as_markdown=True)
    header = formatted.opening_of_block_at(file, window["read"]["offset"])
    return window | {"sheets": written_sheets.blocks_in(header + window["read"]["content"])}


def from_text_in_trash(file: StoredFile, read: Callable[[StoredFile], dict[str, Any]]) -> dict[str, Any]:
    """A trashed file is never converted or repaired, so show only the text that it already has."""
    check_content(file)
    if file.text_status == TextStatus.READY:
        with suppress(FileNotFoundError):
            return read(file)
    raise NoText(cause_in_words(file.text_cause) or _("Its text will be read once it is restored."))


def is_written_workbook(file: StoredFile) -> bool:
    """The agent's workbook is for people to read, so it opens with its formats and totals, and not as SQL sees it."""
    came_as = getattr(file, "source_kind" if isinstance(file, Document) else "kind")
    return came_as == SourceKind.OUTPUT and extension(file.name) == "xlsx"


def preview_response(
    request: HttpRequest,
    file: StoredFile,
    *,
    original_url: str,
    download_url: str,
    read_again_url: str | None = None,
    read_as_url: str | None = None,
    tables_url: str | None = None,
    save_url: str | None = None,
    edit_url: str | None = None,
    collections: Sequence[Files] = (),
    in_trash: bool = False,
    newer_url: str | None = None,
    passage: Mapping[str, Any] = {},
    template: str = "documents/_preview.html",
    more_context: Mapping[str, Any] = {},
) -> HttpResponseBase:
    """`collections` hold the files whose tables its SQL box can query, if those are more than its neighbours.

    `passage` is marked unless the URL names another place. A `template` extends the usual one.
    """
    query, kind = valid(PreviewQuery(request.GET)), extension(file.name)
    if query["offset"] is None and query["page"] is None and query["view"] != "table":
        query |= passage
    collections = collections or [file.neighbours()]
    if query["download"] and not in_trash:
        return download_response(file.owner_id, collections, query["sql"], file.name, query["download"])
    if query["part"] in {"picture", "marks"}:
        return page_picture.part_response(request, file, query)
    native = "pdf" if kind == "pdf" else "image" if kind in IMAGES else None
    cannot_be_shown = file.text_cause == Cause.DAMAGED or (native == "pdf" and query["no_pdf_viewer"])
    view = query["view"] or ("text" if cannot_be_shown else "original")
    has_pages = bool(page_picture.page_count(file))
    # A browser's own viewer cannot mark a passage, and phones have none.
    if has_pages and not query["view"] and (query["length"] or cannot_be_shown):
        view = "page"
    elif view == "page" and not has_pages:
        view = "text"
    grid: dict[str, Any] = {}
    has_tables = file.table_state is not None and file.text_status == TextStatus.READY and not in_trash
    is_plain_visit = not query["view"] and query["offset"] is None
    opens_as_table = kinds.opens_as_table(file.name) and is_plain_visit
    is_saved_answer = kind == "md" and isinstance(file, Document) and file.source_kind == SourceKind.OUTPUT
    if (opens_as_table and is_written_workbook(file)) or (is_saved_answer and is_plain_visit):
        view = "formatted"
    elif has_tables and (view == "table" or opens_as_table):
        options = {"wants_cells": "cells" in request.GET, "can_correct": bool(tables_url)}
        sheet = query["sheet"] or request.GET.get("sheet_name", "")
        grid = grid_of(file, collections, sheet, query["page"] or 1, query["sql"], **options)
    # A file that turns out to have no table is shown as text.
    view = "table" if grid.get("tabs") or grid.get("still_reading") else "text" if view == "table" else view
    context = {
        "grid": grid,
        "has_tables": has_tables,
        "file": file,
        "native": native,
        "has_pages": has_pages,
        "view": "text" if view == "original" and not native else view,
        "can_format": kind in {"md", "markdown"} or (file.text_source == TextSource.CONVERTED and not native),
        "page": query["page"],
        "original_url": original_url,
        "download_url": download_url,
        "png_url": f"{download_url}&as=png" if kind == "svg" and not in_trash else None,
        "save_url": save_url,
        "edit_url": edit_url,
        "read_again_url": read_again_url if file.text_status == TextStatus.FAILED else None,
        "read_as_url": read_as_url,
        "tables_url": tables_url,
        # After a correction the focus returns to the control that made it, which also scrolls the grid back there.
        "keeps_focus": request.headers.get("HX-Trigger") == "tables-reloader",
        "scripts": choices.SCRIPTS,
        "in_trash": in_trash,
        "newer_url": newer_url,
        "preview_template": template,
        **more_context,
    }
    try:
        context["offered"] = read_as_url and choices.offered_for(file)
        if view == "table":
            check_content(file)
        elif context["view"] != "original":
            window = partial(text_window, query=query, as_markdown=view == "formatted")
            if view == "formatted" and is_written_workbook(file):
                window = partial(sheets_window, query=query)
            context |= from_text_in_trash(file, window) if in_trash else reading.from_text(file, window, lambda: True)
            context["shown_page"] = view == "page" and page_picture.page_view(
                file, query["page"], query["key"], context
            )
        else:
            check_content(file)
    except reading.StillReading:
        context["still_reading"] = True
    except (NoText, ContentMissing) as problem:
        context["problem"] = str(problem)
    if query["part"] == "excerpt":
        excerpt = snippets.excerpt(context.get("passage_pieces", []), file.name)
        return render(request, "documents/_excerpt.html", {"excerpt": excerpt}) if excerpt else HttpResponse(status=204)
    return render(request, template if is_fragment(request) else "documents/preview.html", context)


def read_as_response(request: HttpRequest, file: StoredFile) -> HttpResponse:
    rereading.read_as(user_of(request), file, ReadAs(**valid(ReadAsForm(request.POST))))
    return stay("", "shelf-changed", "read-anew")
