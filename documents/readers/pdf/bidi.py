"""Puts Hebrew and Arabic into reading order. A page holds their glyphs from left to right."""

import re
import unicodedata
from itertools import pairwise

from .words import RIGHT_TO_LEFT, Word

# The patterns match one code for each glyph: R is right-to-left, L is left-to-right, and 9 is a digit.
LEFT_TO_RIGHT_RUN = re.compile(r"L(?:[^R]*L)?(?:[.9]*9)?|\$?9(?:\.?9)*%?")
RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")
OPENING = dict(zip("()[]{}", "(([[{{", strict=True))
CLOSING = dict(zip("()[]{}", "))]]}}", strict=True))
AFTER_LATIN = re.compile(f"(?<=[A-Za-z])(?=\\w)(?={RIGHT_TO_LEFT.pattern})")
BRACKET = re.compile(r"[()\[\]{}]")


def in_logical_order(words: list[Word]) -> str:
    glyphs = from_the_left(words)
    kinds = "".join(map(kind_of, glyphs))
    is_right_to_left = sum(len(glyph) for glyph in glyphs if kind_of(glyph) == "L") < 2 * kinds.count("R")
    if is_right_to_left:
        ordered = with_runs_reversed(glyphs, kinds, LEFT_TO_RIGHT_RUN)[::-1]
    else:
        ordered = list(glyphs)
        for run in RIGHT_TO_LEFT_RUN.finditer(kinds):
            ordered[run.start() : run.end()] = with_runs_reversed(
                glyphs[run.start() : run.end()], run[0], LEFT_TO_RIGHT_RUN
            )[::-1]
    return BRACKET.sub(oriented_bracket, AFTER_LATIN.sub(" ", "".join(ordered)))


def from_the_left(words: list[Word]) -> list[str]:
    """List the glyphs and spaces. A ligature, or a letter with its vowel marks, counts as one glyph."""
    marks = [word for word in words if unicodedata.combining(word.text[0])]
    letters = sorted((word for word in words if word not in marks), key=lambda word: word.left + word.right) or marks
    texts = {letter: letter.text for letter in letters}
    for mark in marks if letters is not marks else ():
        texts[min(letters, key=lambda letter: abs(letter.left + letter.right - mark.left - mark.right))] += mark.text
    glyphs = pieces(texts[letters[0]])
    for before, word in pairwise(letters):
        if (word.left, word.right) == (before.left, before.right):
            glyphs[-1] = texts[word] + glyphs[-1]
        else:
            glyphs += [" "] * (word.left - before.right > 0.13 * word.style.size) + pieces(texts[word])
    return glyphs


def pieces(text: str) -> list[str]:
    return [text] if RIGHT_TO_LEFT.match(text) else list(text)


def kind_of(glyph: str) -> str:
    if glyph[0].isdigit():
        return "9"
    if glyph in ("%", "$"):
        return glyph
    if glyph[0].isalpha():
        return "R" if RIGHT_TO_LEFT.match(glyph) else "L"
    return "." if glyph in ".,:/-٫٬" else " "


def with_runs_reversed(glyphs: list[str], kinds: str, runs: re.Pattern[str]) -> list[str]:
    result = list(glyphs)
    for run in runs.finditer(kinds):
        result[run.start() : run.end()] = reversed(glyphs[run.start() : run.end()])
    return result


def oriented_bracket(bracket: re.Match[str]) -> str:
    """Some programs store the typed bracket and others its mirror image, so choose by its position."""
    before, after = bracket.string[: bracket.start()][-1:], bracket.string[bracket.end() :][:1]
    if not before.strip() and after.strip():
        return OPENING[bracket[0]]
    return CLOSING[bracket[0]] if before.strip() and not after.isalnum() else bracket[0]
