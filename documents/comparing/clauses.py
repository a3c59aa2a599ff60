"""Marks an added or removed clause whole, where the clauses after it were renumbered."""

import re
from collections.abc import Iterable

from core.alignment import Difference, trimmed
from documents.comparing.words import Words

NUMERAL = re.compile(r"\d[\d.]*[A-Za-z]?|[A-Za-z]|[ivx]+|[IVX]+|[〇零一二三四五六七八九十百①-⑳]")
MAX_SHARED_OPENING = 30
MIN_CLAUSE_WORDS = 3


def with_whole_clauses(found: Iterable[Difference], old: Words, new: Words) -> list[Difference]:
    """The fewest words are marked by “2. The ⟦Seller may assign. 3. The⟧ Buyer”, which no reader thinks of as added."""
    kept: list[Difference] = []
    for each in found:
        previous = kept[-1] if kept else Difference(range(0), range(0))
        room = min(each.old.start - previous.old.stop, each.new.start - previous.new.stop)
        if len(each.new) >= len(each.old):
            kept += clause_and_number(each, old, new, room)
        else:
            kept += [Difference(*part[::-1]) for part in clause_and_number(Difference(*each[::-1]), new, old, room)]
    return kept


def clause_and_number(found: Difference, old: Words, new: Words, room: int) -> list[Difference]:
    """Split a difference that adds words into whole lines and a changed number, if that is all that it holds."""
    steps = range(min(room, MAX_SHARED_OPENING) + 1)
    back = next((step for step in steps if new.starts_line(found.new.start - step)), None)
    last_line = next((word for word in found.new[:0:-1] if new.starts_line(word)), None)
    if back is None or last_line is None:
        return [found]
    opening, clause = range(found.old.start - back, found.old.stop), range(found.new.start - back, last_line)
    if len(clause) < MIN_CLAUSE_WORDS or old.keys_of(opening[:back]) != new.keys_of(clause[:back]):
        return [found]
    number = trimmed(old.keys, new.keys, Difference(opening, range(last_line, found.new.stop)))
    keys = old.keys_of(number.old) + new.keys_of(number.new)
    if not opening or not keys or not all(map(NUMERAL.fullmatch, keys)):
        return [found]
    return [Difference(opening[:0], clause), number]
