"""E-mail, and web pages saved as MIME. Attachments are read as the files that they are."""

import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from documents.filetypes import HEAD_BYTES, OLE, TYPE_OF_EXTENSION, Kind, extension, identify

from .. import limits, plain
from ..base import InputFile, Reader, Reading, check_size, parsing
from ..charsets import Decoder
from ..results import Cause, Refusal
from . import invitations, mime, outlook
from .pieces import AttachedMessage, Attachment, Piece

# For OCR, page 7 of the second attachment is the message's page 200,007.
PAGES_APART = 100_000
END = "[End of the attachment]"
WHY_NOT_READ = {Cause.PASSWORD: "password-protected", Cause.DAMAGED: "damaged", Cause.TOO_LARGE: "too large"}


@dataclass(frozen=True)
class PagedAttachment:
    attachment: Attachment
    pages: range


def read(source: InputFile, read_attachment: Reader) -> Reading:
    decoder = Decoder(source.encoding)
    texts, unscanned = [], list[int]()
    invitations_given = set()
    for piece in pieces_of(source, decoder):
        if isinstance(piece, str):
            texts.append(piece)
        elif is_invitation(piece.attachment):
            # Calendar programs send the same one twice: as a form of the body, and as a file.
            text = invitations.describe(decoder.decode(piece.attachment.data, piece.attachment.charset))
            if text not in invitations_given:
                invitations_given.add(text)
                texts.append(text)
        else:
            texts.append(attachment_text(piece, source, decoder, unscanned, read_attachment))
    # The message waits for OCR, because it has no pages by which to name what is missing.
    return Reading([] if unscanned else texts, encoding=decoder.guessed, unscanned=unscanned)


def pieces_of(source: InputFile, decoder: Decoder) -> Iterator[str | PagedAttachment]:
    first_page = 0
    for piece in unpacked(message_in(source.data, decoder), decoder, depth=0):
        if isinstance(piece, Attachment):
            first_page += PAGES_APART
            yield PagedAttachment(piece, range(first_page, first_page + PAGES_APART))
        else:
            yield piece


def message_in(data: bytes, decoder: Decoder) -> Iterator[Piece]:
    return outlook.pieces(data, decoder) if data.startswith(OLE) else mime.pieces(data, decoder)


def unpacked(pieces: Iterable[Piece], decoder: Decoder, depth: int) -> Iterator[str | Attachment]:
    """Replace each attached message with its own pieces."""
    for piece in pieces:
        if isinstance(piece, Attachment) and holds_message(piece):
            piece = AttachedMessage(message_in(piece.data, decoder))
        if not isinstance(piece, AttachedMessage):
            yield piece
        elif depth == limits.ATTACHMENT_DEPTH:
            yield not_read("a message", "attached too deep")
        else:
            try:
                with parsing():
                    yield from ["[Attached message]", *unpacked(piece.pieces, decoder, depth + 1), END]
            except Refusal as refusal:
                yield not_read("a message", WHY_NOT_READ.get(refusal.cause))


def file_name_of(attachment: Attachment) -> str:
    """Add the extension of the declared type, if the name has none."""
    extensions = [each for each, media_type in TYPE_OF_EXTENSION.items() if media_type == attachment.media_type]
    return (
        f"{attachment.name or 'unnamed'}.{extensions[0]}"
        if extensions and not extension(attachment.name)
        else attachment.name
    )


def kind_of(attachment: Attachment) -> Kind | None:
    return identify(file_name_of(attachment), attachment.data[:HEAD_BYTES])


def holds_message(attachment: Attachment) -> bool:
    return kind_of(attachment) is Kind.MAIL or outlook.is_message(io.BytesIO(attachment.data))


def is_invitation(attachment: Attachment) -> bool:
    return attachment.data.lstrip(b"\xef\xbb\xbf\r\n ")[:15].upper() == b"BEGIN:VCALENDAR"


def attachment_text(
    numbered: PagedAttachment, message: InputFile, decoder: Decoder, unscanned: list[int], read: Reader
) -> str:
    """Adds the pages that need OCR to `unscanned`. An attachment that cannot be read does not fail its message."""
    attachment, first = numbered.attachment, numbered.pages.start
    name = attachment.name or attachment.media_type
    if not attachment.data:
        return not_read(name, "not included")
    try:
        if kind_of(attachment) is None:
            if not attachment.charset:
                plain.decode(attachment.data)  # This refuses a binary file, whatever encoding the user chose.
            text = decoder.decode_or_refuse(attachment.data, attachment.charset)
        else:
            scanned = {page - first: text for page, text in message.scanned.items() if page in numbered.pages}
            encoding = None if plain.is_utf8(attachment.data) else message.encoding
            result = read(InputFile(attachment.data, file_name_of(attachment), scanned, encoding))
            decoder.guessed = decoder.guessed or result.encoding
            check_size(len(message.scanned) + len(unscanned) + len(result.unscanned), limits.SCANNED_PAGES)
            unscanned += [first + page for page in result.unscanned]
            text = "".join(result.parts)
    except Refusal as refusal:
        return not_read(name, WHY_NOT_READ.get(refusal.cause))
    return f"[Attachment: {name}]\n\n{text}\n\n{END}"


def not_read(name: str, reason: str | None) -> str:
    return f"[Attachment, not read: {name} ({reason})]" if reason else f"[Attachment, not read: {name}]"


def scan_attachment(source: InputFile, page: int, scan_page: Callable[[Path, str, int], str]) -> str:
    with parsing():
        attachments = (piece for piece in pieces_of(source, Decoder(None)) if isinstance(piece, PagedAttachment))
        found = next(each for each in attachments if page in each.pages)
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "attachment")).write_bytes(found.attachment.data)
        with suppress(Refusal):
            return scan_page(copy, file_name_of(found.attachment), page - found.pages.start)
    return "[This page could not be read.]"
