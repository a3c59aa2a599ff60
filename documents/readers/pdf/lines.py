"""Words that follow each other closely are a phrase, and phrases side by side are a line."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter

from .words import ASCENT, DESCENT, Style, Word

LEADING_SIGNS = {"$", "£", "¥", "₹"}
CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹]\(?|[(<>≤≥±]")
VALUE = re.compile(
    r"\W*(?:[A-Z]{1,2}[$€£¥]\W*)?\d[\d\W]*(?:[a-zA-Z]{1,2}\W*)?|[-–—−.…*†‡#xX☒☐✓✗$% ]+|\(?(?i:n\.?/?[am]\.?|[dsxz])\)?"
)
BULLETS = "•◦▪▫■□●○◆◇❖➢►▶‣⁃·∙⬧⧫"
LIST_LABEL = re.compile(
    rf"[{BULLETS}\ufffd☒☐✓*†‡§o–—-]{{1,3}}|[(\[]?(?:\d{{1,3}}|[a-zA-Z]|[ivxIVX]{{1,5}})[.)\]]|(?:\d{{1,2}}|[A-Z])(?:\.\d{{1,2}})+\.?"
    r"|(?i:item|note|section|article|part) [\dIVX.]+[A-Z]?[.:]|(?i:notes?|sources?):"
)
TYPED_RULE = re.compile(r"[-=_─+| ]*(?:[-=_─]{4})[-=_─+| ]*")
JOINING_WORDS = {"a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "per", "the", "to", "with"}
LEFT = attrgetter("left")


@dataclass(slots=True, eq=False)
class Phrase:
    words: list[Word]
    text: str  # without marks, for judging what kind of phrase it is
    left: float
    right: float
    baseline: float
    size: float
    top: float
    bottom: float
    order: int
    has_leader: bool = False  # a row of dots leads from it to the next phrase

    @classmethod
    def of(cls, words: list[Word]) -> "Phrase":
        first, last = words[0], words[-1]
        style = first.style if first.style is last.style and len(words) < 3 else main_style(words)
        size, baseline = style.size, style.baseline
        text = " ".join([word.text for word in words])
        top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
        # A currency sign may stand far from its figure, and closer to the column before.
        left = words[1].left if first.text in LEADING_SIGNS and len(words) > 1 else first.left
        return cls(words, text, left, last.right, baseline, size, top, bottom, first.order)

    def gap_in_sentence(self, after: "Phrase") -> float:
        """Return the gap in units of the type size, or infinity unless the other phrase was drawn next."""
        last = self.words[-1]
        return (
            (after.left - self.right) / after.size if 0 <= after.order - last.order <= len(last.text) + 4 else math.inf
        )

    def parts(self, is_boundary: Callable[[Word, Word], bool]) -> list["Phrase"]:
        runs = [self.words[:1]]
        for before, after in pairwise(self.words):
            if is_boundary(before, after):
                runs.append([])
            runs[-1].append(after)
        return [self] if len(runs) == 1 else [Phrase.of(run) for run in runs]

    @property
    def is_value(self) -> bool:
        """Whether it is a number, or a sign such as a dash in a number's place."""
        last = self.words[-1]
        has_note = last.style.size < 0.85 * self.size
        return reads_as_value(self.text.removesuffix(last.text) if has_note else self.text)


Line = list[Phrase]


@lru_cache(maxsize=1024)
def reads_as_value(text: str) -> bool:
    return bool(VALUE.fullmatch(text))


def main_style(words: list[Word]) -> Style:
    """Return the style of the ordinary text, not that of a superscript, a large bullet or an initial."""
    style = words[0].style
    if style is words[-1].style is words[len(words) // 2].style:
        return style
    longest = max(words, key=lambda word: len(word.text))
    if len(words) > 8 and words[len(words) // 2].style.size == longest.style.size:
        return longest.style
    return max(
        words, key=lambda word: (not word.style.font.symbolic and any(map(str.isalnum, word.text)), word.style.size)
    ).style


def is_typed_rule(line: Line) -> bool:
    return all(TYPED_RULE.fullmatch(phrase.text) for phrase in line)


def lines_of(phrases: list[Phrase]) -> list[Line]:
    lines: list[Line] = []
    main = None
    for phrase in sorted(phrases, key=attrgetter("baseline")):
        if main and (phrase.baseline == main.baseline or are_level(main, phrase)):
            lines[-1].append(phrase)
            if phrase.size > main.size:
                main = phrase
        else:
            lines.append([phrase])
            main = phrase
    for line in lines:
        line.sort(key=LEFT)
    return lines


def are_level(upper: Phrase, lower: Phrase) -> bool:
    step = lower.baseline - upper.baseline
    if is_note_mark(upper, lower):
        return step < 0.7 * lower.size
    smaller, larger = sorted([upper.size, lower.size])
    return step < min(0.45 * larger, 0.7 * smaller)


def is_note_mark(mark: Phrase, text: Phrase) -> bool:
    return mark.size < 0.85 * text.size and len(mark.text) <= 6 and mark.baseline < text.baseline - 0.1 * text.size


def is_list_item(line: Line) -> bool:
    """A number or a bullet before a text is no column of a table."""
    if len(line) != 2 or line[1].is_value:
        return False
    label, text = line
    return is_note_mark(label, text) or bool(LIST_LABEL.fullmatch(label.text))
