"""Tokenizes text into the terms that search compares.

A term is a word's stem, a number's value, or a group of characters in a script without spaces. Two kinds of term
refine another, and start with it: `park=parking` is a stem in one exact spelling, and `cash flow` a pair of neighbours.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import regex

from documents.search import languages

SPELLING_SEPARATOR, PAIR_SEPARATOR = "=", " "

UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTER = r"[\p{L}\p{N}\p{M}]"
# Soft hyphens, joiners and direction marks stand inside words without being seen.
INVISIBLE = "\u00ad\u200c-\u200f\u2060\ufeff"
SPACED_LETTER = rf"[{LETTER}--[[{UNSPACED}]--\p{{Inherited}}]]"
WORD = rf"{SPACED_LETTER}[{SPACED_LETTER}{INVISIBLE}]*"
JOINER = r"[\p{Pd}./_]"
# The branches match 12,000 or 4.287,50 or 1,20,000; then 4287.50; then 4287,50. Lookaheads exclude dates and versions.
NUMBER = (
    r"(?P<whole>[1-9１-９]\d{0,2}(?:(?:,\d\d){1,4}(?=,))?(?P<mark>[,.'’\u00a0\u2009\u202f])\d{3}(?:(?P=mark)\d{3}){0,5})"
    r"(?:(?!(?P=mark))[.,](?P<fraction>\d+))?(?![.,]?\d)"
    r"|(?P<whole>\d+)\.(?P<fraction>\d+)(?!\.?\d)"
    r"|(?P<whole>\d+),(?P<fraction>\d+)(?![.,]?\d)"
)
RUN = regex.compile(
    rf"(?P<number>{NUMBER})|(?P<spaced>{WORD}(?:{JOINER}{WORD})*)|[{LETTER}&&[{UNSPACED}\p{{M}}]]+", regex.V1
)
split_at_joiners = regex.compile(JOINER).split
# Footnote marks are written as superscripts, which Unicode counts as digits and letters.
SUPERSCRIPTS = "¹²³⁰⁴-⁹ᵃ-ᵛᶜᶠᶻʰ-ʸˡˢˣⁱⁿ"
has_superscript = regex.compile(f"[{SUPERSCRIPTS}]").search
# This splits WarehouseLease2026, HTTPServer and Revenue¹ where the case or the kind of character changes.
split_identifier = regex.compile(
    r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})"
    rf"|(?<=[^{SUPERSCRIPTS}])(?=[{SUPERSCRIPTS}])|(?<=[{SUPERSCRIPTS}])(?=[^{SUPERSCRIPTS}])",
    regex.V1,
).split
# One letter of these alphabets says little, unlike one Chinese character, so their groups are longer.
UNSPACED_ALPHABET = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
# Accents, and the vowel marks that Hebrew and Arabic usually leave out. Marks of other scripts are part of the word.
OPTIONAL_MARKS = regex.compile(f"[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670{INVISIBLE}]")
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})

# An IBAN, a card number or a tax number is printed in groups, most of which have a digit.
GROUP = r"[A-Za-z]{0,4}\d[A-Za-z\d]{0,7}"
GROUP_GAP = r"[ \u00a0\u2009\u202f]"
IN_GROUPS = re.compile(
    rf"\b(?:[A-Za-z]{{2,3}}{GROUP_GAP})?{GROUP}(?:{GROUP_GAP}(?:[A-Za-z]{{4}}{GROUP_GAP})?{GROUP}\b){{1,9}}", re.A
)
MIN_DIGITS_IN_GROUPS = 8

LONGEST_COMPOUND = 48
LONGEST_CACHED = 24
YEAR_DIGITS = 4


class Terms(NamedTuple):
    indexed: Sequence[str] = ()  # The terms under which the text is indexed.
    parts: Sequence[str] = ()  # The words inside a compound, which are indexed with less weight.
    asked: Sequence[str] = ()  # The terms to look up if the text is a query. Every language gives equally many.
    sequence: Sequence[str] = ()  # Its stems in order, without stop words.

    def pairs(self) -> list[str]:
        return [PAIR_SEPARATOR.join(pair) for pair in pairwise(self.sequence)]


def joined(several: Sequence[Terms]) -> Terms:
    if len(several) == 1:
        return several[0]
    return Terms(*(tuple(chain.from_iterable(field)) for field in zip(*several, strict=True)))


def fold(word: str) -> str:
    """Remove letter case and accents."""
    if word.isascii():
        return word.lower()
    bare = OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", bare).translate(PLAIN_LETTERS)


def language_of(text: str) -> str:
    by_words = languages.language_of((fold(word), count) for word, count in Counter(text.split()).items())
    return (by_words == languages.DEFAULT and languages.language_by_script(text)) or by_words


def is_stop_word(word: str) -> bool:
    is_acronym = len(word) > 1 and word.isupper()  # IT, US, WHO
    return fold(word) in languages.STOP_WORDS and not is_acronym


def compound_parts(word: str, language: str) -> list[str]:
    """There is no dictionary, so try every cut of the word that leaves both sides long enough."""
    if not word.isalpha() or len(word) > LONGEST_COMPOUND:
        return []
    if language in languages.COMPOUNDING:
        parts = [part for cut in range(4, len(word) - 3) for part in (word[:cut], word[cut:])]
    else:
        parts = [word[cut:] for cut in range(5, len(word) - 4)]  # "security" in "cybersecurity"
    return [languages.stem(part, language) for part in parts]


def word_terms(word: str, language: str) -> Terms:
    folded = fold(word)
    stem = languages.stem(folded, language)
    if is_stop_word(word):
        return Terms(indexed=(stem,))
    spelled = f"{stem}{SPELLING_SEPARATOR}{word.lower()}"
    indexed: tuple[str, ...] = (stem,) if word.lower() == stem else (stem, spelled)
    if folded.isdecimal() and folded.startswith("0") and (value := folded.lstrip("0")):
        indexed += (value,)
    return Terms(indexed, compound_parts(folded, language), asked=(stem, spelled), sequence=(stem,))


def identifier_terms(word: str, language: str) -> Terms:
    """A word, and the pieces of one such as loadAll or FY2018."""
    is_plain = word.isdecimal() or (word.isalpha() and word[1:].islower() and not has_superscript(word))
    pieces = [word] if is_plain else split_identifier(word)
    if len(pieces) == 1:
        return word_terms(word, language)
    whole = languages.stem(fold(word), language)
    inside = joined([word_terms(piece, language) for piece in pieces])
    # Whoever asks for invoice00123 does not want every other invoice, but FY2018 does mean the year.
    long_numbers = [fold(piece) for piece in pieces if piece.isdecimal() and len(piece) >= YEAR_DIGITS]
    asked = inside.asked if word.isalpha() else long_numbers
    return Terms((whole, *inside.indexed), inside.parts, (whole, *asked), inside.sequence)


def spaced_terms(run: str, language: str) -> Terms:
    """The words of a run, and an identifier such as HT-2026-0917 as a whole too."""
    words = split_at_joiners(run)
    found = [identifier_terms(word, language) for word in words]
    if len(words) > 1:
        whole = languages.stem(fold("".join(words)), language)
        found.append(Terms(indexed=(whole,), asked=(whole,)))
    return joined(found)


def without_trailing_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number


def number_terms(run: regex.Match[str]) -> Terms:
    """A number's value, however it is grouped. The exact spelling tells version 3.10 from 3.1."""
    whole, written = fold("".join(filter(str.isdecimal, run["whole"]))), fold(run[0])
    value = without_trailing_zeros(f"{whole}.{fold(run['fraction'] or '')}")
    terms = (value, f"{value}{SPELLING_SEPARATOR}{written}")
    # In a CSV file, 7,120.50 is two fields.
    fields = [without_trailing_zeros(field) for field in written.split(",") if field != "000"]
    return Terms(terms, parts=tuple({whole, *fields} - {value}), asked=terms, sequence=(value,))


def character_groups(run: str) -> Iterator[tuple[str, int, int]]:
    """The overlapping groups of a run without spaces, each with its start and end."""
    for size in (2, 3) if UNSPACED_ALPHABET.match(run) else (1, 2):
        for start in range(len(run) - size + 1):
            yield unicodedata.normalize("NFKC", run[start : start + size]), start, start + size


def run_terms(run: regex.Match[str], language: str) -> Terms:
    if run["number"]:
        return number_terms(run)
    if run["spaced"]:
        return (cached_spaced_terms if len(run[0]) <= LONGEST_CACHED else spaced_terms)(run[0], language)
    groups = [group for group, _start, _end in character_groups(run[0])]
    return Terms(indexed=groups, asked=groups)


def piece_terms(piece: str, language: str) -> Terms:
    return joined([run_terms(run, language) for run in RUN.finditer(piece)])


def grouped_terms(text: str, language: str) -> Terms:
    """Join the groups of an identifier. The first and the last one may be other words, so try without them too."""
    wholes = {
        languages.stem(whole.lower(), language): None
        for groups in map(str.split, IN_GROUPS.findall(text))
        for part in (groups, groups[1:], groups[:-1], groups[1:-1])
        if len(part) > 1 and sum(map(str.isdecimal, whole := "".join(part))) >= MIN_DIGITS_IN_GROUPS
    }
    return Terms(indexed=tuple(wholes), asked=tuple(wholes))


cached_spaced_terms = lru_cache(maxsize=8192)(spaced_terms)
cached_piece_terms = lru_cache(maxsize=16_384)(piece_terms)


def terms_of(text: str, language: str = languages.DEFAULT) -> Terms:
    text = unicodedata.normalize("NFC", text).replace("，", ",").replace("．", ".")
    # Split only at ordinary spaces, because thin and no-break spaces group the digits of a number.
    pieces = text.replace("-\n", "-").replace("\n", " ").split(" ")
    found = [(cached_piece_terms if len(piece) <= LONGEST_CACHED else piece_terms)(piece, language) for piece in pieces]
    return joined([*found, grouped_terms(text, language)])


def query_terms(query: str, language: str) -> list[str]:
    """Stop words count only in a query that has nothing else."""
    terms = terms_of(languages.CHINESE_QUESTION_WORDS.sub(" ", query), language)
    if terms.asked:
        return [*terms.asked, *terms.pairs()]
    return list(terms_of(query, language).indexed)
