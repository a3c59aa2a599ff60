"""The headings of a text. A PDF marks them unevenly, so numbered and bold lines count as well as Markdown's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from django.utils.text import Truncator

from documents.filetypes import extension
from documents.models import StoredFile, TextSource
from documents.text.slices import page_at

MAX_TITLE_CHARS = 200
CLAUSE_TITLE_CHARS = 60
# In a PDF a heading without a number ranks below all numbered ones, since its size on the page says little.
UNNUMBERED_IN_PDF = 5
BOLD_LEVEL = 7
# A title that comes again within this many pages is printed on every page, or on every other.
RUNNING_TITLE_PAGES = 2

DOTTED = r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})+"
DIVISION = r"(?i:chapter|part|article|section|appendix|annex|item|note)\s(?:\d{1,3}[A-Z]?|[IVX]{1,5}|[A-Z])\b"
CHINESE_DIVISION = r"第[\d一二三四五六七八九十百]+[章节節条條]"
NUMBER = re.compile(rf"{DOTTED}|\d{{1,2}}(?=\.? )|{DIVISION}|{CHINESE_DIVISION}")
# Any other number's level is how many counters it has. Reports number their notes from 1 inside an item of a part.
DIVISION_LEVELS = {"part": -1, "item": 0, "节": 2, "節": 2, "条": 3, "條": 3}

# Without markup, a heading is a short line that does not end like a sentence, a row of figures or a contents line.
UNMARKED = (
    r"(?=.{1,80}$)(?:"
    rf"(?P<numbered>{DOTTED}\.? +(?:(?![a-z])[^\W\d].*|[a-z]\S*(?: \S+){{0,2}})[^\s.,;。，；\d]"
    rf"|(?:{DIVISION}(?=[.:]| ?[-–—]|$)|{CHINESE_DIVISION})(?!.*\s\d{{1,3}} *$)(?:.*[^\s,;。，；])?)"
    r"|(?P<underlined>\w.*)\n(?P<rule>={3,}|-{3,}|~{3,}))"
)
CHINESE_CLAUSE = r"(?P<clause>第[\d一二三四五六七八九十百]+[条條][ \u3000].*。)"
# A numbered clause, a heading that has run into its text, or "4 Results". These count only if their number is next.
DOUBTFUL = rf"(?P<doubtful>{DOTTED}\.? [^\W\da-z].*[^\s\d]|\d{{1,2}}\.? [A-Z]\S*(?: \S+){{0,6}}[^\s.,;:\d])"
MARKED = r"(?P<fence>```).*|(?P<hashes>#{1,6}) (?P<marked>.+)|(?P<bold>\*\*.{1,250}\*\*)"
# A PDF's converter often joins a heading to the paragraphs around it, and leaves only its emphasis to show it.
# Emphasis inside a sentence is a cross-reference instead.
EMPHASISED = r"(?s:(?>\*\*\S.{0,200}?\*\*+)|(?><u>.{1,200}?</u>)(?! [a-z]))"
AT_A_NUMBER = rf"(?:\*\*|<u>)+(?:{DOTTED}|{DIVISION}|\d{{1,2}}\. )"
RUN_IN = (
    rf"(?={AT_A_NUMBER})(?<!\S)(?<![a-z,] )"
    rf"(?P<run_in>{EMPHASISED}(?: (?!{AT_A_NUMBER}){EMPHASISED}){{0,2}}+)(?![,;)])"
)
TITLE_GROUPS = ("marked", "bold", "run_in", "numbered", "underlined", "clause", "doubtful")
IN_PLAIN_TEXT = re.compile(rf"^(?:{UNMARKED}|{CHINESE_CLAUSE}|{DOUBTFUL})[ \t]*$", re.M)
IN_MARKDOWN = re.compile(rf"{RUN_IN}|^(?:{MARKED}|{UNMARKED}|{CHINESE_CLAUSE}|{DOUBTFUL})[ \t]*$", re.M)
EMPHASIS = re.compile(r"\*+|</?u>")
# The dots of a table of contents, whose lines only point to headings, or the tab before its page number.
LEADER = re.compile(r"\. ?\. ?\. ?\.|(?:\.\. |\t)\d+$")
NEXT_LIST_ITEM = re.compile(r"\s*(?:\d{1,2}\.? |\n[ \t]|\Z)")
SENTENCE_END = (".", ",", ";", "。")
HAS_A_WORD = re.compile(rf"[^\W\d_]{{2}}|{CHINESE_DIVISION}")


@dataclass(frozen=True)
class Heading:
    offset: int
    # This holds the titles of the enclosing sections, outermost first, and then the heading's own.
    trail: tuple[str, ...]


@dataclass(frozen=True)
class Title:
    text: str
    level: int
    number: str | None

    @cached_property
    def identity(self) -> tuple[str | None, str]:
        """This is equal for “5 Arrays” and for “Chapter 5: Arrays 21” at the top of a later page."""
        return self.number, re.sub(r"^chapter|[\W\d]", "", self.text.lower())


def counters_in(number: str | None) -> list[int]:
    counters = (number or "").split(".")
    return list(map(int, counters)) if all(map(str.isdecimal, counters)) else []


def comes_next(number: list[int], last: list[int]) -> bool:
    """After 5.2 come 5.2.1, 5.3 and 6. A first subsection can come anywhere, since its parent may have been missed."""
    if not number:
        return False
    *parent, own = number
    if parent and own == 1:
        return True
    return [*parent, own - 1] == (last or [0])[: len(number)]


def level_of(number: str) -> int:
    kind = number.split()[0] if " " in number else number[-1]
    return DIVISION_LEVELS.get(kind, number.count(".") + 1)


class HeadingScanner:
    """Finds the headings of one file. Call `scan` with its text in order, in stretches of any length."""

    def __init__(self, file: StoredFile) -> None:
        self.file, self.is_pdf = file, extension(file.name) == "pdf"
        is_markdown = file.text_source == TextSource.CONVERTED or extension(file.name) in {"md", "markdown", "mdx"}
        self.pattern = IN_MARKDOWN if is_markdown else IN_PLAIN_TEXT
        self.open_sections: list[Title] = []
        self.last_page_of: dict[tuple[str | None, str], int] = {}
        self.in_code = False
        self.last_number: list[int] = []

    def scan(self, text: str, start: int) -> Iterator[Heading]:
        for found in self.pattern.finditer(text.replace("\u00a0", " ")):
            if found.groupdict().get("fence"):
                # A PDF has no code blocks of its own, and one that is printed in it may never close.
                self.in_code = not (self.in_code or self.is_pdf)
            elif not self.in_code and (title := self.title_of(found)):
                offset = start + found.start()
                if not (self.is_pdf and self.is_running_title(title, offset)):
                    self.last_number = counters_in(title.number) or self.last_number
                    self.open_sections = [*(outer for outer in self.open_sections if outer.level < title.level), title]
                    yield Heading(offset, tuple(section.text for section in self.open_sections))

    def is_list_item(self, found: re.Match[str]) -> bool:
        """Is “2. Payment” a list item? In Markdown a heading would be marked, and in plain text it has a body."""
        if self.pattern is IN_MARKDOWN:
            return not self.is_pdf
        return bool(NEXT_LIST_ITEM.match(found.string, found.end()))

    def title_of(self, found: re.Match[str]) -> Title | None:
        line = found.groupdict()
        written = EMPHASIS.sub("", next(filter(None, map(line.get, TITLE_GROUPS))))
        if LEADER.search(written) or not HAS_A_WORD.search(written):
            return None
        text = " ".join(written.split())
        numbered = NUMBER.match(text)
        number = numbered[0].lower().removeprefix("chapter ") if numbered else None
        counters = counters_in(number)
        is_next = comes_next(counters, self.last_number) and not (len(counters) == 1 and self.is_list_item(found))
        if line["doubtful"] and not is_next:
            return None
        if line.get("run_in") and len(counters) == 1 and not is_next:
            number = None  # It numbers a list inside the section, and so must not end the section.
        if line["doubtful"] or line["clause"]:
            text = Truncator(text).chars(CLAUSE_TITLE_CHARS, "…")
        if len(text) > MAX_TITLE_CHARS:
            return None
        marked_level = "=-~".index(line["rule"][0]) + 1 if line["rule"] else len(line.get("hashes") or "")
        if number and (self.is_pdf or not marked_level):
            return Title(text, level_of(number) if self.is_pdf else max(level_of(number), 1), number)
        if not self.is_pdf:
            return Title(text, marked_level or BOLD_LEVEL, number)
        if text.endswith(SENTENCE_END):
            return None  # The converter marks any large print as a heading.
        return Title(text, UNNUMBERED_IN_PDF + (marked_level or BOLD_LEVEL), None)

    def is_running_title(self, title: Title, offset: int) -> bool:
        """A running title is a page header or footer that repeats the title of the current section."""
        page, last_page = page_at(self.file, offset) or 0, self.last_page_of.get(title.identity)
        self.last_page_of[title.identity] = page
        is_open = any(title.number and title.identity == section.identity for section in self.open_sections)
        return is_open or (last_page is not None and 0 < page - last_page <= RUNNING_TITLE_PAGES)
