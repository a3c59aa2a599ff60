"""CSV and its relatives, from text that is already decoded."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from pathlib import Path

from documents.tables.engine.sheet import Notes, Sheet, as_typed
from documents.tables.engine.sources.quoting import NUMERIC, Splitter

HEAD_CHARS = 65_536
LINES_TO_JUDGE_BY = 100
# Of two that fit equally well, the earlier is the less likely to be there by chance.
DELIMITERS = "\t;|,"
NO_DELIMITER = "\x1f"
DECLARATION = re.compile(r'"?sep=(.)"?[^\S\n]*\n', re.I)
NUMBER_WITH_COMMA = re.compile(r"\W*\d[\d. ]*,\d+\W*")
# A tab beside another delimiter pads a cell, so that Excel keeps it as text.
PADDING_TAB = re.compile(r'\t(?= *"?(?:[,;|]|$))|(?<=[,;|])"?\t', re.M)
NAMES = {"\t": "tab"}


def is_padded(lines: list[str], delimiter: str) -> bool:
    """Whether most of the tabs are padding. In a file that tabs delimit, a few cells may end in a comma."""
    text = "\n".join(map(str.rstrip, lines)) if delimiter == "\t" else ""
    return delimiter == "\t" and 2 * len(PADDING_TAB.findall(text)) >= text.count("\t")


class Trial:
    """The first lines of a file, as one delimiter splits them."""

    def __init__(self, lines: list[str], delimiter: str) -> None:
        self.delimiter = delimiter
        self.parts_quotes = any(f'"{delimiter}"' in line for line in lines)
        unpadded = (PADDING_TAB.sub("", line.rstrip()) for line in lines) if is_padded(lines, delimiter) else lines
        ended = (line.removesuffix("\n") + "\n" for line in unpadded)
        self.all_rows = list(chain.from_iterable(Splitter(delimiter).batches(ended)))
        self.rows = [row for row in self.all_rows if row]
        widths = Counter(len(row) for row in self.rows if len(row) > 1)
        # The commonest number of several cells, and the share of the rows that have it.
        self.width, self.count = widths.most_common(1)[0] if widths else (1, 0)
        self.evenness = self.count / max(len(self.rows), 1)

    def finds_table(self) -> bool:
        """False if the delimiter is only punctuation in some values of a single column."""
        split = [row for row in self.rows if len(row) > 1]
        if not split:
            return False
        splits_header = len(self.rows[0]) > 1 and self.evenness >= 0.2
        if splits_header or self.parts_quotes or (self.delimiter == "\t" and self.count > 1):
            return True
        if self.delimiter == "," and all(NUMBER_WITH_COMMA.fullmatch(",".join(row)) for row in split):
            return False
        # What is left is either a table under a title or a notice, or one column of remarks.
        is_run = any(len(row) == len(below) == self.width for row, below in pairwise(self.rows))
        is_set_apart = any(not above and len(row) == self.width for above, row in pairwise(self.all_rows))
        has_numbers = 2 * sum(any(map(NUMERIC.fullmatch, row)) for row in split) >= len(split)
        is_mostly_split = len(split) > 2 and 2 * len(split) > len(self.rows)
        return (is_run or is_mostly_split) and (is_set_apart or has_numbers or is_mostly_split)

    def has_full_header(self) -> bool:
        """Whether every row is split, and none is wider than the first. Some programs leave out empty last cells."""
        return all(1 < len(row) <= len(self.rows[0]) for row in self.rows)


def whole_lines(head: str) -> list[str]:
    lines = re.findall(r".*\n|.+", head)
    return lines[:-1] if len(head) >= HEAD_CHARS and len(lines) > 1 else lines


def looks_delimited(head: str) -> bool:
    """For a file whose name does not say so. Prose has commas too, so only tabs get the benefit of the doubt."""
    lines = [line for line in whole_lines(head) if line.strip()][:LINES_TO_JUDGE_BY]
    is_indented = sum(line.startswith("\t") for line in lines) > len(lines) / 2
    if DECLARATION.match(head) or (len(lines) > 1 and not is_indented and Trial(lines, "\t").evenness > 0.6):
        return True
    return len(lines) > 2 and any(Trial(lines, each).evenness > 0.95 for each in ";|," if f"{each} " not in lines[0])


def best_trial(lines: list[str]) -> Trial:
    trials = [trial for delimiter in DELIMITERS if (trial := Trial(lines, delimiter)).finds_table()]
    if not trials:
        return Trial(lines, NO_DELIMITER)
    best = max(trials, key=lambda trial: trial.evenness)
    # A list of tags in every row splits more evenly than ragged rows do, but it does not split the header.
    return best if len(best.rows[0]) > 1 else next(filter(Trial.has_full_header, trials), best)


def delimiter_of(lines: list[str]) -> str:
    return best_trial(lines).delimiter


def lines_in(path: Path) -> Iterator[list[str]]:
    """In batches, which saves a call for each line."""
    with path.open(encoding="utf-8", newline="\n") as file:
        while lines := file.readlines(HEAD_CHARS):
            text = "".join(lines)
            yield lines if as_typed(text) == text else list(map(as_typed, lines))


def sheet_of(path: Path) -> Sheet:
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8", newline="\n") as file:
        head = file.read(HEAD_CHARS)
    declared, notes = DECLARATION.match(head), Notes()
    lines = whole_lines(head)
    trial = Trial(lines[1:], declared[1]) if declared else best_trial(lines)
    if trial.delimiter not in (",", NO_DELIMITER):
        notes.add("delimiter", delimiter=NAMES.get(trial.delimiter, trial.delimiter))
    body = islice(chain.from_iterable(lines_in(path)), int(bool(declared)), None)
    return Sheet(None, chain.from_iterable(Splitter(trial.delimiter, trial.width, notes).batches(body)), notes)
