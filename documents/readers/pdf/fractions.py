"""Writes a fraction that is set above and below a bar as one word of its line, such as (a + b)/12."""

import re

from .drawings import Rules
from .geometry import Box, bounding_box, centre, partition
from .lines import LEFT, Phrase
from .word_index import WordIndex
from .words import Word
from .writing import phrase_text

LONGEST_BAR, REACH = 320, 24  # points
MOST_BARS = 1000  # More on one page are a drawing.
NEEDS_NO_BRACKETS = re.compile(r"[$€£]?[\d.,]+%?|[^\W\d]+[⁰-⁹¹²³₀-₉]*|.")


def with_fractions(words: list[Word], rules: Rules) -> tuple[list[Word], Rules]:
    """Return the words, and the rules that are no fraction's bar."""
    short = [rule for rule in rules.horizontal if rule.width < LONGEST_BAR]
    if not 0 < len(short) < MOST_BARS:
        return words, rules
    index = WordIndex(words)
    replaced: dict[Word, Word | None] = {}
    bars = set()
    for bar in short:
        near = index.between(bar.top - REACH, bar.top + REACH)
        if not (beside := next((word for word in near if is_beside(word, bar)), None)):
            continue
        own = terms_at(bar, near)
        above, below = partition(sorted(own, key=LEFT), lambda word: word.style.baseline < bar.top)  # noqa: B023
        if (
            is_fraction(above, below, bar)
            and replaced.keys().isdisjoint(own)
            and not any(map(bar.grown(2).touches, rules.vertical))
        ):
            first = min(own, key=lambda word: word.order)
            left, right = spaced_from([word for word in near if is_beside(word, bar)], bar)
            replaced |= dict.fromkeys(own)
            replaced[first] = Word(f"{term(above)}/{term(below)}", left, right, beside.style, first.order)
            bars.add(bar)
    if not bars:
        return words, rules
    kept = [new for word in words if (new := replaced.get(word, word))]
    return kept, rules._replace(horizontal=[rule for rule in rules.horizontal if rule not in bars])


def is_beside(word: Word, bar: Box) -> bool:
    """A fraction's bar is level with the middle of its line. A table's rule lies between two lines."""
    size = word.style.size
    return 0.1 < (word.style.baseline - bar.top) / size < 0.55 and (
        -0.2 < (bar.left - word.right) / size < 1.5 or -0.2 < (word.left - bar.right) / size < 1.5
    )


def terms_at(bar: Box, near: list[Word]) -> list[Word]:
    """Return the words just above and below the bar, with their raised and lowered signs."""
    over = [word for word in near if bar.left < centre(word) < bar.right]
    styles = {word.style for word in over if -0.95 < (word.style.baseline - bar.top) / word.style.size < 1.5}
    return [
        word
        for word in over
        if any(word.style.size <= size and abs(word.style.baseline - y) < 0.55 * size for _, size, y, *_ in styles)
    ]


def spaced_from(neighbours: list[Word], bar: Box) -> tuple[float, float]:
    """Leave room for a space beside a letter or a digit, or else 2 3/4 would read as 23/4."""
    left, right = bar.left, bar.right
    for word in neighbours:
        if word.left < bar.left and word.text[-1].isalnum():
            left = max(left, word.right + 0.2 * word.style.size)
        elif word.left > bar.left and word.text[0].isalnum():
            right = min(right, word.left - 0.2 * word.style.size)
    return min(left, right), right


def is_fraction(above: list[Word], below: list[Word], bar: Box) -> bool:
    """Both terms are centred on the bar, which is about as long as the longer."""
    if not (above and below):
        return False
    boxes, size = [bounding_box(above), bounding_box(below)], max(word.style.size for word in above)
    return (
        all(abs(centre(box) - centre(bar)) < 0.5 * size and box.height < 1.7 * size for box in boxes)
        and -0.3 * size < bar.width - max(box.width for box in boxes) < 2.5 * size
        and max(word.style.baseline for word in below) > bar.top + 0.55 * size
    )


def term(words: list[Word]) -> str:
    text = phrase_text(Phrase.of(words))
    return text if NEEDS_NO_BRACKETS.fullmatch(text) else f"({text})"
