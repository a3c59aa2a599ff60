"""Text as the tokens that search compares, the same way for every language and on both databases."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

STEM_LETTERS = 5
LONGEST_CACHED_WORD = 16
UNSPACED = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTER = r"[\p{L}\p{N}\p{M}]"
SPACED_WORD = rf"[{LETTER}--[[{UNSPACED}]--\p{{Inherited}}]]+"
RUN = regex.compile(
    rf"(?P<spaced>{SPACED_WORD}(?:[\p{{Pd}}./_]{SPACED_WORD})*)|[{LETTER}&&[{UNSPACED}\p{{M}}]]+", regex.V1
)
# One letter of these alphabets says little, unlike one Chinese character, so their pieces are longer.
UNSPACED_ALPHABET = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
JOINER = regex.compile(r"[\p{Pd}./_]")
# Accents, and the vowel marks that Hebrew and Arabic usually leave out. Marks of other scripts are part of the word.
OPTIONAL_MARKS = regex.compile("[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670]")
PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ة": "ه", "ى": "ي"})
ARABIC_ARTICLE = regex.compile("^(?:[وفبك]?ال|لل)(?=..)")


def fold(word: str) -> str:
    bare = OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", bare).translate(PLAIN_LETTERS)


@lru_cache(maxsize=16_384)  # Snippets need spans, so they come here past the cache of whole words.
def spaced_tokens(run: str) -> tuple[str, ...]:
    """Each word, its start as a stem that needs no dictionary, and an identifier such as HT-2026-0917 whole."""
    words = [word for word in JOINER.split(fold(run)) if word]
    tokens = [*words, "".join(words)] if len(words) > 1 else [*words]
    # With its accents too, so that a query which has them prefers the word that has them.
    if len(words) == 1 and run.lower() != words[0]:
        tokens.append(run.lower())
    for word in words:
        if not any(character.isdigit() for character in word):
            stem = ARABIC_ARTICLE.sub("", word)
            stem = stem.removesuffix("s") if len(stem) > 3 else stem
            tokens.append(stem[:STEM_LETTERS] + "*")
    return tuple(tokens)


def tokens_with_spans(text: str) -> Iterator[tuple[str, int, int]]:
    for run in RUN.finditer(text):
        start, end = run.span()
        if run["spaced"]:
            for token in spaced_tokens(run[0]):
                yield token, start, end
        else:
            for size in (2, 3) if UNSPACED_ALPHABET.match(run[0]) else (1, 2):
                for at in range(start, end - size + 1):
                    yield unicodedata.normalize("NFKC", text[at : at + size]), at, at + size


def tokens_between_spaces(piece: str) -> tuple[str, ...]:
    return tuple(token for token, _start, _end in tokens_with_spans(piece))


tokens_of_word = lru_cache(maxsize=16_384)(tokens_between_spaces)


def tokens(text: str) -> list[str]:
    found: list[str] = []
    for piece in unicodedata.normalize("NFC", text).split():
        found += tokens_of_word(piece) if len(piece) <= LONGEST_CACHED_WORD else tokens_between_spaces(piece)
    return found
