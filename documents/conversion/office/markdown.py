import re
from collections.abc import Iterable

import anydoc

from ..results import Cause, Refusal

ESCAPE = r"\\(?P<mark>[\\`*_\[\]<>$#~!+.)=-])|&amp;"
CODE_OR_MATH = r"(?P<fence>`+)[^`].*?(?P=fence)|\$\$.+?\$\$|\$(?=\S)[^$\n]*[^\s$\\]\$"
IN_CELLS = re.compile(ESCAPE)
IN_PROSE = re.compile(f"{ESCAPE}|(?P<kept>{CODE_OR_MATH})", re.DOTALL)


def markdown(data: bytes, kind: anydoc.Format | None = None) -> str:
    """anydoc's Markdown without its escapes, so that `$5` and `C:\\Users` read as they were typed."""
    try:
        text = anydoc.to_markdown_bytes(data, kind)
    except anydoc.EncryptedError as error:
        raise Refusal(Cause.PASSWORD) from error
    except anydoc.ResourceLimitError as error:
        raise Refusal(Cause.TOO_LARGE) from error
    return (IN_CELLS if kind in ("xlsx", "ods") else IN_PROSE).sub(unescaped, text)


def unescaped(match: re.Match[str]) -> str:
    return match["mark"] or ("&" if match[0] == "&amp;" else match[0])


def aside(label: str, lines: Iterable[str]) -> str:
    """Text from outside the main flow, such as a header or a comment."""
    text = "\n".join(filter(None, map(str.strip, lines)))
    return f"[{label}]\n{text}" if text else ""


def comment(author: str | None, lines: Iterable[str]) -> str:
    return aside(f"Comment by {author}" if author else "Comment", lines)
