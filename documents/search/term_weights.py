"""The term-frequency half of BM25, called a strength here. It depends only on the file, so it is stored."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from documents import paths
from documents.readers.remarks import without_remarks
from documents.search import words
from documents.search.languages import stem
from documents.search.passages import BETWEEN_HEADINGS
from documents.search.postings import FULL_STRENGTH, NAME, OPENING, Postings

# BM25's k1 and b. The average length is a constant, so that stored strengths do not depend on other files.
SATURATION = 0.7
LENGTH_WEIGHT = 0.3
AVERAGE_PASSAGE_BYTES = 800

# These weights are relative to 1 for an occurrence in the passage's own text.
IN_COMPOUND = 0.3
IN_OWN_HEADING = 1.0
IN_OUTER_HEADING = 0.5
IN_TABLE_HEADER = 1.0
# This weight is relative to 1 for a word of the file's name.
IN_FOLDER = 0.7

OPENING_CHARS = 1500
MIN_NAME_PART_CHARS = 3
CONVERTERS_TAGS = re.compile(r"</?(?:u|s|br|sup|sub)>")


def label_terms(label: str, language: str) -> set[str]:
    """A heading or a name is short and says much, so its pairs of words are kept too."""
    terms = words.terms_of(label, language)
    return {*terms.indexed, *terms.pairs()}


def parts_of_name(name: str, language: str) -> set[str]:
    """People type the start or the end of a word in a name that they half remember."""
    cuts = (
        (word[:cut], word[cut:]) for word in re.findall(r"[^\W_]+", words.fold(name)) for cut in range(1, len(word))
    )
    parts = {part for cut in cuts for part in cut if len(part) >= MIN_NAME_PART_CHARS and not part.isdecimal()}
    return {stem(part, language) for part in parts}


def strengths_in_path(path: str, language: str) -> dict[str, int]:
    folder, name = paths.split(path)
    return (
        dict.fromkeys(parts_of_name(name, language), round(IN_COMPOUND * FULL_STRENGTH))
        | dict.fromkeys(label_terms(folder, language), round(IN_FOLDER * FULL_STRENGTH))
        | dict.fromkeys(label_terms(name, language), FULL_STRENGTH)
    )


class PostingsBuilder:
    """Gathers the postings of one batch of a file's passages."""

    def __init__(self, title: str, language: str, *, is_converted: bool = False) -> None:
        """`title` is a file's path or a chat's title. A converted text holds remarks and tags, which do not count."""
        self.title, self.language, self.is_converted = title, language, is_converted
        self.postings: defaultdict[str, Postings] = defaultdict(lambda: ([], bytearray()))
        self.terms_in = lru_cache(maxsize=64)(lambda label: label_terms(self.own_words(label), language))

    def own_words(self, text: str) -> str:
        return CONVERTERS_TAGS.sub(" ", without_remarks(text)) if self.is_converted else text

    def post(self, number: int, strengths: Iterable[tuple[str, int]]) -> None:
        for term, strength in strengths:
            numbers, held = self.postings[term]
            numbers.append(number)
            held.append(strength)

    def counts_in(
        self, text: str, section: str, table_header: str, headings_inside: Iterable[str]
    ) -> Mapping[str, float]:
        terms = words.terms_of(self.own_words(text), self.language)
        counts: dict[str, float] = dict.fromkeys(terms.parts, IN_COMPOUND) | dict(Counter(terms.indexed))
        outer, _between, own = section.rpartition(BETWEEN_HEADINGS)
        for labels, weight in (
            ([own, *headings_inside], IN_OWN_HEADING),
            ([outer], IN_OUTER_HEADING),
            ([table_header], IN_TABLE_HEADER),
        ):
            for term in set[str]().union(*map(self.terms_in, labels)):
                counts[term] = counts.get(term, 0) + weight
        return counts

    def add_passage(
        self, number: int, text: str, *, section: str = "", table_header: str = "", headings_inside: Iterable[str] = ()
    ) -> None:
        counts = self.counts_in(text, section, table_header, headings_inside)
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * len(text.encode()) / AVERAGE_PASSAGE_BYTES)
        strength = {count: round(FULL_STRENGTH * count / (count + damping)) for count in set(counts.values())}
        self.post(number, zip(counts, map(strength.__getitem__, counts.values()), strict=True))

    def add_name_and_opening(self, text: str) -> None:
        """Call this after the last passage, so that each term's numbers stay in order."""
        opening = " ".join(self.own_words(text[: 10 * OPENING_CHARS]).split())[:OPENING_CHARS]
        self.post(OPENING, ((term, FULL_STRENGTH) for term in set(words.terms_of(opening, self.language).indexed)))
        self.post(NAME, strengths_in_path(self.title, self.language).items())
