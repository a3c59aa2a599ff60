"""Lines of running text become paragraphs, list items and headings."""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from ..numerals import MEANINGFUL_BULLETS
from .geometry import PlacedRows
from .lines import BULLETS, JOINING_WORDS, LIST_LABEL, Line, Phrase
from .words import Word
from .writing import is_right_to_left, join_lines, line_text

# A heading of each level is at least this many times the size of the running text.
HEADING_SIZES = (1.7, 1.35, 1.14)
LONGEST_HEADING = 200
PLAIN_BULLETS = "".join(mark for mark in BULLETS if mark not in MEANINGFUL_BULLETS)
BULLET = re.compile(rf"^[{PLAIN_BULLETS}] ?(?=[^\W\d]{{2}})")  # before a figure, a dash would read as a minus
EMPHASIS = re.compile(r"\*\*|</?u>")
# These would make the line a heading or a row of a table.
MARKUP_START = re.compile(r"#+ |\|")


class Passage(NamedTuple):
    """Text up to a line break that its author meant."""

    text: str
    size: float = 0  # 0 for what cannot be a heading
    opens_paragraph: bool = True
    rows: PlacedRows = ()  # of a table, or of a line that may be a table's row

    def markdown(self, body_size: float) -> str:
        level = next((level for level, scale in enumerate(HEADING_SIZES, 1) if self.size >= scale * body_size), 0)
        text = (
            f"{'#' * level} {EMPHASIS.sub('', self.text)}" if level and len(self.text) <= LONGEST_HEADING else self.text
        )
        return ("\n\n" if self.opens_paragraph else "\n") + text

    def unmarked(self) -> "Passage":
        """Text that runs across the page's direction labels an axis or stamps a margin, and is no heading."""
        return Passage(EMPHASIS.sub("", self.text), 0, self.opens_paragraph) if self.size else self


def passages(lines: list[Line], left: float, right: float) -> list[Passage]:
    """`left` and `right` are the column's edges."""
    if not lines:
        return []
    mains = [main_phrase(line) for line in lines]
    steps = sorted((below.baseline - above.baseline) / below.size for above, below in pairwise(mains))
    usual_step = min(max(steps[len(steps) // 4], 1.15), 2.4) if len(steps) > 3 else 1.3
    paragraphs = [lines[:1]]
    for (above, below), line in zip(pairwise(mains), lines[1:], strict=True):
        smaller, larger = sorted([above.size, below.size])
        if below.baseline - above.baseline > 1.22 * usual_step * larger or larger > 1.12 * smaller:
            paragraphs.append([])
        paragraphs[-1].append(line)
    return [passage for paragraph in paragraphs for passage in unwrapped(paragraph, left, right)]


def main_phrase(line: Line) -> Phrase:
    return line[0] if len(line) == 1 else max(line, key=lambda phrase: len(phrase.text))


def unwrapped(paragraph: list[Line], left: float, right: float) -> list[Passage]:
    margin = max([line[-1].right for line in paragraph])
    runs = [paragraph[:1]]
    for above, below in pairwise(paragraph):
        if not wraps(above, below, margin, right - left):
            runs.append([])
        runs[-1].append(below)
    return [Passage(emphasised(run), main_phrase(run[0]).size, run is runs[0]) for run in runs]


def wraps(above: Line, below: Line, margin: float, column_width: float) -> bool:
    """Whether the upper line ends only because the next word did not fit."""
    end, start = above[-1], below[0]
    last, first = end.words[-1], start.words[0]
    if len(above) > 2 or above[0].has_leader or (last.text[-1].isdigit() and first.text.lstrip("-−")[:1].isdigit()):
        return False
    if last.style.font.monospaced and first.style.font.monospaced and above[0].words[0].style.font.monospaced:
        return last.text[-1] == "-" and last.text[-2:-1].isalpha()
    if last.text[-1] in "-‐\xad" and first.text[0].islower():
        return True
    if LIST_LABEL.fullmatch(first.text) and (first.text in BULLETS or not last.text[-1].islower()):
        return False
    if last.style.bold != first.style.bold and not first.text[0].islower():
        return False
    width = end.right - above[0].left
    if is_right_to_left(above):
        return width > 0.8 * column_width
    is_full = end.right + min(first.right - first.left, 12 * start.size) + 2 * start.size > margin
    is_long = width > max(0.6 * column_width, 14 * end.size)
    return is_full and (is_long or (len(end.words) > 1 and (first.text[0].islower() or last.text in JOINING_WORDS)))


def emphasised(lines: list[Line]) -> str:
    """Keep only emphasis that opens a passage, which may be a heading. Any other would break up the text."""
    text = line_text(lines[0])
    for line in lines[1:]:
        text = join_lines(text, line_text(line))
    first = lines[0][0].words[0]
    if first.style.bold or first.underlined:
        words = [word for line in lines for phrase in line for word in phrase.words]
        text = with_opening_marked(text, words)
    return BULLET.sub("- ", escaped(text))


def escaped(line: str) -> str:
    return "\\" + line if MARKUP_START.match(line) else line


def with_opening_marked(text: str, words: list[Word]) -> str:
    is_bold = words[0].style.bold
    before, after = ("**", "**") if is_bold else ("<u>", "</u>")
    opening = list(takewhile(lambda word: word.style.bold if is_bold else word.underlined, words))
    if not any(word.text.strip("*") for word in opening):
        return text
    if len(opening) == len(words):
        return before + text + after
    found = re.match(" ?".join(re.escape(word.text) for word in opening) + r"(?<!:)\.?(?= [^a-z])", text)
    return before + found[0] + after + text[found.end() :] if found else text
