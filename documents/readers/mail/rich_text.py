"""Outlook's compressed rich text, which mostly wraps the HTML that the message was written in ([MS-OXRTFEX])."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import compressed_rtf

from .. import office
from ..base import InputFile
from ..charsets import codec_for
from .code_pages import charset_of

TOKEN = re.compile(
    rb"\\'(?P<hex>[0-9a-fA-F]{2})|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|\\(?P<sign>.)|[{}]|[^\\{}\r\n]+", re.S
)
FONT = re.compile(rb"\\f(\d+)[^;{}]{0,80}?\\fcharset(\d+)")
FONT_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
FONT_CODE_PAGES |= {0: 1252, 186: 1257, 204: 1251, 222: 874, 238: 1250}
CHARACTERS = {
    b"par": "\n",
    b"line": "\n",
    b"tab": "\t",
    b"bullet": "•",
    b"endash": "–",
    b"emdash": "—",
    b"lquote": "‘",
    b"rquote": "’",
    b"ldblquote": "“",
    b"rdblquote": "”",
    b"~": "\u00a0",
    b"_": "-",
}
TABLES = {b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pntext", b"pict"}


@dataclass
class Group:
    encoding: str
    is_skipped: bool = False
    is_rtf_only: bool = False
    fallback_length: int = 1  # bytes that follow a Unicode character, for older programs


def unpack(compressed: bytes) -> tuple[str, str]:
    """Return (html, text), with at most one filled. Both are empty if it only wraps the plain body."""
    data = compressed_rtf.decompress(compressed).rstrip(b"\0")
    if rb"\fromhtml" in data[:200]:
        return html_in(data), ""
    return "", "" if rb"\fromtext" in data[:200] else "\n\n".join(office.read(InputFile(data, "body.rtf")).parts)


def html_in(data: bytes) -> str:
    # The bytes of one character can be written apart, so neighbours are joined before they are decoded.
    runs = groupby(html_bytes(data), key=lambda piece: piece[1])
    return "".join(b"".join(piece for piece, _ in run).decode(encoding, "replace") for encoding, run in runs)


def encoding_of(code_page: int) -> str:
    return codec_for(charset_of(code_page)) or ("utf-8" if code_page == 65001 else "cp1252")


def html_bytes(data: bytes) -> Iterator[tuple[bytes, str]]:
    declared = re.search(rb"\\ansicpg(\d+)", data)
    usual = encoding_of(int(declared[1]) if declared else 1252)
    fonts = {
        int(font): encoding_of(FONT_CODE_PAGES[int(script)])
        for font, script in FONT.findall(data)
        if int(script) in FONT_CODE_PAGES
    }
    groups, to_skip = [Group(usual)], 0
    for token in TOKEN.finditer(data):
        group, word, number = groups[-1], token["word"] or token["sign"], int(token["number"] or 0)
        is_shown = not (group.is_skipped or group.is_rtf_only)
        if token[0] == b"{":
            groups.append(replace(group))
        elif token[0] == b"}":
            groups[1:] = groups[1:-1]
        elif word is None:
            text = bytes.fromhex(token["hex"].decode()) if token["hex"] else token[0]
            if is_shown and text[to_skip:]:
                yield text[to_skip:], group.encoding
            to_skip = max(to_skip - len(text), 0)
        elif word == b"*" or word in TABLES:
            group.is_skipped = True
        elif word == b"htmltag":
            group.is_skipped, group.is_rtf_only, group.encoding = False, False, usual
        elif word == b"htmlrtf":
            group.is_rtf_only = token["number"] != b"0"
        elif word == b"f":
            group.encoding = fonts.get(number, usual)
        elif word == b"uc":
            group.fallback_length = number
        elif word == b"u":
            to_skip = group.fallback_length
            if is_shown:
                yield (number & 0xFFFF).to_bytes(2, "little"), "utf-16-le"
        elif word in {b"\\", b"{", b"}"} and is_shown:  # It can be a character's second byte.
            yield word, group.encoding
        elif word in CHARACTERS and is_shown:
            yield CHARACTERS[word].encode(), "utf-8"
