"""Tells page numbers from other numbers. In doubt a number is text, since a missed change is worse than noise."""

import re
from collections.abc import Iterator

Line = re.Match[str]

NUMBER = re.compile(r"(?<![\d,.])\d{1,4}(?![,.]?\d)")
WORDED = r"(?:Page|PAGE) \d{1,4}(?: ?(?:of|OF|/) ?\d{1,4})?|第 ?\d{1,4} ?页(?:[ ,，/]{0,3}共 ?\d{1,4} ?页)?"
DASHED = r"[-–—] ?\d{1,4} ?[-–—]"
ALONE = re.compile(rf"(?P<worded>{WORDED})|(?P<dashed>{DASHED})|(?P<bare>\d{{1,4}})")
LABEL = re.compile(rf"(?<![A-Za-z])(?:{WORDED})(?![,.]?\d)|(?<!\S){DASHED}(?!\S)")
# A label that follows one of these, or that a sentence goes on from, points to another page.
POINTING = re.compile(r"(?i:\b(?:see|on|at|to|from|in|of)|[见第在至于]) ?$")
GOING_ON = re.compile(r" [a-z]|\w")
SEPARATORS = "|-–—·/,， \t\u3000"
MIN_PAGE_CHARS = 500
MAX_PAGE_CHARS = 15_000
MIN_RUN = 3


def numbers_in(text: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", text)]


def is_page_of_total(line: str) -> bool:
    """“Page 2 of 7” needs no other page to bear it out."""
    return bool(re.fullmatch(WORDED, line)) and len(numbers := numbers_in(line)) == 2 and numbers[0] <= numbers[1]


def without(label: re.Match[str]) -> str:
    before, after = label.string[: label.start()], label.string[label.end() :]
    # A dash that touches what follows it may be a sign.
    return " ".join(filter(None, [before.rstrip(SEPARATORS), re.sub(r"^\s*(?:[|\-–—·/,，](?!\S)\s*)?", "", after)]))


def without_page_field(line: str, text_chars: int) -> str:
    """A Word header is stored once, with the number of any of its pages. So only a number's size can rule it out."""
    last_page = 2 + text_chars // MIN_PAGE_CHARS
    if ALONE.fullmatch(bare := line.strip("* ")):
        return "" if numbers_in(bare)[0] <= last_page or is_page_of_total(bare) else line
    for label in LABEL.finditer(line):
        is_reference = POINTING.search(line, 0, label.start()) or GOING_ON.match(line, label.end())
        if is_page_of_total(label[0]) or (not is_reference and numbers_in(label[0])[0] <= last_page):
            return without(label)
    return line


def rising_runs(lines: list[Line]) -> Iterator[list[Line]]:
    """Yield the lone numbers that count up about a page apart. A file that was printed anew has them in mid-page."""
    runs: list[list[Line]] = []
    awaiting: dict[tuple[str | None, int], list[Line]] = {}
    for line in lines:
        if not (label := ALONE.fullmatch(line[0])):
            continue
        form, number = label.lastgroup, numbers_in(line[0])[0]
        run = awaiting.get((form, number), [])
        is_near = run and line.start() - run[-1].start() <= MAX_PAGE_CHARS
        if is_near and line.start() - run[0].start() >= len(run) * MIN_PAGE_CHARS:
            del awaiting[form, number]
        # A bare number at the very start counts clauses.
        elif form == "bare" and line.start() < MIN_PAGE_CHARS:
            continue
        else:
            runs.append(run := [])
        run.append(line)
        rival = awaiting.get((form, number + 1))
        if not rival or len(rival) <= len(run) or line.start() - rival[-1].start() > MAX_PAGE_CHARS:
            awaiting[form, number + 1] = run
    return (run for run in runs if len(run) >= (2 if re.fullmatch(WORDED, run[0][0]) else MIN_RUN))
