"""Reads the figures in a text by their value, whether they are written in digits or in words."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from unicode_rbnf import RbnfEngine

from documents.tables.engine.numbers import COMMA, POINT, value_of

LANGUAGE_CODES = {
    "english": "en",
    "german": "de",
    "french": "fr",
    "spanish": "es",
    "portuguese": "pt",
    "italian": "it",
    "dutch": "nl",
    "chinese": "zh",
    "japanese": "ja",
}
# In these, 1,577 is never a little over one and a half.
WITH_DECIMAL_POINT = {"english", "chinese", "japanese", "korean"}
SCALE_WORDS = {
    10**3: "thousand thousands tausend tsd mille mil mila duizend 千 仟",
    10**4: "万 萬",
    10**5: "lakh lakhs",
    10**6: "million millions mn mln mio millionen millón millones milhão milhões milione milioni miljoen",
    10**7: "crore crores",
    10**8: "亿 億",
    10**9: "billion billions bn mrd milliarde milliarden milliard milliards miliardo miliardi miljard bilhão bilhões",
    10**12: "trillion trillions tn 兆",
}
SCALES = {word: scale for scale, words in SCALE_WORDS.items() for word in words.split()}
# A letter is a scale only where it touches the digits, as in $1.2M.
SCALE_LETTERS = {"k": 10**3, "m": 10**6, "b": 10**9}
MAX_WORDS_IN_A_NUMBER = 6

TOKEN = re.compile(
    r"(?P<digits>[1-9]\d{0,2}(?:[ '’\u00a0\u2009\u202f]\d{3}(?!\d)){1,8}(?:[.,]\d{1,24})?"
    r"|\d{1,24}(?:[.,]\d{1,24}){0,8}|(?<![\w.])\.\d{1,24})"
    r"|[\u3007\u3400-\u9fff]|[^\W\d_\u3000-\u9fff]+"
)
INSIDE_A_NUMBER = re.compile(r"[\s\-\u2010\u2011]{0,3}")


@dataclass(frozen=True)
class Reading:
    value: Decimal
    # This is the worth of its last digit, which says how far it may have been rounded.
    step: Decimal


@dataclass(frozen=True)
class Figure:
    start: int
    stop: int
    # 1.500 has two readings, and the date 5.3.2021 has none.
    readings: tuple[Reading, ...]
    is_spelled: bool = False
    # The readings include this scale.
    scale: int = 1
    # These are the numbers that it may really be: those of a date, or those of "100 200".
    pieces: tuple["Figure", ...] = ()


@cache
def spellings(language: str) -> dict[str, int]:
    """Map the numbers below a thousand, in words and without spaces or hyphens, to their values."""
    engine = RbnfEngine.for_language(LANGUAGE_CODES.get(language, "en"))
    return {
        "".join(filter(str.isalnum, spelled.casefold())): number
        for number in range(1000)
        for spelled in engine.format_number(number).text_by_ruleset.values()
    }


def in_digits(digits: str, start: int, language: str) -> Figure:
    plain = "".join(str(unicodedata.decimal(character, character)) for character in digits)
    values = [value for mark in (POINT, COMMA) if (value := value_of(plain, mark)) is not None]
    if language in WITH_DECIMAL_POINT and COMMA in plain:
        del values[1:]
    readings = {Reading(value, Decimal(1).scaleb(int(value.as_tuple().exponent))) for value in values}
    pattern = r"[^ ]+" if " " in digits else r"[^,]+" if "," in digits else r"\d+"
    found = list(re.finditer(pattern, digits)) if " " in digits or not readings else []
    pieces = tuple(in_digits(each[0], start + each.start(), language) for each in found if each[0] != digits)
    return Figure(start, start + len(digits), tuple(readings), pieces=pieces)


class Reader:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language, self.spellings = text, language, spellings(language)
        self.tokens, self.at = list(TOKEN.finditer(text)), 0

    def follows_closely(self, at: int) -> bool:
        if at >= len(self.tokens):
            return False
        return bool(INSIDE_A_NUMBER.fullmatch(self.text, self.tokens[at - 1].end(), self.tokens[at].start()))

    def number(self) -> Figure | None:
        """Take the digits, or the longest run of words, that make a number here."""
        first, words, found = self.tokens[self.at], "", None
        if first["digits"]:
            self.at += 1
            return in_digits(first[0], first.start(), self.language)
        for at in range(start := self.at, start + MAX_WORDS_IN_A_NUMBER):
            if at > start and not self.follows_closely(at):
                break
            word = self.tokens[at][0].casefold()
            if word == "and" and words.endswith("hundred"):
                continue
            if (value := self.spellings.get(words := words + word)) is not None:
                reading = Reading(Decimal(value), Decimal(1))
                found, self.at = Figure(first.start(), self.tokens[at].end(), (reading,), is_spelled=True), at + 1
        return found

    def scale(self) -> int | None:
        if not self.follows_closely(self.at):
            return None
        before, token = self.tokens[self.at - 1 : self.at + 1]
        letters = SCALE_LETTERS if before["digits"] and before.end() == token.start() else {}
        return SCALES.get(token[0].casefold()) or letters.get(token[0].casefold())

    def scaled(self, figure: Figure, below: int | None = None) -> Figure:
        """Take the scale words after a number, and the smaller amounts that go on from them, as in 3亿2000万."""
        while (scale := self.scale()) and (below is None or scale < below) and figure.scale < max(SCALE_WORDS):
            readings = tuple(Reading(each.value * scale, each.step * scale) for each in figure.readings)
            stop = self.tokens[self.at].end()
            figure, self.at = replace(figure, stop=stop, readings=readings, scale=figure.scale * scale), self.at + 1
            figure = self.with_smaller_amount(figure, scale)
        return figure

    def with_smaller_amount(self, figure: Figure, scale: int) -> Figure:
        resume_at = self.at
        rest = self.number() if self.follows_closely(self.at) else None
        if rest and (rest.start == figure.stop or (figure.is_spelled and rest.is_spelled)):
            rest = self.scaled(rest, below=scale)
            pairs = ((large, small) for large in figure.readings for small in rest.readings if small.value < scale)
            if sums := tuple(Reading(large.value + small.value, small.step) for large, small in pairs):
                return replace(figure, stop=rest.stop, readings=sums)
        self.at = resume_at
        return figure

    def figures(self) -> Iterator[Figure]:
        while self.at < len(self.tokens):
            if figure := self.number():
                yield self.scaled(figure)
            else:
                self.at += 1


def figures_in(text: str, language: str) -> list[Figure]:
    return list(Reader(text, language).figures())


def scales_named(text: str, figures: list[Figure]) -> set[int]:
    """Return the scales that stand apart from any figure, as "in millions" does above a table."""
    ends = {figure.stop for figure in figures}
    apart = (token[0].casefold() for token in TOKEN.finditer(text) if token.end() not in ends)
    return {SCALES[word] for word in apart if word in SCALES}
