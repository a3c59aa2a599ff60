"""Text whose page or message says how it is encoded."""

import codecs

import webencodings

from . import plain
from .results import Refusal

# Programs write these when they know no better, whatever the bytes are.
DEFAULTS = {"", "ascii", "us-ascii", "utf-8", "utf8"}
# Names in use for mail that browsers do not take.
MAIL_ONLY = {
    **dict.fromkeys(["utf-7", "unicode-1-1-utf-7"], "utf-7"),
    **{"utf-16": "utf-16", "iso-2022-kr": "iso2022_kr", "hz-gb-2312": "hz"},
    **{f"cp{number}": f"cp{number}" for number in (437, 850, 852, 874, 932, 949, 950)},
    "cp936": "gb18030",
}


def codec_for(charset: str) -> str | None:
    """As browsers and mail programs read the name: gb2312 means GBK, and iso-8859-1 means Windows-1252."""
    label = charset.strip().lower()
    if label in MAIL_ONLY:
        return MAIL_ONLY[label]
    known = None if label in DEFAULTS else webencodings.lookup(label)
    if known is None or known.name in {"replacement", "x-user-defined"}:
        return None
    return "gb18030" if known.name == "gbk" else codecs.lookup(known.codec_info.name).name


class Decoder:
    """Decodes the pieces of one file, and remembers whether it had to guess."""

    def __init__(self, chosen: str | None) -> None:
        self.chosen = chosen
        self.guessed: str | None = None

    def decode(self, data: bytes, charset: str | None) -> str:
        # Bytes are not UTF-8 by chance, so a piece that is, and says otherwise, is mislabelled.
        if not data.isascii() and plain.is_utf8(data):
            return plain.decode(data)[0]
        declared = codec_for(charset or "")
        encoding = declared if data.isascii() else self.chosen or declared
        try:
            text, guessed = plain.decode(data, encoding)
        except Refusal:
            if not data.isascii():
                raise
            return data.decode().replace("\0", "")  # Some programs pad a piece with zeros.
        self.guessed = self.guessed or guessed
        return text
