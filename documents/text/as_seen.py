"""Markdown as its reader sees it. A parser would not tell where in the source each character stood."""

import re
from bisect import bisect_right
from collections.abc import Iterator

LINK_TARGET = r"""\((?:<[^>\n]{0,2000}>|(?:[^\s()]|\([^\s()]{0,200}\)){0,2000})(?: "[^"\n]{0,200}")?\)"""
FENCE = r"^```[^\n]{0,100}\n(?P<fence>.{0,20000}?)^```"
# The marks around these are dropped, and what they hold is taken as it stands.
LITERAL = rf"{FENCE}|`(?P<code>[^`\n]{{1,500}})`|\\(?P<escaped>[^\w\s]|_)|(?P<entity>&)amp;"
EMPHASIS = (
    # After a letter, most of these are no marks: x**2, 2*3, snake_case.
    r"(?<![*_~])(?!(?<=[A-Za-z0-9)])(?:\*\*?\d|\*(?!\*)|_))"
    r"(?P<mark>(?P<one>[*_]|~(?=~))(?P=one){0,2})(?!\s|(?P=one))"
    # It ends with its cell or paragraph, and at the next opener, which keeps matching linear.
    r"(?P<emphasis>(?:(?!\s(?P=mark)\w)(?:[^\n|]|\n(?!\n))){1,1000}?)"
    r"(?<=[^\s\\])(?P=mark)(?![*]|(?<=_)[A-Za-z0-9_])"
)
# A link by reference must have words on both sides, which [1][2] and a[i][j] have not.
LINK = rf"!?\[(?P<link>[^\[\]\n]{{1,500}})\](?:{LINK_TARGET}|(?<=[a-z]{{2}}\])\[[A-Za-z][^\]\n]{{0,40}}\])"
LONE_MARK = r"</?(?:u|b|i|em|strong|sup|sub)>|^#{1,6} |(?<= )#{1,6}$|^> "
FORMATTING = re.compile(rf"(?=[`*_~!\[<\\#>&])(?:{LITERAL}|{EMPHASIS}|{LINK}|{LONE_MARK})", re.M | re.S)
RULE = re.compile(r"^ *(?:\|?(?: *:?-{3,}:? *\|)+(?: *:?-{3,}:?)?|-{3,}|={3,}) *$\n?", re.M)
BETWEEN_CELLS = re.compile(r"(?<!\\)\|(?: *\|)*")
# Where a text was cut inside bold words, one of their marks is left.
CUT_BOLD = re.compile(r"^\*\*(?=\w)|(?<=[^\s*])\*\*$|(?<= )\*\*(?=\w[^*\n]*…$)|\A(…[^*\n]*[^\s*])\*\*(?!\w)", re.M)


def marks_in(text: str, start: int, stop: int, strikes: bool, depth: int = 3) -> Iterator[tuple[int, int]]:
    """Yield the spans that only format the text, in order."""
    for found in FORMATTING.finditer(text[start:stop]):
        inner = next((name for name in ("fence", "code", "escaped", "entity", "emphasis", "link") if found[name]), None)
        if inner is None:
            yield start + found.start(), start + found.end()
            continue
        is_dropped = strikes or found["one"] != "~"
        yield from [(start + found.start(), start + found.start(inner))] * is_dropped
        if inner in {"emphasis", "link"} and depth:
            yield from marks_in(text, start + found.start(inner), start + found.end(inner), strikes, depth - 1)
        yield from [(start + found.end(inner), start + found.end())] * is_dropped


class AsSeen:
    """A text without its marks of emphasis, headings and links, and with `strikes` of struck words too."""

    def __init__(self, source: str, *, strikes: bool = True) -> None:
        source, pieces, done = source.replace("<br>", "    "), [], 0
        # Each piece that is kept starts at these positions, in the text and in its source.
        self.starts, self.source_starts = [0], [0]
        for start, stop in marks_in(source, 0, len(source), strikes):
            pieces.append(source[done:start])
            self.starts.append(self.starts[-1] + start - done)
            self.source_starts.append(done := stop)
        self.text = "".join([*pieces, source[done:]])

    def in_source(self, position: int) -> int:
        piece = bisect_right(self.starts, position) - 1
        return self.source_starts[piece] + position - self.starts[piece]

    def span_in_source(self, start: int, stop: int) -> tuple[int, int]:
        return self.in_source(start), self.in_source(stop - 1) + 1


def as_row(line: str) -> str:
    return BETWEEN_CELLS.sub(" · ", line.strip(" |")) if line.startswith("|") or " | " in line else line


def as_words(markdown: str) -> str:
    """Return a piece of Markdown for a snippet, with dots between the cells of a table. Struck words keep their ~~."""
    pieces = re.split(FENCE, markdown, flags=re.M | re.S)
    for index in range(0, len(pieces), 2):
        lines = re.sub(r" *\|\n(?=\|)", ";\n", RULE.sub("", pieces[index])).split("\n")
        pieces[index] = CUT_BOLD.sub(r"\1", AsSeen("\n".join(map(as_row, lines)), strikes=False).text)
    return "".join(pieces)
