"""Decodes bytes as text."""

import codecs
import re

from .results import Cause, Refusal

# These escape sequences set a terminal's colours, cursor, title and links.
TERMINAL_CODE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))"
SWITCH_TO_JAPANESE = b"\x1b$B"  # ISO-2022-JP uses only ASCII bytes, and this sequence.
CONTROLS = bytes([*range(0x07), *range(0x0E, 0x1B), *range(0x1C, 0x20)])
# chardet judges by the start of its input, so long stretches of ASCII are cut down to their two ends.
LONG_ASCII = re.compile(rb"(?<![ -~\s\x1b])([ -~\s]{64})[ -~\s]+([ -~\s]{64})")
SAMPLE_BYTES = 2048
# When a file has only a few symbols, such as £, chardet's scores nearly tie. The commonest encoding should then win.
WINDOWS_1252_BONUS = 0.003


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str | None]:
    """Return the text, and the legacy encoding if one had to be guessed."""
    guessed = None if encoding or is_utf8(data) else guess(data)
    text = data.decode(encoding or guessed or "utf-8", "replace").removeprefix("\ufeff")
    if text.count("\0") > 1 + len(text) // 100:  # A stray NUL does not make a log binary.
        raise Refusal(Cause.BINARY)
    return with_plain_lines(without_terminal_codes(text)), None if guessed and guessed.startswith("utf") else guessed


def is_utf8(data: bytes) -> bool:
    """Binary data, UTF-16 and ISO-2022-JP can be valid UTF-8 too, so their control bytes rule it out."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    controls = len(data) - len(data.translate(None, CONTROLS))
    return controls <= 1 + len(data) // 100 and SWITCH_TO_JAPANESE not in data


def guess(data: bytes) -> str:
    import chardet  # Few files need it, and loading it would delay the converter's start.

    candidates = chardet.detect_all(
        LONG_ASCII.sub(rb"\1\2", re.sub(TERMINAL_CODE.encode(), b"", data)),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=SAMPLE_BYTES,
        ignore_threshold=True,
        prefer_superset=True,
        compat_names=False,
    )
    best = max(candidates, key=lambda each: each["confidence"] + WINDOWS_1252_BONUS * (each["encoding"] == "cp1252"))
    if best["encoding"] is None:
        raise Refusal(Cause.BINARY)
    return codecs.lookup(best["encoding"]).name


def without_terminal_codes(text: str) -> str:
    return re.sub(rf"{TERMINAL_CODE}|\x1b\(B", "", text) if "\x1b" in text else text


def with_plain_lines(text: str) -> str:
    """Make line ends LF, and replace NUL, which databases refuse."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
