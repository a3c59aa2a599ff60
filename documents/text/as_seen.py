"""Markdown as its reader sees it. A parser would not tell where in the source each character stood."""

import re
from bisect import bisect_right
from collections.abc import Iterator

# Code is matched only to be skipped. Stars between a word and a digit are a power or a product, as in x**2.
FORMATTING = re.compile(
    r"(?=[`*_~\[<\\#>])(?:(?P<fence>^```.{0,20000}?^```)"
    r"|`(?P<code>[^`\n]{1,500})`"
    r"|(?<![*_~])(?!(?<=[A-Za-z0-9)])(?:\*\*?\d|\*(?!\*)|_))(?P<mark>\*{1,3}|_{1,3}|~~)(?=[^\s*_]|\*\*|_)"
    r"(?P<emphasis>(?:[^\n|]|\n(?!\n)){1,1000}?)(?<=\S)(?P=mark)(?![*]|(?<=_)[A-Za-z0-9_])"
    r"|\[(?P<link>[^\[\]\n]{1,500})\]\([^\s)]{0,2000}\)"
    r"|</?(?:u|s|sup|sub)>|\\(?=[^\w\s])|^#{1,6} |^> )",
    re.M | re.S,
)
RULE_OF_A_TABLE = re.compile(r"^ *\|?(?: *:?-{3,}:? *\|)+(?: *:?-{3,}:?)? *$", re.M)
BETWEEN_CELLS = re.compile(r"(?<!\\)\|(?: *\|)*")
# Where a text was cut inside bold words, one of their marks is left.
UNPAIRED_BOLD = re.compile(r"(?<![^\s…])\*\*(?=\w)|(?<=[^\s*])\*\*(?![^\s…,.;:])")


def marks_in(text: str, start: int, stop: int, depth: int = 3) -> Iterator[tuple[int, int]]:
    """Yield the spans that only format the text, in order."""
    for found in FORMATTING.finditer(text[start:stop]):
        inner = next((name for name in ("code", "emphasis", "link") if found[name]), None)
        if inner:
            yield start + found.start(), start + found.start(inner)
            if inner != "code" and depth:
                yield from marks_in(text, start + found.start(inner), start + found.end(inner), depth - 1)
            yield start + found.end(inner), start + found.end()
        elif not found["fence"]:
            yield start + found.start(), start + found.end()


class AsSeen:
    """A text without its marks of emphasis, headings and links."""

    def __init__(self, source: str) -> None:
        source, pieces, done = source.replace("<br>", "    "), [], 0
        # Each piece that is kept starts at these positions, in the text and in its source.
        self.starts, self.source_starts = [0], [0]
        for start, stop in marks_in(source, 0, len(source)):
            pieces.append(source[done:start])
            self.starts.append(self.starts[-1] + start - done)
            self.source_starts.append(done := stop)
        self.text = "".join([*pieces, source[done:]])

    def in_source(self, position: int) -> int:
        piece = bisect_right(self.starts, position) - 1
        return self.source_starts[piece] + position - self.starts[piece]

    def span_in_source(self, start: int, stop: int) -> tuple[int, int]:
        return self.in_source(start), self.in_source(stop - 1) + 1


def as_words(markdown: str) -> str:
    """Return a piece of Markdown for a snippet, with dots between the cells of a table."""
    rows = (
        BETWEEN_CELLS.sub(" · ", line.strip(" |")) if line.startswith("|") or " | " in line else line
        for line in RULE_OF_A_TABLE.sub("", markdown).split("\n")
    )
    return UNPAIRED_BOLD.sub("", AsSeen("\n".join(rows)).text)
