"""Chooses the numbered lines that are a text's sections: those that count on from each other.

A list, a cross-reference or a page number can look like the next heading, and a real heading can be missed. So no line
is judged alone. The sequence with the best score wins, which one pass finds by keeping the best path to each number.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from .candidates import Candidate, Form
from .numbers import Role

# These are added for each line of a sequence.
WEIGHTS = {Form.LINE: 2.0, Form.RUN_IN: 2.0, Form.CLAUSE: 1.0}
MARKED = 1.0
INLINE = 0.7
DOUBTFUL = -0.1  # A doubtful line is taken only where it fills a gap.
ITEM_SHARE = 0.7
# These are subtracted for each irregular step.
MISSING_PARENT = 0.6
OTHER_LOOK = 0.65
MISSING_NUMBER = 1.5
MISSING_BEFORE_DOTTED = 0.6  # A line seldom starts with a number such as 4.2 by chance.
LATE_START = 2.5
OTHER_SERIES = 5.0
RESTART = 5.0
JUMP = 9.0
MOST_MISSING = 3

Counters = tuple[int, ...]


class Member(NamedTuple):
    candidate: Candidate
    # An item is counted within one section, as B. is within IV., and has that section's counters.
    counters: Counters
    is_item: bool = False
    is_first: bool = False
    skips: bool = False  # A section between this member and the one before was not found.


@dataclass(frozen=True, eq=False)
class Path:
    score: float
    before: "Path | None" = None
    member: Member | None = None
    section: Candidate | None = None  # the latest member that is no item
    top: Candidate | None = None  # the latest of those with one counter


def look_of(candidate: Candidate) -> Hashable:
    number = candidate.number
    return number.series if number.word else (number.series, number.is_bare, candidate.mark, candidate.name.isupper())


def weight_of(candidate: Candidate) -> float:
    if candidate.is_doubtful or (candidate.number.is_bare and candidate.form is not Form.LINE and not candidate.mark):
        return DOUBTFUL
    if candidate.is_inline:
        return DOUBTFUL if candidate.form is Form.CLAUSE else INLINE
    return WEIGHTS[candidate.form] + (MARKED if candidate.mark else 0)


def cost_of_change(top: Candidate | None, following: Candidate) -> float:
    if not top or len(following.number.counters) > 1 or look_of(top) == look_of(following):
        return 0
    return OTHER_LOOK if top.number.series == following.number.series else OTHER_SERIES


def places_before(counters: Counters) -> Iterator[tuple[Hashable, float, bool]]:
    """Yield each place from which a number can be reached, the cost, and whether a section lies between."""
    cost, skips = 0.0, False
    each_missing = MISSING_BEFORE_DOTTED if len(counters) > 1 else MISSING_NUMBER
    while counters:
        parent, own = counters[:-1], counters[-1]
        for missing in range(min(own, MOST_MISSING + 1)):
            place = ("within", (*parent, own - 1 - missing)) if own - missing > 1 else ("at", parent)
            yield place, cost + missing * each_missing, skips or missing > 0
        if own > 2:
            return
        counters, cost, skips = parent, cost + MISSING_PARENT + (own == 2) * each_missing, skips or own == 2


class Sequencer:
    def __init__(self) -> None:
        self.best = Path(0)
        self.best_at: dict[Hashable, Path] = {}
        self.begin_division()

    def begin_division(self) -> None:
        """From here the numbers may start again at no cost, or go on."""
        self.best = self.fresh = self.best_at["at", ()] = Path(self.best.score, self.best)
        self.best_at_item: dict[Hashable, Path] = {}

    def add(self, candidate: Candidate) -> None:
        for path in filter(None, [self.as_section(candidate), self.as_item(candidate)]):
            counters = path.member.counters if path.member else ()
            within = [("within", counters[:depth]) for depth in range(1, len(counters) + 1)]
            for place in [("at", counters), *within, (within[0], path.top and look_of(path.top))]:
                if place not in self.best_at or path.score > self.best_at[place].score:
                    self.best_at[place] = path
            if path.score > self.best.score:
                self.best = path

    def as_section(self, candidate: Candidate) -> Path | None:
        counters = candidate.number.counters
        if not counters:
            return None
        is_opening = set(counters) == {1} and candidate.form is not Form.CLAUSE
        options = [(self.fresh, LATE_START, True, False), (self.best, RESTART if is_opening else JUMP, True, False)]
        for place, cost, skips in places_before(counters):
            for path in filter(None, map(self.best_at.get, [place, (place, look_of(candidate))])):
                options.append((path, cost + cost_of_change(path.top, candidate), path is self.fresh, skips))
        before, cost, is_first, skips = max(options, key=lambda option: option[0].score - option[1])
        top = candidate if len(counters) == 1 else None if is_first else before.top
        member = Member(candidate, counters, is_first=is_first, skips=skips)
        return Path(before.score + weight_of(candidate) - cost, before, member, candidate, top)

    def as_item(self, candidate: Candidate) -> Path | None:
        number = candidate.number
        series = "letters" if number.is_letter else (number.series, number.is_bare)
        count = ord(number.value) - ord("A") + 1 if number.is_letter else sum(number.counters)
        before = self.best if count == 1 else self.best_at_item.get((series, count - 1))
        if number.level > 1 or not before or not before.member:
            return None
        is_like_top = before.top and look_of(before.top) == look_of(candidate) and not number.is_letter
        if count == 1 and is_like_top and not before.member.is_item:
            return None  # The sections start again.
        member, latest = (
            Member(candidate, before.member.counters, is_item=True),
            self.best_at["at", before.member.counters],
        )
        ends_in_list = latest.member and not latest.member.candidate.number.is_letter
        if number.is_letter and ends_in_list and latest.section is before.section:
            before = latest  # The letter before has a numbered list of its own.
        path = replace(before, score=before.score + ITEM_SHARE * weight_of(candidate), before=before, member=member)
        if path.score > self.best_at_item.get((series, count), self.fresh).score:
            self.best_at_item[series, count] = path
        return path


def sequences_among(candidates: list[Candidate]) -> list[list[Member]]:
    sequencer = Sequencer()
    for candidate in candidates:
        if candidate.number.role is Role.COUNTED:
            sequencer.add(candidate)
        elif candidate.number.role is not Role.NONE:
            sequencer.begin_division()
    members, path = [], sequencer.best
    while path.before:
        members.append(path.member)
        path = path.before
    sequences: list[list[Member]] = []
    for member in filter(None, reversed(members)):
        if member.is_first:
            sequences.append([])
        sequences[-1].append(member)
    return sequences
