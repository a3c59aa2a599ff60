"""Finds the lines that look like headings, each judged by itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from django.utils.text import Truncator

from documents.readers.remarks import without_remarks

from .numbers import ANY_NUMBER, DOTTED, NO_NUMBER, NUMBER, Number, Role, number_opening

MAX_TITLE_CHARS = 200
MAX_UNMARKED_CHARS = 120
CLAUSE_TITLE_CHARS = 60
LINE_CHARS = 300  # Only this much of a line is looked at.
BOLD_LEVEL = 7

# These stand outside the numbered sections, and often have no marks.
ATTACHMENT_TITLES = "appendix|appendices|annex|schedule"
STANDING_TITLES = rf"(?i:abstract|references|bibliography|acknowledge?ments?|参考文献|{ATTACHMENT_TITLES})"
AT_A_LINE = (
    r"^(?:[ \t]{0,8}+(?P<fence>```)|(?P<hashes>#{1,6}) |(?P<row>\| ?)(?=\**\d\d?\.[\d.]*\** ?\|)"
    r"|(?=\w.{0,79}\n(?P<rule>={3}|-{3}|~{3})[=~-]*+[ \t]*$)"
    rf"|(?=\*\*|<u>|{STANDING_TITLES}\W?$)|[ \t]{{0,60}}+(?={ANY_NUMBER}))"
)
# A converter may join a clause to the paragraph before it. The full stop of Fig. or No. ends no sentence.
AFTER_A_SENTENCE = (
    rf"(?<=[.:;] )(?<!\b[A-Z]\w\. )(?<!\b[A-Z]\w\w\. )(?P<inline> {{0,20}}+)(?=(?:{DOTTED}\.?|\d\d?\.) +[A-Z])"
)
START = re.compile(f"{AT_A_LINE}|{AFTER_A_SENTENCE}", re.M)
NEXT_LINE = re.compile(r"\s{1,400}+(?:#{1,6} )?(.{1,100})$", re.M)
WRAPPED_TITLE = re.compile(r"\n(#{1,6}) (.{1,60})$", re.M)
EMPHASIS = re.compile(r"\*+|</?u>")
EMPHASISED = re.compile(r"(?:[\d. ]*(?:\*\*.+?\*\*+|<u>.+?</u>))+")
# The dots of a table of contents, whose lines only point to headings, or the tab before its page number.
LEADER = re.compile(r"\. ?\. ?\. ?\.|(?:\.\. |\t)\d+$")
WORDS = re.compile(r"[^\W\d_]{2,}")
END_OF_RUN_IN = re.compile(r"(?<!\b[A-Z])(?<!\bNo)[.:](?: |$)|(?<=[a-z])\.(?=[A-Z])| [-–—]+ ")
SENTENCE_GOES_ON = re.compile(r"\n[ \t*]*[a-z]{2}")
UNFINISHED_LINE = re.compile(r"(?:\b[a-z]+|,|Sections?) ?\n\Z")
# A number before one of these is an amount, as in a chart.
UNIT = re.compile(r"[kKMGTPmµn]?(?:i?B|b|bit|bps|Hz|s|g|m|W)(?:/s)?")
SEPARATORS = " .:-–—"


class Form(Enum):
    LINE = auto()  # The title has a line to itself.
    RUN_IN = auto()  # The title opens a paragraph.
    CLAUSE = auto()  # The number opens a paragraph that has no title.


@dataclass(eq=False)
class Candidate:
    offset: int
    # This is where its own lines end. It equals `offset` if the title runs into a paragraph.
    end: int
    text: str
    number: Number
    # This is the count of # signs, BOLD_LEVEL for emphasis, and 0 without marks.
    mark: int
    form: Form = Form.LINE
    # It stands where a heading seldom does: inside a sentence, a table or a list.
    is_doubtful: bool = False
    # It follows a sentence on the same line.
    is_inline: bool = False
    # The author marked it as a heading. In a PDF the marks are only our reader's guess.
    is_certain: bool = False

    @property
    def name(self) -> str:
        return self.text[len(self.number.written) :].lstrip(SEPARATORS)

    @property
    def is_standing(self) -> bool:
        return bool(re.fullmatch(rf"{STANDING_TITLES}\W?", self.name)) and not self.name[0].islower()

    @property
    def identity(self) -> tuple[str, str]:
        """This is equal for “5 Arrays” and for “Chapter 5: Arrays 21” at the top of a later page."""
        return self.number.value, re.sub(r"[\W\d]", "", self.name.lower())


def without_marks(line: str) -> str:
    return " ".join(EMPHASIS.sub("", without_remarks(line)).split())


def is_capitalised(title: str) -> bool:
    """Titles leave their short words in lower case."""
    words = WORDS.findall(title)
    lower = sum(word.islower() for word in words if len(word) > 4)
    return bool(words) and words[0] != words[0].lower() and 4 * lower < len(words) and title[-1] not in ",;"


def run_in_title(words: str) -> str:
    end = END_OF_RUN_IN.search(words)
    title = words[: end.start()] if end else ""
    is_short = len(title.split()) <= 3 and title[:1].isupper()
    return title if len(title) <= MAX_UNMARKED_CHARS and (is_short or is_capitalised(title)) else ""


def is_whole_title(words: str, following: str) -> bool:
    """Tell a title from the first line of a wrapped sentence."""
    if len(words) > MAX_UNMARKED_CHARS or not WORDS.search(words) or SENTENCE_GOES_ON.match(following):
        return False
    if run_in := run_in_title(words):
        return len(words) - len(run_in) < 2 or (words.isupper() and words[len(run_in)] != ".")
    stands_apart = len(words) < 50 or (len(words) < 80 and following.startswith("\n\n"))
    return is_capitalised(words) or (stands_apart and not words[0].islower() and words[-1] not in ".,;:。，；")


def with_title_below(text: str, bare: Candidate) -> Candidate | None:
    """“Article 5” often has its title on the next line."""
    below = NEXT_LINE.match(text, bare.end)
    title = without_marks(below[1]) if below else ""
    is_title = below and title[:1].isalpha() and is_whole_title(title, text[below.end() : below.end() + 60])
    if below and is_title and ": " not in title and not NUMBER.match(title):
        return replace(bare, end=below.end(), text=f"{bare.text} {title}")
    return bare if bare.number.word else None


def with_title(text: str, whole: Candidate, emphasised: str) -> Candidate | None:
    """Find the title in a numbered line. `emphasised` is the part that opens the line in bold or underlined."""
    if not whole.name:
        return with_title_below(text, whole)
    if not (whole.number.word or re.search(r"[^\W\d_]|\[", whole.name)):  # [***] is a blacked-out clause.
        return None
    if (rest := WRAPPED_TITLE.match(text, whole.end)) and len(rest[1]) == whole.mark and not NUMBER.match(rest[2]):
        whole = replace(whole, end=rest.end(), text=f"{whole.text} {without_marks(rest[2])}")
    following = text[whole.end : whole.end + 60]
    is_marked = 0 < whole.mark < BOLD_LEVEL or (emphasised == whole.text and not SENTENCE_GOES_ON.match(following))
    if (is_marked and len(whole.text) <= MAX_UNMARKED_CHARS) or is_whole_title(whole.name, following):
        return whole
    lead = whole.text.removesuffix(whole.name)
    title = emphasised[len(lead) :] if emphasised != whole.text and len(emphasised) <= MAX_UNMARKED_CHARS else ""
    if title := title if WORDS.search(title) else run_in_title(whole.name):
        return replace(whole, end=whole.offset, text=lead + title.rstrip(SEPARATORS), form=Form.RUN_IN)
    return replace(whole, end=whole.offset, text=Truncator(whole.text).chars(CLAUSE_TITLE_CHARS, "…"), form=Form.CLAUSE)


def is_in_a_sentence(text: str, candidate: Candidate) -> bool:
    """Wrapping can put a cross-reference or a figure at the start of a line."""
    unfinished = UNFINISHED_LINE.search(text[max(candidate.offset - 20, 0) : candidate.offset])
    if candidate.mark == BOLD_LEVEL:
        return bool(unfinished and (candidate.number.word or unfinished[0].startswith("Section")))
    if candidate.mark or (candidate.form is not Form.CLAUSE and candidate.name.isupper()):
        return False
    return candidate.name[:1].islower() or bool(unfinished)


class CandidateFinder:
    def __init__(self, *, is_markdown: bool, is_pdf: bool) -> None:
        self.is_markdown, self.is_pdf = is_markdown, is_pdf
        self.in_code = False

    def find(self, text: str) -> Iterator[Candidate]:
        done = 0
        for found in START.finditer(text):
            if found["fence"]:
                # A PDF has no code blocks of its own, and one that is printed in it may never close.
                self.in_code = self.is_markdown and not (self.in_code or self.is_pdf)
            elif not self.in_code and found.start() >= done and (candidate := self.candidate_at(text, found)):
                done = max(candidate.end, found.end() + len(candidate.number.written) + 1)
                yield candidate

    def candidate_at(self, text: str, found: re.Match[str]) -> Candidate | None:
        line = text[found.end() : found.end() + LINE_CHARS].partition("\n")[0]
        if LEADER.search(line) or (found["hashes"] and not self.is_markdown) or (found["row"] and not self.is_pdf):
            return None
        written = without_marks(line.replace("|", " ") if found["row"] else line)
        emphasised = EMPHASISED.match(line) if self.is_markdown else None
        mark = "=-~".index(found["rule"][0]) + 1 if found["rule"] else len(found["hashes"] or "")
        end = found.end() + len(line)
        whole = Candidate(found.start(), end, written, number_opening(written), mark or BOLD_LEVEL * bool(emphasised))
        is_whole_line = mark or (emphasised and line.startswith("**") and line.rstrip().endswith("**"))
        whole.is_certain = bool(mark) and not self.is_pdf
        if whole.number.written and not whole.is_certain:
            if not whole.number.word and UNIT.fullmatch(whole.name):
                return None
            titled = with_title(text, whole, without_marks(emphasised[0]) if emphasised else "")
            if titled and (
                titled.form is not Form.CLAUSE or whole.number.role is Role.COUNTED or whole.number.is_chinese
            ):
                titled.is_inline = found["inline"] is not None
                titled.is_doubtful = bool(found["row"]) or is_in_a_sentence(text, titled)
                return titled
            whole.number = NO_NUMBER
        has_title = WORDS.search(written) or whole.number.word
        return whole if (is_whole_line or whole.is_standing) and has_title and len(written) <= MAX_TITLE_CHARS else None
