"""Puts together the words of a heading whose letters are spaced so widely that each passes for a word."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from statistics import median

from .phrases import WIDE_GAP
from .words import RIGHT_TO_LEFT, Word
from .writing import UNSPACED_SCRIPT

WIDEST_SPACING, KERNED_SPACING, EVEN = 2.0, 0.3, 0.15  # of the type size
FEWEST_LETTERS = 4
LONGEST_PIECE = 3  # Kerning keeps some letters together.
MONTH_INITIALS = "jfmamjjasond"
LONE_LETTERS = re.compile(r" [^\W\d] +[^\W\d] +\S ")
VOWEL = re.compile(r"[aeiouy]|[^\x00-\u036f]")


def with_spaced_letters_joined(words: list[Word]) -> list[Word]:
    if not LONE_LETTERS.search(" ".join(["", *map(attrgetter("text"), words), ""])):
        return words
    # Uneven pieces are tried first. What they leave may still hold a run of single letters.
    for longest in LONGEST_PIECE, 1:
        result: list[Word] = []
        done, usual_size = 0, 0.0
        for start, stop in runs_of_letters(words, longest):
            usual_size = usual_size or median(word.style.size for word in words for _ in word.text)
            run = words[start:stop]
            if text := spelt_by(run, is_large=run[0].style.size > 1.1 * usual_size):
                result += [*words[done:start], Word(text, run[0].left, run[-1].right, run[0].style, run[0].order)]
                done = stop
        words = result + words[done:]
        if not usual_size:
            break
    return words


def runs_of_letters(words: list[Word], longest: int) -> Iterator[tuple[int, int]]:
    lengths = bytes([min(len(word.text), 9) for word in words])
    for found in re.finditer(b"[\1-%c]{3,}" % longest, lengths):
        start, end = found.span()
        for stop in range(start + 1, end + 1) if found[0].count(1) > 2 else ():
            if stop == end or not follows(words[stop - 1], words[stop]):
                if stop - start > 2:
                    yield start, stop
                start = stop


def follows(before: Word, after: Word) -> bool:
    return before.style == after.style and 0 < gap_between(before, after) < 2.5 * WIDEST_SPACING


def gap_between(before: Word, after: Word) -> float:
    return (after.left - before.right) / after.style.size


def spelt_by(run: list[Word], *, is_large: bool) -> str:
    """Return nothing for letters that stand for themselves, as in a formula or the cells of a table."""
    gaps = [gap_between(*pair) for pair in pairwise(run)]
    spacing = sorted(gaps)[len(gaps) // 3]
    text = "".join(" " * (gap > spacing + EVEN) + word.text for gap, word in zip([0, *gaps], run, strict=True))
    if not min(gaps) + 2 * EVEN > spacing < WIDEST_SPACING or RIGHT_TO_LEFT.search(text):
        return ""
    if UNSPACED_SCRIPT.match(text):
        return text if is_large and len(text.replace(" ", "")) == len(run) else ""
    is_heading = is_large or text.isupper()
    single = sum(len(word.text) == 1 and word.text.isalpha() for word in run)
    is_kerned = any(len(word.text) > 1 for word in run)
    if is_kerned and not (is_heading and spacing < KERNED_SPACING and single > 0.6 * len(run)):
        return ""
    if is_heading and text.isalpha() and all(word.continues for word in run[1:]):
        return text  # It was drawn as one word.
    could_be_cells = spacing > WIDE_GAP and not is_large
    if single < max(FEWEST_LETTERS + 2 * could_be_cells, len(run) / 2) or (run[0].style.font.italic and not is_heading):
        return ""
    return text if reads_as_words(text) else ""


def reads_as_words(text: str) -> bool:
    """Grades, initials and stretches of the alphabet do not."""
    words = re.findall(r"[^\W\d_]+", text)
    letters = "".join(words).lower()
    in_sequence = sum(ord(after) - ord(before) == 1 for before, after in pairwise(letters))
    return (
        max(map(len, words)) > 2
        and all(word.isupper() or word[1:] == word[1:].lower() for word in words)
        and len(set(letters)) > min(len(letters) / 2, 4)
        and not set(letters) <= set("abcdef")
        and letters not in 2 * MONTH_INITIALS
        and 2 * in_sequence < len(letters) - 1
        and 6 * len(VOWEL.findall(unicodedata.normalize("NFD", letters))) >= len(letters)
    )
