"""Recognises what only looks like a heading: contents, lists, page headers and the labels of figures."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from .candidates import BOLD_LEVEL, SENTENCE_GOES_ON, Candidate, Form, is_capitalised
from .numbers import Role

# A title that comes again within this many pages is printed on every page, or on every other.
RUNNING_TITLE_PAGES = 2
# A title on this many pages, and on a third of all, is the document's own header or footer.
HEADER_PAGES = 3
MARGIN_CHARS = 120
TOP_OF_PAGE_CHARS = 20
FRONT_MATTER = 0.1  # of the text
LIST_ITEM_CHARS = 100
LOOKAHEAD_CHARS = 1500
LINES_BEFORE_BODY = 4
PAGE_NUMBER = re.compile(r"[^\W\d]\W? \d{1,3}$")
ROW_OF_CONTENTS = re.compile(r"\n\n\|.{0,200}[^\W\d]\W?\|\d{1,3}\|\n")
CAPTION = r"(?i:fig(?:ure|ura|\.)?|abb(?:ildung|\.)|tab(?:le|elle|leau|la|\.)|图|表) ?(?:\d+|[IVX]+\b)"
NO_TITLE = re.compile(rf"^(?:[a-z(\[•*]|{CAPTION})|[,;。]$|[@=\ufffd]|/s/|__")
FIGURE_OR_SIGNATURE = re.compile(
    r"[#* ]*(?:(?i:fig(?:ure|ura|\.)?|abb(?:ildung|\.)|图) ?\d+\W{0,3}(?:[.:]|$| [A-Z])|\[Chart or drawing|By:|/s/)"
)
BIBLIOGRAPHY = re.compile("(?i)references|bibliography|参考文献")
PROSE = re.compile(r"(?:\b[^\W\d_]++[,.;]? ){7}|[\u3040-\u9fff]{8}")


def has_body(text: str, candidate: Candidate, following: Candidate) -> bool:
    if following.offset - candidate.offset > 2 * LIST_ITEM_CHARS:
        return True
    return len(text[candidate.end : following.offset].strip()) > (0 if candidate.form is Form.LINE else LIST_ITEM_CHARS)


def doubt_lists(text: str, candidates: list[Candidate]) -> None:
    """A heading has text under it, or a subsection. An item of a list has only the next item."""
    for first, second in pairwise(candidates):
        is_pair = first.number.written and not first.number.is_chinese and second.number.follows(first.number)
        if is_pair and first.number.level <= 1 and not has_body(text, first, second):
            first.is_doubtful |= first.number.role is not Role.DIVISION or not first.mark
            second.is_doubtful |= second.form is first.form and (
                not second.mark or first.number.role is Role.ATTACHMENT
            )


def doubt_unmarked_numbers(text: str, candidates: list[Candidate]) -> None:
    """Where the author marks headings, a plain “2.” is an item of a list."""
    for each in candidates:
        each.is_doubtful |= each.number.level == 1 and not (each.number.word or text.startswith("**", each.offset))


def without_bibliography(candidates: list[Candidate]) -> list[Candidate]:
    """The entries under “References” may count on from the last section's number."""
    kept, is_below = [], False
    for each in candidates:
        is_entry = is_below and each.number.level == 1 and not (each.mark or each.number.word)
        if not is_entry or (each.form is Form.LINE and "," not in each.text and each.name.count(".") < 2):
            kept.append(each)
        if each.is_standing or (each.mark and each.number.counters):
            is_below = each.is_standing and bool(BIBLIOGRAPHY.match(each.name))
    return kept


def without_contents(text: str, candidates: list[Candidate]) -> list[Candidate]:
    """A line of the contents comes again as a heading, and has a page number or no text of its own."""
    last = {each.identity: each for each in candidates}
    repeated = {each for each in candidates if each.number.written and last[each.identity] is not each}
    listed = set()
    for first, second in pairwise(candidates):
        if first in repeated and second in repeated and not has_body(text, first, second):
            listed |= {first, second}
    last_numbered = {(each.number.word, each.number.value): each for each in candidates}
    for each in candidates:
        is_named_again = each.number.word and last_numbered[each.number.word, each.number.value] is not each
        if is_named_again and ROW_OF_CONTENTS.match(text, each.end):
            listed.add(each)
        if each.number.written and each.form is Form.LINE and PAGE_NUMBER.search(each.name):
            each.is_doubtful |= not each.mark
            if each in repeated and not PAGE_NUMBER.search(last[each.identity].name):
                listed.add(each)
    return [each for each in candidates if each not in listed]


def without_running_titles(candidates: list[Candidate], page_starts: Sequence[int]) -> list[Candidate]:
    """Of a title that page after page repeats, only the first can be a heading."""
    pages: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    repeats = set()
    for each in candidates:
        page, seen = bisect_right(page_starts, each.offset), pages[each.identity]
        is_again = seen and 0 < page - seen[-1] <= RUNNING_TITLE_PAGES
        if (is_again and each.form is Form.LINE and not each.number.written.endswith(".")) or (
            each.number.role is Role.ATTACHMENT and is_footer(each, page_starts)
        ):
            repeats.add(each)
        seen.append(page)
    many = max(HEADER_PAGES, len(page_starts) / 3)
    headers = {identity for identity, seen in pages.items() if len(set(seen)) >= many}
    # A header that starts with the page's number has one title under many numbers.
    numbers_of = Counter(title for _number, title in {each.identity for each in candidates if each.number.is_bare})
    repeats.update(each for each in candidates if each.number.is_bare and numbers_of[each.identity[1]] >= HEADER_PAGES)
    return [each for each in candidates if each not in repeats and (each.number.word or each.identity not in headers)]


def is_footer(candidate: Candidate, page_starts: Sequence[int]) -> bool:
    page = bisect_right(page_starts, candidate.offset)
    if candidate.mark or candidate.number.written.isupper() or not 0 < page < len(page_starts):
        return False
    return page_starts[page] - candidate.offset < MARGIN_CHARS < candidate.offset - page_starts[page - 1]


def doubt_announced_attachments(text: str, candidates: list[Candidate]) -> None:
    """The front matter lists the attachments. One that really comes before the first section starts a page."""
    for each in candidates:
        if each.offset > FRONT_MATTER * len(text) or (each.number.role is Role.COUNTED and not each.is_doubtful):
            return
        starts_page = each.offset < TOP_OF_PAGE_CHARS or "[Page " in text[each.offset - TOP_OF_PAGE_CHARS : each.offset]
        each.is_doubtful |= each.number.role is Role.ATTACHMENT and not starts_page


def without_repeated_attachments(candidates: list[Candidate]) -> list[Candidate]:
    """An exhibit's pages repeat its name. So may those of a contract that was itself filed as “Exhibit 10.1”."""
    kept, own, current = [], set(), ("", "")
    has_sections = False
    for each in candidates:
        has_sections |= each.number.role is Role.COUNTED and not each.is_doubtful
        name = each.number.word, each.number.value
        if each.number.role is Role.ATTACHMENT and not each.is_doubtful:
            if not has_sections and each.number.word == "exhibit" and each.number.value[0].isdigit():
                own.add(name)
            if name in own or name == current:
                continue
            current = name if each.form is Form.LINE else current
        kept.append(each)
    return kept


def heads_text(text: str, candidate: Candidate) -> bool:
    """Judge a line that a PDF only prints large or bold, as it does the labels of figures and the names of signers."""
    below = text[candidate.end : candidate.end + LOOKAHEAD_CHARS]
    if NO_TITLE.search(candidate.text) or SENTENCE_GOES_ON.match(below):
        return False
    above = text[max(candidate.offset - 4, 0) : candidate.offset]
    is_set_off = above.endswith(("\n\n", "]\n")) and below.startswith("\n\n")
    if candidate.text.endswith((".", ":")) and not (is_set_off and is_capitalised(candidate.text)):
        return False
    is_page_title = above.endswith("]\n") and candidate.mark < BOLD_LEVEL
    lines = list(filter(None, below.partition("[Page ")[0].split("\n")))
    for line in lines:
        # A sentence that goes on below was broken by a float, such as a figure or an author's address.
        if FIGURE_OR_SIGNATURE.match(line) or (
            is_prose(line) and line.partition(" ")[0].islower() and line[0].isalpha()
        ):
            return is_page_title and candidate.mark == 1
        if is_prose(line):
            break
    if not lines:  # The page ends here.
        return is_page_title or above.rstrip().endswith((".", "。"))
    return is_page_title or any(line.startswith(("|", "- ")) or is_prose(line) for line in lines[:LINES_BEFORE_BODY])


def is_prose(line: str) -> bool:
    return not line.startswith(("#", "|")) and bool(PROSE.search(line))
