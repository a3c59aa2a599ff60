"""Messages and appointments as Outlook saves them: msg files."""

import email
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

import olefile

from .. import web
from ..base import parsing
from ..charsets import Decoder
from ..results import Refusal
from . import mime, rich_text
from .code_pages import charset_of
from .pieces import AttachedMessage, Attachment, Piece, heading
from .properties import ATTACHED_HEADER_BYTES, INTERNET_CODE_PAGE, TABLE, TOP_HEADER_BYTES, Folder

MESSAGE_CLASS, SUBJECT, SENT, RECEIVED = 0x001A, 0x0037, 0x0039, 0x0E06
SENDER_NAMES, SENDER_ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F)
RECIPIENT_TYPE, DISPLAY_NAME, RECIPIENT_ADDRESSES = 0x0C15, 0x3001, (0x39FE, 0x3003)
RECIPIENT_LINES = {"To": 0x0E04, "Cc": 0x0E03, "Bcc": 0x0E02}
PLAIN_BODY, RICH_BODY, HTML_BODY = 0x1000, 0x1009, 0x1013
CONTENT, FILE_NAMES, MEDIA_TYPE, CONTENT_ID = 0x3701, (0x3707, 0x3704, DISPLAY_NAME), 0x370E, 0x3712
CONTENT_LOCATION, TRANSPORT_HEADERS = 0x3713, 0x007D
ATTACHED_FOLDER = "__substg1.0_3701000D"
STARTS, ENDS = 0x0060, 0x0061
NAMED_TIMES = {"Starts": 0x820D, "Ends": 0x820E, "Due": 0x8105}
NAMED_TEXTS = {"Repeats": 0x8232, "Where": 0x8208, "E-mail": 0x8083}
CONTACT = {
    "Company": 0x3A16,
    "Job title": 0x3A17,
    "Address": 0x3A15,
    "Business phone": 0x3A08,
    "Home phone": 0x3A09,
    "Mobile phone": 0x3A1C,
}


def is_message(stream: BinaryIO) -> bool:
    try:
        return bool(olefile.OleFileIO(stream).exists(TABLE))
    except Exception:  # A damaged container is refused by the reader of Office files.
        return False


def pieces(data: bytes, decoder: Decoder) -> Iterator[Piece]:
    yield from message_pieces(Folder(olefile.OleFileIO(io.BytesIO(data)), [], TOP_HEADER_BYTES, decoder))


def message_pieces(message: Folder) -> Iterator[Piece]:
    yield heading(headers(message) | details(message))
    attachments = message.folders("__attach_version1.0_")
    if len(attachments) == 1 and attachments[0].text(MEDIA_TYPE) == "multipart/signed":
        # A signed message is kept as it arrived, with its body and its own attachments.
        yield from mime.pieces(attachments[0].data(CONTENT), message.decoder)
        return
    text, html = body(message)
    yield text
    sources = set(re.findall(r"(?i)(?:src|background)=[\"']?(?:cid:)?([^\s\"'>]+)", html))
    for attachment in attachments:
        # An inline picture already has a remark in the body.
        if sources.isdisjoint(map(attachment.text, (CONTENT_ID, CONTENT_LOCATION))):
            yield attached(attachment)


def headers(message: Folder) -> dict[str, str]:
    transport = email.message_from_string(message.text(TRANSPORT_HEADERS), policy=mime.RawHeaders())
    sender = mime.header_text(transport.get("From", ""), None, message.decoder)
    fields = {"From": sender if "@" in sender else mailbox(message, SENDER_NAMES, SENDER_ADDRESSES)}
    recipients = message.folders("__recip_version1.0_")
    for number, (label, line) in enumerate(RECIPIENT_LINES.items(), 1):
        listed = [each for each in recipients if (each.number(RECIPIENT_TYPE) & 3 or 1) == number]
        mailboxes = (mailbox(each, (DISPLAY_NAME,), RECIPIENT_ADDRESSES) for each in listed)
        fields[label] = ", ".join(filter(None, mailboxes)) or message.text(line)
    return fields | {"Date": message.time(SENT) or message.time(RECEIVED), "Subject": message.text(SUBJECT)}


def mailbox(folder: Folder, names: tuple[int, ...], addresses: tuple[int, ...]) -> str:
    """An internal address can be an Exchange directory path, which tells a reader nothing."""
    name = folder.text(*names).strip("'")
    address = next((each for each in map(folder.text, addresses) if "@" in each and each[0] != "/"), "")
    return f"{name} <{address}>" if name and address not in name else name or address


def details(message: Folder) -> dict[str, str]:
    """Return the fields of an appointment, a task or a contact."""
    kind = message.text(MESSAGE_CLASS).lower()
    if not re.match(r"ipm\.(appointment|schedule|task|contact)", kind):
        return {}
    fields = {"Status": "Cancelled" if "canceled" in kind else ""}
    fields |= {label: message.time(message.key_named(name)) for label, name in NAMED_TIMES.items()}
    fields["Starts"] = fields["Starts"] or message.time(STARTS)
    fields["Ends"] = fields["Ends"] or message.time(ENDS)
    fields |= {label: message.text(message.key_named(name)) for label, name in NAMED_TEXTS.items()}
    return fields | {label: message.text(key) for label, key in CONTACT.items()}


def body(message: Folder) -> tuple[str, str]:
    """Return the text, and its HTML if any. The plain body comes last: it lacks tables and strikes."""
    html, text, remark = html_body(message), "", ""
    if not html and (rich := message.data(RICH_BODY)):
        try:
            with parsing():
                html, text = rich_text.unpack(rich)
        except Refusal:
            remark = "[The body of this message could not be read.]"
    return (web.markdown(html) if html else text).strip() or message.text(PLAIN_BODY) or remark, html


def html_body(message: Folder) -> str:
    data, code_page = message.data(HTML_BODY).rstrip(b"\0"), message.number(INTERNET_CODE_PAGE)
    if not data:
        return message.text(HTML_BODY)
    return message.decoder.decode(data, charset_of(code_page) if code_page else web.declared_charset(data))


def attached(attachment: Folder) -> Piece:
    if attachment.stream(ATTACHED_FOLDER, TABLE):
        return AttachedMessage(message_pieces(attachment.folder(ATTACHED_FOLDER, ATTACHED_HEADER_BYTES)))
    name, media_type = " ".join(attachment.text(*FILE_NAMES).split()), attachment.text(MEDIA_TYPE).lower()
    embedded = (attachment.stream(ATTACHED_FOLDER, stream) for stream in ("Package", "CONTENTS"))
    return Attachment(name, media_type or "unnamed", attachment.data(CONTENT) or next(filter(None, embedded), b""))
