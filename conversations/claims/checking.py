"""Checks a claim's quoted words and figures against what the model was given. It cannot check what they mean."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import product
from operator import itemgetter

from conversations.citations import Place
from conversations.claims.figures import SCALE_WORDS, Figure, Reading, figures_in, scales_named
from documents.pages.forms import MAX_KEY_SENTENCES
from documents.search.words import language_of
from documents.text.locating import Locator, letters_of, without_markup

MAX_CLAIM_CHARS = 4000
# A straight mark opens a quotation only before a word, and closes one only after it. Otherwise it is an apostrophe.
QUOTATION = re.compile(
    r"„([^„“”]+)[“”]|“([^“”]+)”|«([^«»]+)»|»([^«»]+)«|「([^「」]+)」|『([^『』]+)』|‘([^‘]+?)’(?![A-Za-z])"
    r"""|(?<![A-Za-z0-9])"(?=\S)([^"]+)(?<=\S)"|(?<!\w)'(?=\w)((?:[^']|(?<=\w)'(?=\w))+)(?<=\S)'(?!\w)"""
)
# Whoever quotes puts their own words in brackets, and may join two pieces with an ellipsis.
NOT_QUOTED = re.compile(r"\[[^\]]*\]\w*|(?:\. ?){3,}|…+")
# A point after a short word with a capital, or before a small letter or a digit, ends an abbreviation.
END_OF_A_SENTENCE = re.compile(
    r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])[.!?][\"”’)]?\s+(?![\sa-z\d])|[。！？]\s*|\n\s*\n|\n(?=[-*|#\[]|\(?\w{1,3}[.)] )"
)
# These numbers say where or when, and a source writes them otherwise: a page, a month, or the 3 in Q3.
BEFORE_A_LABEL = re.compile(r"(?:\b(?:pages?|pp?\.|seite|slide|line|row) ?|[A-Za-z]|\d{4}-(?=\d\d-))(?=\d)", re.I)
AFTER_A_LABEL = ("页", "月")
HEDGE = re.compile(
    r"(?:\b(?:about|around|roughly|nearly|almost|approx\w*|some|ca|etwa|rund|environ)\.?|[~≈约近])[^\w]{0,3}\Z", re.I
)
HUNDREDTHS = re.compile(r"\s?(?:[%％]|per ?cent|prozent|cents?\b)", re.I)
STRUCK = re.compile(r"~~[^~]{1,1000}~~")
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
NUMBER_OF_AN_ITEM = re.compile(r"\A\s*\d{1,3}[.)]\s")
DURATION = re.compile(r"[ -](?:business |working |calendar )?(?:year|month|week|day|hour)")
# Small numbers in words mostly count what the answer itself lists, unless they are a duration.
MAX_UNCHECKED_IN_WORDS = 10
ALL_FACTORS = {Decimal(scale) ** power for scale in (1, 100, *SCALE_WORDS) for power in (1, -1)}


@dataclass(frozen=True)
class Claimed:
    """A figure in a claim."""

    figure: Figure
    is_hedged: bool = False
    is_in_hundredths: bool = False

    def tolerance(self, reading: Reading) -> Decimal:
        """The zeros of 4,400 count as digits, unless it is "about 4,400"."""
        last_digit = Decimal(1).scaleb(int(reading.value.normalize().as_tuple().exponent))
        return max(reading.step / 2, min(last_digit / 2, reading.value / 10) if self.is_hedged else Decimal(0))

    def factors_for(self, given: Figure, scales: set[int]) -> Iterator[Decimal]:
        yield from map(Decimal, [1, 100] if self.is_in_hundredths else [1])
        if given.scale > 1 and self.figure.scale == 1:
            yield 1 / Decimal(given.scale)  # A range names its scale once: 1.5 to 2 million.
        elif given.scale == 1 and not given.is_spelled:
            # A table's scale may stand above the passage.
            may_be_any = self.figure.scale > 1 and given.stop - given.start > 1
            yield from map(Decimal, scales or (SCALE_WORDS if may_be_any else ()))

    def distance_to(self, given: Figure, scales: set[int]) -> Decimal | None:
        """Return None unless the claim can be this figure, rounded."""
        near = (
            distance
            for factor in self.factors_for(given, scales)
            for theirs in given.readings
            for ours in self.figure.readings
            if (distance := abs(theirs.value * factor - ours.value)) <= self.tolerance(ours)
        )
        return min(near, default=None)


def with_pieces(figures: Sequence[Figure]) -> Iterator[Figure]:
    for figure in figures:
        yield from (figure, *with_pieces(figure.pieces))


class Evidence:
    """A place, prepared for the claims that cite it. Positions count from the start of its text."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.text = without_markup(f"{place.text}\n{place.context}\n{place.name}")
        # A match of `find` has the text of its whole line, so positions in it are not those of the file.
        self.markable_chars = place.length if len(place.text) == place.length else 0

    @cached_property
    def locator(self) -> Locator:
        page_starts = {part.first_page: part.offset - self.place.offset for part in reversed(self.place.parts)}
        return Locator(self.text, page_starts=sorted(page_starts.values()))

    @cached_property
    def figures(self) -> list[Figure]:
        """Struck figures do not count, and of the file's name only a year does."""
        own = STRUCK.sub(lambda found: " " * len(found[0]), self.text[: -len(self.place.name) or None])
        own += " ; ".join(YEAR.findall(self.place.name))
        texts = [own, own.replace(",", ";")] if self.place.name.lower().endswith(".csv") else [own]
        return [each for text in texts for each in with_pieces(figures_in(text, language_of(text)))]

    @cached_property
    def by_value(self) -> list[tuple[Decimal, Figure]]:
        return sorted(((each.value, figure) for figure in self.figures for each in figure.readings), key=itemgetter(0))

    def figures_near(self, claimed: Claimed) -> Iterator[Figure]:
        """Yield those that the claim could be at any scale. A table has too many figures to compare with them all."""
        for reading, factor in product(claimed.figure.readings, ALL_FACTORS):
            low, high = ((reading.value + side * claimed.tolerance(reading)) / factor for side in (-1, 1))
            first = bisect_left(self.by_value, low, key=itemgetter(0))
            stop = bisect_right(self.by_value, high, key=itemgetter(0))
            yield from (figure for _value, figure in self.by_value[first:stop])

    @cached_property
    def scales(self) -> set[int]:
        return scales_named(self.text, self.figures)

    @cached_property
    def sentence_starts(self) -> list[int]:
        ends = (found.end() for found in END_OF_A_SENTENCE.finditer(self.text, 0, self.markable_chars))
        return sorted({0, *ends, self.markable_chars})

    def sentences_over(self, start: int, stop: int) -> set[int]:
        starts = self.sentence_starts
        return set(range(bisect_right(starts, start) - 1, min(bisect_right(starts, stop - 1), len(starts) - 1)))

    def sentences_with(self, claimed: Claimed) -> set[int] | None:
        """Return None if the figure is not here. A figure as it was written beats one that rounds to it."""
        distances = {
            given: distance
            for given in self.figures_near(claimed)
            if (distance := claimed.distance_to(given, self.scales)) is not None
        }
        if not distances:
            pieces = [self.sentences_with(Claimed(piece)) for piece in claimed.figure.pieces]
            return set[int].intersection(*(each or set() for each in pieces)) if pieces and None not in pieces else None
        least = min(distances.values())
        nearest = (given for given, distance in distances.items() if distance == least)
        return set[int]().union(*(self.sentences_over(given.start, given.stop) for given in nearest))

    def key_sentences(self, claim: "Claim") -> list[range]:
        """Return the offsets in the file of the fewest sentences that hold the claim's quotations and figures."""
        located = (self.locator.locate(piece) for pieces in claim.quotations.values() for piece in pieces)
        chosen = set[int]().union(*(self.sentences_over(span.start, span.stop) for span in located if span))
        choices = [each for each in map(self.sentences_with, claim.figures.values()) if each]
        starts = self.sentence_starts

        def merit(number: int) -> tuple[int, int, int]:
            shared_words = claim.words & words_of(self.text[starts[number] : starts[number + 1]])
            return sum(number in each for each in choices), len(shared_words), -number

        while len(chosen) <= MAX_KEY_SENTENCES and any(each.isdisjoint(chosen) for each in choices):
            chosen.add(max(set[int]().union(*(each for each in choices if each.isdisjoint(chosen))), key=merit))
        rest = (self.text[starts[number] : starts[number + 1]] for number in {*range(len(starts) - 1)} - chosen)
        if len(chosen) > MAX_KEY_SENTENCES or not any(map(words_of, rest)):
            return []
        spans = ((self.place.offset + starts[at], self.text[starts[at] : starts[at + 1]]) for at in sorted(chosen))
        return [range(start, start + len(sentence.rstrip())) for start, sentence in spans]


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[\u3400-\u9fff]|\w+", text.casefold()))


@dataclass
class Claim:
    """The words of an answer that stand before a citation."""

    text: str
    words: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.text = self.text[-MAX_CLAIM_CHARS:]
        self.words = words_of(self.text)

    @cached_property
    def quotations(self) -> dict[str, list[str]]:
        """Map each quotation to its pieces that must be in the source."""
        quoted = (found[found.lastindex or 0].strip() for found in QUOTATION.finditer(self.text))
        return {each: [piece for piece in NOT_QUOTED.split(each) if any(map(letters_of, piece))] for each in quoted}

    @cached_property
    def figures(self) -> dict[str, Claimed]:
        text, found = NUMBER_OF_AN_ITEM.sub("", self.text), {}
        labels = {label.end() for label in BEFORE_A_LABEL.finditer(text)}
        for figure in figures_in(text, language_of(text)):
            before, after = text[max(figure.start - 20, 0) : figure.start], text[figure.stop : figure.stop + 20]
            is_small = figure.is_spelled and figure.readings[0].value <= MAX_UNCHECKED_IN_WORDS
            is_label = figure.start in labels or after.lstrip().startswith(AFTER_A_LABEL)
            if not is_label and (not is_small or (DURATION.match(after) and figure.readings[0].value > 1)):
                claimed = Claimed(figure, bool(HEDGE.search(before)), bool(HUNDREDTHS.match(after)))
                found[text[figure.start : figure.stop]] = claimed
        return found

    def quotations_missing_from(self, sources: Sequence[Evidence]) -> list[str]:
        return [
            quotation
            for quotation, pieces in self.quotations.items()
            if not all(any(source.locator.locate(piece) for source in sources) for piece in pieces)
        ]

    def figures_missing_from(self, passages: Sequence[Evidence]) -> list[str]:
        return [
            written
            for written, claimed in self.figures.items()
            if all(passage.sentences_with(claimed) is None for passage in passages)
        ]
