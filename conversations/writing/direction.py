"""Which text runs from right to left. Word does not work that out, and has to be told for every run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from unicodedata import bidirectional

from conversations.writing.pieces import Span, text_of

IS_RIGHT_TO_LEFT = {"L": False, "R": True, "AL": True}
# Digits and accents go with the letter before them.
FOLLOWERS = {"EN", "AN", "NSM"}
OPENING, CLOSING = "([{", ")]}"


def is_right_to_left(text: str) -> bool:
    """A paragraph has the direction of its first letter."""
    return next((IS_RIGHT_TO_LEFT[kind] for kind in map(bidirectional, text) if kind in IS_RIGHT_TO_LEFT), False)


def directions(text: str, paragraph: bool) -> list[bool]:
    """Spaces and punctuation go with their neighbours if those agree, and otherwise with the paragraph."""
    found: list[bool] = []
    last = paragraph
    for at, kind in enumerate(map(bidirectional, text)):
        if kind in IS_RIGHT_TO_LEFT or kind in FOLLOWERS:
            own = IS_RIGHT_TO_LEFT.get(kind, last)
            found += [own if own == last else paragraph] * (at - len(found)) + [own]
            last = own
    found += [paragraph] * (len(text) - len(found))
    # Brackets are mirrored from right to left, so both of a pair need the same direction.
    opened: list[bool] = []
    for at, character in enumerate(text):
        if character in OPENING:
            opened.append(found[at])
        elif character in CLOSING and opened:
            found[at] = opened.pop()
    return found


def by_direction(spans: Sequence[Span], paragraph: bool) -> Iterator[tuple[Span, bool]]:
    """Split the spans where the direction changes, and say of each piece whether it runs from right to left."""
    of_each_character = iter(directions(text_of(spans), paragraph))
    for span in spans:
        own = list(islice(of_each_character, len(span.text)))
        if span.picture or "math" in span.tags or not own:
            yield span, False
            continue
        start = 0
        for direction, characters in groupby(own):
            end = start + len(list(characters))
            yield replace(span, text=span.text[start:end]), direction
            start = end
