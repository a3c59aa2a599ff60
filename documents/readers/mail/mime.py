"""Reads MIME messages: eml files, and web pages saved as mht."""

import base64
import email
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32

from .. import plain, web
from ..charsets import Decoder
from .pieces import AttachedMessage, Attachment, Piece, heading

HEADERS = ["From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject"]
ENCODED_WORD = r"=\?[^?\s]+\?[BbQq]\?[^?]*\?="
ENCODED_WORDS = re.compile(rf"{ENCODED_WORD}(?:\s*{ENCODED_WORD})*")
SIGNATURES = {"application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature"}


class RawHeaders(Compat32):
    """Python's own decoding takes a charset at its word, and so loses the GBK characters of a gb2312 subject."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return re.sub(r"[\r\n]", "", value)


def pieces(data: bytes, decoder: Decoder) -> Iterator[Piece]:
    if b"\0" in data[:4]:  # A Windows editor has saved it as UTF-16.
        data = plain.decode(data)[0].encode()
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=RawHeaders())
    yield from message_pieces(message, decoder)


def message_pieces(message: Message, decoder: Decoder) -> Iterator[Piece]:
    charset = next(filter(None, message.get_charsets()), None)
    yield heading({name: header_text(", ".join(message.get_all(name, [])), charset, decoder) for name in HEADERS})
    yield from body_pieces(message, decoder)


def header_text(raw: str, charset: str | None, decoder: Decoder) -> str:
    """Bytes beyond ASCII, which a header should not hold, are taken to be in the body's charset."""

    def decoded(words: re.Match[str]) -> str:
        try:
            labelled = decode_header(words[0])
        except HeaderParseError:
            return words[0]
        return "".join(decoder.decode(data, (label or "").partition("*")[0]) for data, label in labelled)

    text = raw if raw.isascii() else decoder.decode(raw.encode("utf-8", "surrogateescape"), charset)
    return ENCODED_WORDS.sub(decoded, text)


def children_of(part: Message) -> list[Message]:
    return [child for child in part.get_payload() if isinstance(child, Message)] if part.is_multipart() else []


def body_pieces(part: Message, decoder: Decoder) -> Iterator[Piece]:
    kind, children = part.get_content_type(), children_of(part)
    if kind in {"message/rfc822", "message/global"} and children:
        yield AttachedMessage(attached_pieces(part, decoder))
    elif part.get_content_maintype() == "message":  # a delivery report, which is blocks of headers
        yield from (
            heading({name: header_text(value, None, decoder) for name, value in each.items()}) for each in children
        )
        yield from (piece for each in children for piece in body_pieces(each, decoder))
    elif kind == "multipart/alternative" and children:
        yield from alternative_pieces(children, decoder)
    elif kind == "multipart/related" and children:
        yield from related_pieces(children, decoder)
    elif children:
        yield from (piece for child in children for piece in body_pieces(child, decoder))
    elif kind.startswith("multipart/") or (kind in {"text/plain", "text/html"} and not is_attached(part)):
        yield body_text(part, decoder)
    elif kind not in SIGNATURES:
        yield Attachment(file_name(part, decoder), kind, content_of(part), part.get_content_charset())


def attached_pieces(part: Message, decoder: Decoder) -> Iterator[Piece]:
    [message, *_] = children_of(part)
    if part.get("Content-Transfer-Encoding", "").strip().lower() == "base64" and not message.keys():
        # The standard forbids it, so Python takes the encoded lines for a message without headers.
        return pieces(base64.b64decode(content_of(message) + b"=="), decoder)
    return message_pieces(message, decoder)


def alternative_pieces(forms: list[Message], decoder: Decoder) -> Iterator[Piece]:
    """Mail programs show the richest form. The plain one is often only "view this in a browser"."""
    simple = [form for form in forms if form.get_content_type() == "text/plain"]
    rich = [form for form in forms if form.is_multipart() or form.get_content_type() == "text/html"]
    for form in [*reversed(rich), *simple]:
        shown = list(body_pieces(form, decoder))
        if any(not isinstance(piece, str) or piece.strip() for piece in shown):
            yield from shown
            break
    for form in forms:
        is_another_form = form.get_content_maintype() == "text" and form.get_content_subtype() != "calendar"
        if is_attached(form) or not (form.is_multipart() or (is_another_form and (simple or rich))):
            yield from body_pieces(form, decoder)


def related_pieces(parts: list[Message], decoder: Decoder) -> Iterator[Piece]:
    """Skip the pictures and styles that the page embeds. Each picture already has a remark in the page's text."""
    pages = b" ".join(
        content_of(each) for part in parts for each in part.walk() if each.get_content_type() == "text/html"
    )
    named = set(re.findall(rb"cid:([^\s\"'>)]+)", pages))
    for part in parts:
        identity = part.get("Content-ID", "").strip("<> ").encode("utf-8", "surrogateescape")
        is_placed = identity in named or "Content-Location" in part
        if part is parts[0] or part.get_content_type() in {"text/html", "application/pdf"} or not is_placed:
            yield from body_pieces(part, decoder)


def is_attached(part: Message) -> bool:
    return part.get_content_disposition() == "attachment"


def content_of(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def body_text(part: Message, decoder: Decoder) -> str:
    data, charset = content_of(part), part.get_content_charset()
    if part.get_content_type() == "text/html":
        return web.markdown(decoder.decode(data, charset or web.declared_charset(data)))
    text = decoder.decode(data, charset)
    # With delsp, a space at the end of a line marks a break that may fall inside a word.
    return re.sub(r"(?<!^--) \n>* ?", "", text, flags=re.M) if str(part.get_param("delsp")).lower() == "yes" else text


def file_name(part: Message, decoder: Decoder) -> str:
    name = part.get_param("filename", header="content-disposition") or part.get_param("name") or ""
    if isinstance(name, tuple):
        charset, _language, value = name
        name = decoder.decode(value.encode("latin-1", "surrogateescape"), charset)
    return " ".join(header_text(name, None, decoder).split())
