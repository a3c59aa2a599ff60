"""Groups a page's words into phrases, so that a wide gap or a rule ends each."""

import re
from bisect import bisect_left

from .geometry import Box, centre
from .lines import (
    BULLETS,
    CURRENCY,
    LEADING_SIGNS,
    LEFT,
    Line,
    Phrase,
    is_list_item,
    is_note_mark,
    is_typed_rule,
    lines_of,
)
from .words import ACCENTS, LEADER, Word, accented

# In units of the type size. A space is about 0.3 wide, and 0.6 on a typewriter.
WIDE_GAP, WIDE_MONOSPACED_GAP = 0.7, 1.0
WIDEST_JUSTIFIED_GAP = 2.5
DRAWN_APART = 150  # characters
NUMBER_ENDING = re.compile(r"\)?%\)?|\)")


class VerticalRules:
    def __init__(self, rules: list[Box]) -> None:
        self.rules, self.places = rules, [rule.left for rule in rules]

    def separate(self, before: Word, after: Word) -> bool:
        between = self.rules[bisect_left(self.places, before.right - 1) : bisect_left(self.places, after.left + 1)]
        return bool(between) and any(
            rule.top < after.style.baseline - 0.3 * after.style.size < rule.bottom for rule in between
        )


def phrases_of(words: list[Word], vertical_rules: list[Box]) -> list[Phrase]:
    """The words come in the order of drawing, which keeps text that is printed over other text apart from it."""
    runs: list[list[Word]] = []
    verticals = VerticalRules(vertical_rules)
    last = None
    for word in words:
        style = word.style
        is_leader = word.text[0] in ".·…-" and LEADER.fullmatch(word.text)
        if (
            last
            and not is_leader
            and -0.4 < (word.left - last.right) / style.size < WIDE_GAP
            and (
                style is last.style
                or abs(style.baseline - last.style.baseline) < 0.55 * max(style.size, last.style.size)
            )
            and not (vertical_rules and verticals.separate(last, word))
        ):
            runs[-1].append(word)
        else:
            runs.append([word])
        last = None if is_leader else word
    lines = lines_of([Phrase.of(run) for run in runs])
    return [phrase for line in lines for phrase in rejoined(line, verticals)]


def rejoined(line: Line, verticals: VerticalRules) -> Line:
    """Joins what belongs together though it was drawn apart, and drops what was drawn twice."""
    if len(line) == 1 or is_typed_rule(line):
        return line
    # Financial statements put $ at a cell's left edge, close to the previous figure. Others put it after the figure.
    signs_lead = line[-1].text[-1] not in LEADING_SIGNS
    if signs_lead:
        line = [part for phrase in line for part in phrase.parts(opens_next_amount)]
    groups, stretched = [line[:1]], justified_words(line)
    for phrase in line[1:]:
        last = groups[-1][-1]
        if is_leader_after(last, phrase):
            last.has_leader = True
        elif phrase.text != last.text or not is_overprint(phrase.words[0], last.words[0]):
            is_separate = (
                last.has_leader
                or not (phrase in stretched or belong_together(last, phrase))
                or (signs_lead and opens_next_amount(last.words[-1], phrase.words[0]))
                or is_gutter_between(last, phrase)
                or verticals.separate(last.words[-1], phrase.words[0])
            )
            if is_separate:
                groups.append([])
            groups[-1].append(phrase)
    return [group[0] if len(group) == 1 else merged(group) for group in groups]


def opens_next_amount(before: Word, word: Word) -> bool:
    return word.text in LEADING_SIGNS and (before.text[-1].isdigit() or before.text[-1] in ")%—")


def is_leader_after(label: Phrase, phrase: Phrase) -> bool:
    """A few dots or dashes that stand alone in a cell say that it has no value."""
    is_long = len(phrase.text) > 8 or phrase.left - label.right < label.size
    return phrase.text[0] in ".·…-" and is_long and bool(LEADER.fullmatch(phrase.text))


def merged(phrases: list[Phrase]) -> Phrase:
    words = sorted((word for phrase in phrases for word in phrase.words), key=LEFT)
    kept = words[:1]
    for word in words[1:]:
        if is_overprint(kept[-1], word):
            kept[-1] = word
        elif not (is_overprint(word, kept[-1]) or takes_accent(kept[-1], word)):
            kept.append(word)
    phrase = Phrase.of(kept)
    phrase.right, phrase.has_leader = max(part.right for part in phrases), phrases[-1].has_leader
    return phrase


def is_overprint(word: Word, other: Word) -> bool:
    """Whether it only repeats the other, or a part of the other, at the same place."""
    slack = min(0.2 * word.style.size, (word.right - word.left) / 2)
    return (
        word.text in other.text
        and other.left - slack < word.left
        and word.right < other.right + slack
        and abs(word.top - other.top) < slack
    )


def takes_accent(word: Word, accent: Word) -> bool:
    """Put an accent that was drawn later onto the nearest letter that takes it, and return whether one did."""
    if accent.text not in ACCENTS or not word.left < centre(accent) < word.right:
        return False
    place = (centre(accent) - word.left) / (word.right - word.left) * len(word.text) - 0.5
    for index in sorted(range(len(word.text)), key=lambda index: abs(index - place))[:2]:
        if len(letter := accented(word.text[index], accent.text)) == 1:
            word.text = word.text[:index] + letter + word.text[index + 1 :]
            return True
    return False


def is_gutter_between(before: Phrase, after: Phrase) -> bool:
    """Columns may be hardly more than a space apart, but are drawn one after the other."""
    is_drawn_apart = (
        abs(after.order - before.words[-1].order) > DRAWN_APART and after.left - before.right > 0.35 * after.size
    )
    return (
        is_drawn_apart
        and (max(len(before.words), len(after.words)) > 2 or before.is_value)
        and not is_list_item([before, after])
    )


def belong_together(before: Phrase, after: Phrase) -> bool:
    gap = (after.left - before.right) / max(before.size, after.size)
    if gap < (WIDE_MONOSPACED_GAP if after.words[0].style.font.monospaced else WIDE_GAP):
        # Two long phrases that overlap are two texts, such as one that overflows its cell.
        return gap > -1 or min(len(before.words), len(after.words)) == 1 or not interleave(before, after)
    is_in_text = len(before.words) + len(after.words) > 5 and not after.is_value
    if before.text[-1] in ".,;:?!" and is_in_text and before.gap_in_sentence(after) < 1.3:
        return True  # the space after a full stop is often wider than the others
    if CURRENCY.fullmatch(before.text):
        return gap < 12 and after.is_value and not CURRENCY.fullmatch(after.text)
    if before.text in BULLETS:
        return gap < 3 and len(after.text) > 2
    return gap < 2 and (is_note_mark(after, before) or (before.is_value and bool(NUMBER_ENDING.fullmatch(after.text))))


def interleave(one: Phrase, other: Phrase) -> bool:
    return any(
        min(word.right, rival.right) - max(word.left, rival.left) > 0.5 * one.size
        and word.text not in rival.text
        and rival.text not in word.text
        for word in one.words
        for rival in other.words
    )


def justified_words(line: Line) -> set[Phrase]:
    """Find the words of a justified line: its gaps are equal, though the words' widths are not."""
    found = set()
    for before, word, after in zip(line, line[1:], line[2:], strict=False):
        gap, next_gap = before.gap_in_sentence(word), word.gap_in_sentence(after)
        if (
            gap < WIDEST_JUSTIFIED_GAP
            and abs(gap - next_gap) < 0.06
            and len(word.words) == 1
            and (word.text[0].islower() or after.text[0].islower())
            and word.text not in (before.text, after.text)
        ):
            found |= {word, after}
    return found
