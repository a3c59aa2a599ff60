"""Stored files as HTTP responses."""

import mimetypes
import re
from collections.abc import AsyncIterator, Generator
from pathlib import PurePosixPath
from urllib.parse import quote

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.translation import gettext as _

from core.errors import ContentMissing, Unprocessable
from documents import filetypes
from documents.models import StoredFile, TextSource, TextStatus
from documents.readers import plain
from documents.readers.results import Refusal
from documents.storage import CHUNK_BYTES, store
from documents.storage.storing import check_content
from documents.text.extraction import SMALL_BYTES
from documents.typesetting import client as typesetting

# Use Python's built-in table and not the operating system's, so that every machine sends the same types.
TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".epub": "application/epub+zip",
    ".xhtml": "application/xhtml+xml",
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".webp": "image/webp",
    ".m4a": "audio/mp4",
    ".ogg": "audio/ogg",
    ".flac": "audio/flac",
}
ACTIVE_TYPES = {"text/html", "text/xml", "application/xml", "text/xsl", "image/svg"}
# Browsers know these encodings by other names than Python does.
CHARSETS = {
    "big5hkscs": "big5",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "cp874": "windows-874",
    "mac-roman": "macintosh",
    "euc_jis_2004": "euc-jp",
    "iso2022_jp_2": "iso-2022-jp",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
}


def content_type_of(name: str) -> str | None:
    return TYPES.get(PurePosixPath(name).suffix.lower())


def is_active_content(content_type: str) -> bool:
    return content_type in ACTIVE_TYPES or content_type.endswith("+xml")


def is_text(file: StoredFile) -> bool:
    if file.text_status != TextStatus.PENDING:
        return file.text_source in {TextSource.ORIGINAL, TextSource.DECODED}
    try:
        head = b"".join(store().read(file.key, 0, min(file.size_bytes, SMALL_BYTES)))
        plain.decode(head if file.size_bytes <= SMALL_BYTES else head.rpartition(b"\n")[0])
    except (Refusal, FileNotFoundError):
        return False
    return not filetypes.needs_converter(file.name, head[:2048])


def png_response(file: StoredFile, *, download: bool) -> HttpResponse:
    if not typesetting.is_svg(file):
        raise Unprocessable(_("Only an SVG file can be downloaded as PNG."))
    name = f"{PurePosixPath(file.name).stem}.png"
    headers = {"Content-Disposition": disposition(name, inline=not download), "Cache-Control": "private, no-cache"}
    return HttpResponse(typesetting.picture_of(file).data, "image/png", headers=headers)


def original_response(request: HttpRequest, file: StoredFile, *, download: bool, any_inline: bool) -> HttpResponseBase:
    if request.GET.get("as") == "png":
        return png_response(file, download=download)
    check_content(file)
    content_type = content_type_of(file.name) or ("text/plain" if is_text(file) else "application/octet-stream")
    viewable = any_inline or content_type.startswith(("text/", "image/", "audio/", "video/", "application/pdf"))
    inline = viewable and not download and not is_active_content(content_type)
    if content_type.startswith("text/"):
        # A byte order mark overrides this in every browser.
        encoding = file.text_encoding or "utf-8"
        content_type += f"; charset={CHARSETS.get(encoding, encoding)}"
    return ranged_response(request, file.key, file.size_bytes, file.name, content_type, inline=inline)


def shelf_response(request: HttpRequest, file: StoredFile, *, download: bool, original: bool) -> HttpResponseBase:
    if file.text_source == TextSource.CONVERTED and not (download or original or request.GET.get("as")):
        check_content(file)
        size = file.text_offsets[-1]
        if store().sizes([file.text_key]) == [size]:
            markdown = "text/markdown; charset=utf-8"
            return ranged_response(request, file.text_key, size, f"{file.name}.md", markdown, inline=True)
    return original_response(request, file, download=download, any_inline=False)


def requested_range(request: HttpRequest, size: int) -> range | None:
    """Return None for the whole file, which is also the right answer to several ranges or a malformed one."""
    asked = re.fullmatch(r"(?i)bytes=(\d{0,30})-(\d{0,30})", request.headers.get("Range", ""))
    if not asked or not any(asked.groups()) or "If-Range" in request.headers:
        return None
    first, last = asked.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


def ranged_response(
    request: HttpRequest, key: str, size: int, name: str, content_type: str, *, inline: bool
) -> HttpResponseBase:
    part = requested_range(request, size)
    if part is not None and not part:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    span = part or range(size)
    chunks = store().read(key, span.start, len(span))
    response: HttpResponseBase
    try:
        response = HttpResponse(b"".join(chunks)) if len(span) <= CHUNK_BYTES else streamed(chunks)
    except FileNotFoundError:
        raise ContentMissing from None
    if part:
        response.status_code = 206
        response["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    response["Content-Length"] = len(span)
    response["Content-Type"] = content_type
    response["Content-Disposition"] = disposition(name, inline=inline)
    response["Accept-Ranges"] = "bytes"
    response["Cache-Control"] = "private, no-cache"
    response["Content-Security-Policy"] = "script-src 'none'; frame-ancestors 'self'"
    response["X-Frame-Options"] = "SAMEORIGIN"
    return response


def disposition(name: str, *, inline: bool) -> str:
    return f"{'inline' if inline else 'attachment'}; filename*=UTF-8''{quote(name, safe='')}"


def streamed(chunks: Generator[bytes, None, None]) -> StreamingHttpResponse:
    """Under ASGI, Django would buffer a plain iterator whole."""
    # Read the first chunk now, while a failure can still become an error response.
    first = next(chunks, None)

    async def pull() -> AsyncIterator[bytes]:
        chunk = first
        try:
            while chunk is not None:
                yield chunk
                chunk = await sync_to_async(lambda: next(chunks, None))()
        finally:
            await sync_to_async(chunks.close)()

    connection.close()  # A slow download must not hold a database connection.
    return StreamingHttpResponse(pull())
