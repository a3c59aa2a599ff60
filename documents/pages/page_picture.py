"""A page of a PDF or a scan as a picture, with a passage marked on it. The picture and the marks load separately."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode

from documents.models import StoredFile, TextStatus
from documents.text import pictures
from documents.text.slices import page_at

PIXELS = 2_000_000


def page_count(file: StoredFile) -> int:
    """Return 0 for a file that has no pages to show."""
    is_shown = pictures.can_be_drawn(file.name) and file.text_status == TextStatus.READY
    return max(len(file.text_pages), 1) if is_shown else 0


def page_view(file: StoredFile, page: int | None, keys: Sequence[range], window: Mapping[str, Any]) -> dict[str, Any]:
    """`window` holds the passage where it is now, which can differ from where it was cited."""
    offset = window["read"]["offset"] + len(window["before"])
    last = page_count(file)
    number = min(page or page_at(file, keys[0].start if keys else offset) or 1, last)
    passage = {"offset": offset, "length": len(window["passage"])} if window["passage"] else {}
    end = offset + len(window["passage"].rstrip()) - 1
    goes_on = bool(passage) and (page_at(file, offset) or 1) <= number < (page_at(file, end) or 1)
    query = urlencode({"view": "page", **passage, "key": [f"{key.start}-{key.stop}" for key in keys]}, doseq=True)
    return {"number": number, "last": last, "passage": passage, "goes_on": goes_on, "query": query}


def part_response(request: HttpRequest, file: StoredFile, query: Mapping[str, Any]) -> HttpResponse:
    page, offset = query["page"] or 1, query["offset"] or 0
    if page > page_count(file):
        raise Http404
    if query["part"] == "picture":
        return HttpResponse(base64.b64decode(pictures.draw(file, page, PIXELS).partition(",")[2]), "image/jpeg")
    found = pictures.boxes_of(file, page, [range(offset, offset + (query["length"] or 0)), *query["key"]])
    rectangles = [
        (*(f"{side:.4f}" for side in (x, y, right - x, bottom - y)), index > 0)
        for index, boxes in enumerate(found or [])
        for x, y, right, bottom in boxes
    ]
    return render(request, "documents/_page_marks.html", {"rectangles": rectangles, "is_unlocated": found is None})
