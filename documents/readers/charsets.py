"""Decodes text whose web page or message declares a charset."""

import codecs

import webencodings

from . import plain
from .results import Refusal

# Programs write these by default, whatever the bytes are, so they count as no declaration.
DEFAULTS = {"", "ascii", "us-ascii", "utf-8", "utf8"}
# Mail uses these names, but browsers do not know them.
MAIL_ONLY = {
    **dict.fromkeys(["utf-7", "unicode-1-1-utf-7"], "utf-7"),
    "utf-16": "utf-16",
    "iso-2022-kr": "iso2022_kr",
    "hz-gb-2312": "hz",
    **{f"cp{number}": f"cp{number}" for number in (437, 850, 852, 874, 932, 949, 950)},
    "cp936": "gb18030",
}
# Browsers decode a superset of what Python's codecs of these names do.
WIDER = {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}


def codec_for(charset: str) -> str | None:
    """Read the name as browsers do: gb2312 means GBK, and iso-8859-1 means Windows-1252."""
    label = charset.strip().lower()
    if label in MAIL_ONLY:
        return MAIL_ONLY[label]
    known = None if label in DEFAULTS else webencodings.lookup(label)
    if known is None or known.name in {"replacement", "x-user-defined"}:
        return None
    return WIDER.get(known.name) or codecs.lookup(known.codec_info.name).name


class Decoder:
    """Decodes the pieces of one file, and remembers whether it had to guess."""

    def __init__(self, chosen: str | None) -> None:
        self.chosen = chosen
        self.guessed: str | None = None

    def decode(self, data: bytes, charset: str | None) -> str:
        """Decode even binary data, so that one bad piece does not fail the whole file."""
        try:
            return self.decode_or_refuse(data, charset)
        except Refusal:
            return plain.with_plain_lines(data.decode("utf-8", "replace").replace("\0", ""))

    def decode_or_refuse(self, data: bytes, charset: str | None) -> str:
        if data.isascii():
            encoding = codec_for(charset or "")
        elif plain.is_utf8(data):  # Bytes are not UTF-8 by chance, so a piece that says otherwise is mislabelled.
            encoding = "utf-8"
        else:
            encoding = self.chosen or codec_for(charset or "")
        text, guessed = plain.decode(data, encoding)
        self.guessed = self.guessed or guessed
        return text
