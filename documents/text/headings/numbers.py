"""The numbers that headings start with, such as 4.2, IV. and Exhibit B."""

import re
from dataclasses import dataclass
from enum import Enum, auto


class Role(Enum):
    NONE = auto()
    COUNTED = auto()  # Its neighbours must bear it out.
    DIVISION = auto()  # It groups sections, whose numbers may start again.
    ATTACHMENT = auto()  # It follows the main text, and has numbers of its own.


COUNTED_WORDS = "article|section|clause|note|artikel|artículo|articolo|artigo|cláusula|§"
DIVISION_LEVELS = {"part": -1, "item": 0, "chapter": 0, "chapitre": 0, "kapitel": 0, "capítulo": 0}
ATTACHMENT_WORDS = "appendix|annexure|annexe|annex|exhibit|schedule|attachment|anlage|anhang|anexo"
ATTACHMENT_LEVEL = -1
CHINESE_LEVELS = {"章": 1, "节": 2, "節": 2, "条": 3, "條": 3}
UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
ROMAN = {"X" * (value // 10) + UNITS[value % 10]: value for value in range(1, 40)}
SPELLED = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)

WORD = rf"(?i:{COUNTED_WORDS}|{'|'.join(DIVISION_LEVELS)}|{ATTACHMENT_WORDS})"
DOTTED = r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2}){1,5}+"
AFTER_A_WORD = (
    rf"(?:{DOTTED}|\d{{1,3}}[A-Z]?|[IVX]{{1,6}}|(?i:{'|'.join(SPELLED)})|[\"“]?[A-Z](?:-\d{{1,2}})?[\"”]?)(?![\w(])"
)
ALONE = (
    rf"{DOTTED}(?![\d,%)-])|\d{{1,3}}(?=\.(?!\d))|\d{{1,2}}(?=[ \t])"
    r"|(?:[IVX]{1,6}|[A-Z])(?=\.(?:\s|\*|<|$))|[IVX]{1,6}(?= [-–—] [A-Z])"
)
CHINESE = rf"第[\d一二三四五六七八九十百零]{{1,8}}[{''.join(CHINESE_LEVELS)}]"
ANY_NUMBER = rf"(?:{WORD} {{1,3}}{AFTER_A_WORD}|{ALONE}|{CHINESE})"
NUMBER = re.compile(rf"(?:(?P<word>{WORD}) (?P<named>{AFTER_A_WORD})|(?P<alone>{ALONE})|{CHINESE})(?P<dot> ?\.)?")


@dataclass(frozen=True)
class Number:
    written: str
    word: str
    value: str
    role: Role
    level: int
    # These are (4, 2) for 4.2 and (4,) for IV. A number that starts with a letter has none.
    counters: tuple[int, ...] = ()

    @property
    def is_chinese(self) -> bool:
        return self.word in CHINESE_LEVELS

    @property
    def is_letter(self) -> bool:
        return not self.word and len(self.value) == 1 and self.value.isalpha()

    @property
    def is_bare(self) -> bool:
        """Addresses, dates, footnotes and page headers start with a bare figure too."""
        return self.written.isdecimal()

    @property
    def series(self) -> tuple[str, bool]:
        return self.word, self.value[:1].isdigit()

    def follows(self, other: "Number") -> bool:
        if self.series != other.series or self.level != other.level:
            return False
        is_next_letter = self.is_letter and other.is_letter and ord(self.value) == ord(other.value) + 1
        return self.role is not Role.COUNTED or is_next_letter or sum(self.counters) == sum(other.counters) + 1


NO_NUMBER = Number("", "", "", Role.NONE, 0)


def counters_of(value: str) -> tuple[int, ...]:
    if value in ROMAN:
        return (ROMAN[value],)
    if value.lower() in SPELLED:
        return (SPELLED.index(value.lower()) + 1,)
    parts = re.sub(r"\.0+$", "", value).split(".")  # 4.0 is the heading above 4.1.
    return tuple(map(int, parts)) if all(map(str.isdecimal, parts)) else ()


def number_opening(text: str) -> Number:
    found = NUMBER.match(text)
    if not found:
        return NO_NUMBER
    word, value = (found["word"] or "").lower(), (found["named"] or found["alone"] or "").strip('"“”')
    if not value:
        written = found[0].rstrip(" .")
        return Number(found[0], written[-1], written[1:-1], Role.DIVISION, CHINESE_LEVELS[written[-1]])
    if re.fullmatch(ATTACHMENT_WORDS, word):
        return Number(found[0], word, value, Role.ATTACHMENT, ATTACHMENT_LEVEL)
    if word in DIVISION_LEVELS:
        return Number(found[0], word, value, Role.DIVISION, DIVISION_LEVELS[word])
    counters = counters_of(value)
    return Number(found[0], word, value, Role.COUNTED, len(counters) or value.count(".") + 1, counters)
