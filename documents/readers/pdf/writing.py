"""Writes the words of a line as text, with the marks that carry meaning."""

import re
from itertools import groupby, pairwise
from operator import attrgetter

from .. import marks
from .bidi import in_logical_order
from .lines import Line, Phrase
from .words import RIGHT_TO_LEFT, Style, Word

# This marks a hyphen at a line's end until hyphens.py decides whether it belongs to the word.
BREAK_HYPHEN = "\ufffe"
UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
UNSIGNED_AMOUNT = re.compile(r"(?:[$€£¥]|[A-Z]{3} )? ?\d[\d.,' ]*(?:[%$€£¥]|(?<= )[A-Z]{3})?")
LINK_AT_END = re.compile(r"\]\([^\s()]+\)$")
ADDRESS = re.compile(r"://|www\.|@|\.[a-z]{2,}/")
LONGEST_LINK = 500
RED_REMARK = "[in red]"


def line_text(line: Line) -> str:
    if len(line) == 1 and not line[0].has_leader:
        return phrase_text(line[0])
    texts = [phrase_text(phrase) + (" ...." if phrase.has_leader else "") for phrase in line]
    return " ".join(reversed(texts) if is_right_to_left(line) else texts)


def is_right_to_left(phrases: list[Phrase]) -> bool:
    text = "".join([phrase.text for phrase in phrases])
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def phrase_text(phrase: Phrase) -> str:
    words = phrase.words
    if not phrase.text.isascii() and RIGHT_TO_LEFT.search(phrase.text):
        return in_logical_order(words)
    text = plain_text(phrase) if is_plain(phrase) else marked_text(phrase)
    # Financial statements may show a loss by its colour alone.
    return f"{text} {RED_REMARK}" if words[-1].style.red and UNSIGNED_AMOUNT.fullmatch(text) else text


def is_plain(phrase: Phrase) -> bool:
    baseline = phrase.baseline
    return not [word for word in phrase.words if word.struck or word.link or word.style.baseline != baseline]


def plain_text(phrase: Phrase) -> str:
    words, narrow = phrase.words, 0.12 * phrase.size
    if phrase.text.isascii() and not [b for a, b in pairwise(words) if b.continues or b.left - a.right < narrow]:
        return phrase.text
    return "".join(spaced(words))


def spaced(words: list[Word]) -> list[str]:
    return [words[0].text, *(" " + word.text if has_space(last, word) else word.text for last, word in pairwise(words))]


def has_space(before: Word, after: Word) -> bool:
    gap = (after.left - before.right) / max(after.style.size, before.style.size)
    if UNSPACED_SCRIPT.match(after.text) and UNSPACED_SCRIPT.match(before.text[-1]):
        return gap > 0.45
    if after.continues or (after.style.font.monospaced and before.style.font.monospaced):
        return not -0.4 < gap < 0.25
    if not -0.4 < gap < 0.1:
        return True
    if after.style.size != before.style.size:
        return False
    if after.order != before.order + len(before.text) + 1:
        return before.text[-1].isdigit() and after.text[0].isdigit() and abs(after.order - before.order) > 20
    # A space was drawn. It may take no room, or its room may be filled by a letter that leans over it.
    return gap > 0.04 or before.style.font.italic or after.style.font.italic or before.text[-1] == "f"


def height_on_line(style: Style, phrase: Phrase) -> int:
    """Return 1 for raised text, -1 for lowered text, and 0 otherwise."""
    rise = (phrase.baseline - style.baseline) / phrase.size
    if style.invisible or style.size > (0.92 if abs(rise) < 0.3 else 1.01) * phrase.size:
        return 0
    return 1 if rise > 0.15 else -1 if rise < -0.08 else 0


def marked_text(phrase: Phrase) -> str:
    pieces = dict(zip(phrase.words, spaced(phrase.words), strict=True))
    text = ""
    for (link, struck), alike in groupby(phrase.words, attrgetter("link", "struck")):
        run = ""
        for height, level in groupby(alike, lambda word: height_on_line(word.style, phrase)):
            piece = "".join(pieces[word] for word in level)
            run += marks.raised(piece) if height > 0 else marks.lowered(piece) if height < 0 else piece
        run = marks.struck(run) if struck else run
        text += marks.link(run, link) if link else run
    return text


def join_lines(text: str, next_line: str) -> str:
    """Join two lines of one sentence."""
    if next_line[0] == "[" and (link := LINK_AT_END.search(text[-LONGEST_LINK:])) and link[0] in next_line:
        return join_lines(text.removesuffix(link[0]), next_line[1:])
    if text.endswith("\xad"):
        return text[:-1] + next_line
    if text[-1] in "-‐" and text[-2:-1].isalnum():
        is_broken_word = text[-2].isalpha() and next_line[0].isalpha() and text[-2].islower() == next_line[0].islower()
        is_in_address = ADDRESS.search(text[-LONGEST_LINK:].rpartition(" ")[2])
        return (text[:-1] + BREAK_HYPHEN if is_broken_word and not is_in_address else text) + next_line
    if UNSPACED_SCRIPT.match(text[-1]) and UNSPACED_SCRIPT.match(next_line):
        return text + next_line
    return f"{text} {next_line}"
