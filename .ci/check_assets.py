"""Checks what djangofmt and Deno do not: long lines, and names in the styles that lead nowhere."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

MAX_LINE_CHARS = 120


def long_lines(path: Path, text: str) -> Iterator[str]:
    """The formatters leave a line long if they cannot break it, as within a template tag or a string."""
    for number, line in enumerate(text.splitlines(), 1):
        if len(line) > MAX_LINE_CHARS:
            yield f"{path}:{number}: the line has {len(line)} characters, and the limit is {MAX_LINE_CHARS}"


def broken_variables(styles: str) -> Iterator[str]:
    """A browser silently drops a declaration whose variable is misspelt."""
    defined, used = set(re.findall(r"(--[\w-]+):", styles)), set(re.findall(r"var\((--[\w-]+)", styles))
    yield from (f"static/css: {name} is used, but never defined" for name in sorted(used - defined))
    yield from (f"static/css: {name} is defined, but never used" for name in sorted(defined - used))


def main() -> int:
    patterns = ("templates/**/*.html", "static/js/*.js", "static/css/*.css")
    texts = {path: path.read_text("utf-8") for pattern in patterns for path in sorted(Path().glob(pattern))}
    problems = [problem for path, text in texts.items() for problem in long_lines(path, text)]
    problems += broken_variables("\n".join(text for path, text in texts.items() if path.suffix == ".css"))
    print("\n".join(problems) or f"Checked {len(texts)} templates, scripts and styles")
    return 1 if problems or not texts else 0


if __name__ == "__main__":
    sys.exit(main())
