"""From bytes to text. A text file is served as itself."""

import codecs
import re

from .results import Cause, Refusal

# What a program sends to a terminal: colours, cursor moves, titles and links.
TERMINAL_CODE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"
CONTROLS = bytes([*range(0x07), *range(0x0E, 0x1B), *range(0x1C, 0x20)])  # that text does not hold
SWITCH_TO_JAPANESE = b"\x1b$B"  # in ISO-2022-JP, all of whose bytes are ASCII
REPLACEMENT = "\ufffd"


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str | None]:
    """The text, and the legacy encoding if one had to be guessed."""
    guessed = None if encoding or is_utf8(data) else guess(data)
    text = data.decode(encoding or guessed or "utf-8", "replace").removeprefix("\ufeff")
    # Zero bytes are valid in every encoding, and a stray one does not make a log binary.
    if text.count("\0") > 1 + len(text) // 100:
        raise Refusal(Cause.BINARY)
    return with_plain_lines(without_terminal_codes(text)), None if guessed and guessed.startswith("utf") else guessed


def without_terminal_codes(text: str) -> str:
    return re.sub(rf"{TERMINAL_CODE}|\x1b\(B", "", text) if "\x1b" in text else text


def is_utf8(data: bytes) -> bool:
    """Even with a few stray bytes. In any other encoding, most bytes beyond ASCII would be strays."""
    text = data.decode("utf-8", "replace")
    strays = text.count(REPLACEMENT) - data.count(REPLACEMENT.encode())
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    controls = len(data) - len(data.translate(None, CONTROLS))
    return 3 * strays <= beyond_ascii + 1 and controls <= 1 + len(data) // 100 and SWITCH_TO_JAPANESE not in data


def guess(data: bytes) -> str:
    import chardet  # Few files need it, and loading it would delay the converter's start.

    encoding = chardet.detect(
        re.sub(TERMINAL_CODE.encode(), b"", data),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise Refusal(Cause.BINARY)
    return codecs.lookup(encoding).name


def with_plain_lines(text: str) -> str:
    """With LF line ends, and without NUL, which databases refuse."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", REPLACEMENT)
