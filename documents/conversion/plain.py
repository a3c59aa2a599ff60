"""Text files, which are served as themselves."""

import charset_normalizer

from .formats import identify
from .results import Cause, Refusal

UNICODE = ["ascii", "utf_8", "utf_16", "utf_32"]
LEGACY = ["gb18030", "big5", "cp932", "cp949", "cp1252", "cp1251"]


def needs_converter(name: str, head: bytes) -> bool:
    return identify(name, head) is not None


def decode(data: bytes) -> tuple[str, str | None]:
    """The text, and the legacy encoding if one had to be guessed."""
    match = charset_normalizer.from_bytes(data, cp_isolation=UNICODE + LEGACY).best()
    # Zero bytes are valid ASCII, and a stray one does not make a log binary.
    if match is None or (text := str(match)).count("\0") > 1 + len(text) // 100:
        raise Refusal(Cause.BINARY)
    return storable(text.removeprefix("\ufeff")), None if match.encoding in UNICODE else match.encoding


def storable(text: str) -> str:
    """With LF line ends, and without NUL, which databases refuse."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
