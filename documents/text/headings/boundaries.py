"""Decides where sections begin and end, and how they nest.

A wrong label is worse than none. So where a section may have ended unseen, its title stops applying.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from typing import NamedTuple

from .candidates import ATTACHMENT_TITLES, BOLD_LEVEL, Candidate, Form
from .lookalikes import heads_text
from .numbers import ATTACHMENT_LEVEL, Role
from .sequence import Counters, Member, sequences_among

# In a PDF a heading without a number ranks below all numbered ones, since its size on the page says little.
UNNUMBERED_IN_PDF = 7
INNERMOST = 20
# Plain numbers are a list, unless they span this share of their part of the text.
LEAST_SPAN = 0.25
# A title applies for this many characters if the next number is missing, or if it is a PDF's and has no number.
REACH_BEFORE_GAP, REACH_UNNUMBERED = 600, 8000
# The last numbered title applies for twice the length of the longest section before it, and at least this far.
REACH_OF_LAST = 3000
PARAGRAPH_END = re.compile(r"[.:;。]\n\s*|\n\n\s*")
SIGNING = re.compile(r"^[* \t]{0,60}+(?i:in witness whereof|as witness the hands)", re.M)


@dataclass(frozen=True)
class Boundary:
    """Ends the open sections of this level and below, and opens the candidate's if there is one."""

    offset: int
    level: int
    candidate: Candidate | None = None
    counters: Counters = ()

    def lies_in(self, outer: "Boundary") -> bool:
        is_other_number = self.counters and outer.counters != self.counters[: len(outer.counters)]
        return outer.level < self.level and not is_other_number


class Reach(NamedTuple):
    chars: int
    level: int  # Beyond the reach, the sections from this level down end.


def reaches_in(sequence: list[Member]) -> Iterator[tuple[Candidate, Reach]]:
    longest = 0
    for member, following in pairwise(sequence):
        longest = max(longest, following.candidate.offset - member.candidate.offset)
        if following.skips:
            pairs = enumerate(zip_longest(member.counters, following.counters), 1)
            yield (
                member.candidate,
                Reach(REACH_BEFORE_GAP, next(depth for depth, (own, other) in pairs if own != other)),
            )
    yield sequence[-1].candidate, Reach(max(2 * longest, REACH_OF_LAST), 1)


def is_outline(sequence: list[Member], span: float) -> bool:
    sections = [member.candidate for member in sequence if not member.is_item]
    titled = [each for each in sections if each.form is not Form.CLAUSE and not (each.is_doubtful or each.is_inline)]
    if any(each.number.level > 1 or each.number.word or (each.mark and each.form is Form.LINE) for each in titled):
        return True
    return len(sections) > 1 and span >= LEAST_SPAN


def opens_section(member: Member, section: Candidate) -> bool:
    """The rest of a sentence opens none, and neither does a plain list within a numbered section."""
    each = member.candidate
    if not member.is_item:
        return not (each.form is Form.CLAUSE and each.name[:1].islower() and each.number.level > 1)
    is_plain_list = not (each.number.is_letter or each.mark) and section.number.written[0].isdigit()
    return each.form is not Form.CLAUSE and not each.is_doubtful and not is_plain_list


def with_last_sections_ended(boundaries: list[Boundary], top_marks: dict[Candidate, int]) -> Iterator[Boundary]:
    """After the last number, a title that is printed as large as the numbered ones is no subsection.

    `top_marks` maps the last member of each sequence to the strongest mark in the sequence.
    """
    top_mark = 0
    for each in boundaries:
        if each.candidate and each.level <= UNNUMBERED_IN_PDF:
            top_mark = top_marks.get(each.candidate, 0)
        elif each.candidate and 0 < each.candidate.mark <= min(top_mark, BOLD_LEVEL - 1):
            top_mark = 0
            yield Boundary(each.offset, 1)
        yield each


class BoundaryFinder:
    def __init__(self, text: str, candidates: list[Candidate], *, is_markdown: bool, is_pdf: bool) -> None:
        self.text, self.candidates, self.is_markdown, self.is_pdf = text, candidates, is_markdown, is_pdf

    def boundaries(self) -> list[Boundary]:
        found: list[Boundary] = []
        settled: set[Candidate] = set()
        reaches: dict[Candidate, Reach] = {}
        top_marks: dict[Candidate, int] = {}
        for sequence, parts_inside in self.outlines():
            found += self.numbered(sequence)
            reaches.update(reaches_in(sequence))
            top_marks[sequence[-1].candidate] = min(member.candidate.mark or BOLD_LEVEL for member in sequence)
            settled.update(member.candidate for member in sequence)
            # The numbers count on past these, so they are cross-references or the labels of a list.
            settled.update(each for each in parts_inside if each.number.role is Role.ATTACHMENT or not each.mark)
        named = {each.identity for each in settled if each.number.role is Role.COUNTED}
        found = [each for each in found if not (each.candidate and each.candidate.is_certain)]
        for each in self.candidates:
            if each.is_certain:
                found.append(Boundary(each.offset, each.mark, each))
            elif each not in settled and each.identity not in named:
                found += self.outside_sequences(each)
        for boundary in found:
            if self.is_pdf and boundary.candidate and boundary.level > UNNUMBERED_IN_PDF:
                reaches[boundary.candidate] = Reach(REACH_UNNUMBERED, UNNUMBERED_IN_PDF)
        found += list(self.lapses(found, reaches))
        found += [Boundary(signing.start(), 1) for signing in SIGNING.finditer(self.text)]
        return list(with_last_sections_ended(sorted(found, key=lambda each: each.offset), top_marks))

    def outlines(self) -> Iterator[tuple[list[Member], list[Candidate]]]:
        """Yield each sequence that is more than a list, with the attachments and divisions that interrupt it."""
        parts = [each for each in self.candidates if each.number.word and each.number.level < 1]
        edges = [0, *(each.offset for each in parts), len(self.text)]
        for sequence in sequences_among(self.candidates):
            first, last = sequence[0].candidate.offset, sequence[-1].candidate.offset
            start, stop = bisect_right(edges, first) - 1, bisect_right(edges, last)
            if is_outline(sequence, (last - first) / (edges[stop] - edges[start])):
                # Articles may count on through chapters, but then they began in one.
                began_in_one = start > 0 and parts[start - 1].number.role is Role.DIVISION
                inside = parts[start : stop - 1]
                yield sequence, [each for each in inside if each.number.role is Role.ATTACHMENT or not began_in_one]

    def numbered(self, sequence: list[Member]) -> Iterator[Boundary]:
        section = sequence[0].candidate
        for member in sequence:
            each, level = member.candidate, len(member.counters) + member.is_item
            section = section if member.is_item else each
            if not opens_section(member, section):
                yield Boundary(each.offset, level + (member.is_item and not each.number.is_letter))
            else:
                yield Boundary(each.offset, level, each, () if member.is_item else member.counters)

    def outside_sequences(self, each: Candidate) -> list[Boundary]:
        number = each.number
        if number.written and not (each.is_doubtful or each.is_inline) and self.stands_alone(each):
            level = max(number.level, 1) if self.is_markdown and not self.is_pdf else number.level
            return [Boundary(each.offset, level, each, number.counters)]
        if each.is_standing and not number.written and (self.is_pdf or not self.is_markdown):
            level = ATTACHMENT_LEVEL if re.match(ATTACHMENT_TITLES, each.text.lower()) else INNERMOST
            return [Boundary(each.offset, 1), Boundary(each.offset, level, each)]
        if not each.mark or each.form is not Form.LINE or each.is_doubtful or (number.is_bare and self.is_pdf):
            return []
        if not self.is_pdf:
            return [Boundary(each.offset, BOLD_LEVEL, each)]
        return [Boundary(each.offset, UNNUMBERED_IN_PDF + each.mark, each)] if heads_text(self.text, each) else []

    def stands_alone(self, each: Candidate) -> bool:
        """Is this numbered line a heading, whatever numbers come before and after it?"""
        number = each.number
        if number.is_chinese:
            return each.form is Form.LINE or each.text[len(number.written) :].startswith(" ")
        is_set_off = each.form is Form.LINE and bool(each.mark or not each.text.endswith((".", ",", ";")))
        if number.role is Role.COUNTED:
            is_in_appendix = number.level > 1 and not number.counters
            return is_set_off and (is_in_appendix or bool(each.mark and (number.word or number.level > 1)))
        return is_set_off or bool(each.mark and number.role is Role.DIVISION)

    def lapses(self, found: list[Boundary], reaches: dict[Candidate, Reach]) -> Iterator[Boundary]:
        """End a section at the first paragraph beyond its reach, unless another heading comes first."""
        starts = [*sorted(each.offset for each in found if each.candidate), len(self.text)]
        for candidate, reach in reaches.items():
            stop = starts[bisect_right(starts, candidate.offset)]
            paragraph = PARAGRAPH_END.search(self.text, candidate.end + reach.chars, stop)
            if paragraph and paragraph.end() < stop and not candidate.is_certain:
                yield Boundary(paragraph.end(), reach.level)
