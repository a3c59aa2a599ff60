"""Cuts a sheet into its tables, which may be stacked or stand side by side."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from documents.tables.engine.sheet import Area
from documents.tables.engine.structure.grid import DATE, EMPTY, NUMBER, TEXT, YEAR, Grid, Rows
from documents.tables.engine.structure.headers import HEAD_ROWS, SAMPLE_ROWS, Head, find_head
from documents.tables.engine.structure.names import written_names
from documents.tables.engine.totals.labels import names_a_plain_total, names_a_total

MAX_PREAMBLE_ROWS = 8
MAX_TITLE_ROWS = 4
MAX_CANDIDATES = 5000
FOOTNOTE = re.compile(r"[*†‡©]|\(\w\)|(sources?|notes?|quelle|注|备注|(数据|资料)?来源) ?[:：]", re.I)
TABLE_NUMBER = re.compile(r"(tab(le|elle|la|leau|el)|表)\.? ?\d", re.I)
PAGE_BREAK = re.compile(r"\bpage \d|\bcontinued\b|\bcont'?d\b", re.I)


@dataclass
class Frame:
    """Where a table lies. Its body runs from `head.start` to the bottom of `area`."""

    area: Area
    head: Head
    caption: str = ""
    # The rows of the body that are already known not to be data, and why.
    set_aside: dict[int, str] = field(default_factory=dict)
    # The rows that may be worked out from rows of another table.
    suspects: list[int] = field(default_factory=list)

    @property
    def body(self) -> Area:
        return self.area._replace(top=self.head.start)


def names_of(grid: Grid, area: Area, head: Head) -> list[str]:
    return written_names(grid, area, head.header, head.details)


def caption_of(grid: Grid, area: Area, titles: list[int]) -> str:
    """The last title that is not just a remark in brackets."""
    lines = [grid.line(row, area) for row in titles]
    return next((line for line in reversed(lines) if line and not line.startswith("(")), "")


def titles_above(grid: Grid, area: Area, row: int) -> list[int]:
    """The run of lone cells over `row`, unless it clings to the table before and so is a remark on that."""
    at = row - 1
    while at >= area.top and not grid.row_kinds(at, area).any():
        at -= 1
    titles: list[int] = []
    while at >= area.top and len(cells := grid.filled(at, area)) == 1 and not FOOTNOTE.match(cells[0]):
        if (grid.row_kinds(at, area) == NUMBER).any():
            break
        titles.insert(0, at)
        at -= 1
    clings = titles and titles[-1] < row - 1 and at >= area.top and grid.row_kinds(at, area).any()
    return [] if clings else titles


class Stack:
    """The tables of an area, from the top down."""

    def __init__(self, grid: Grid, area: Area) -> None:
        self.grid, self.area = grid, area
        kinds = grid.kinds_in(area)
        counts = (kinds != EMPTY).sum(axis=1)
        is_double_spaced = len(counts) > HEAD_ROWS and (counts == 0).mean() > 0.4
        self.follows_a_gap = np.roll((counts == 1) | ((counts == 0) & (not is_double_spaced)), 1)
        is_wide = (counts > 1) | ((counts == 1) & (kinds[:, 0] == EMPTY))
        self.label_rows = np.flatnonzero(is_wide & ~(kinds == NUMBER).any(axis=1)) + area.top

    def candidates(self, head: Head) -> Rows:
        """The rows without numbers that are set apart, are near the top, or start like the header."""
        rows = self.label_rows[self.label_rows > head.start]
        is_candidate = self.follows_a_gap[rows - self.area.top]
        if head.value_columns:
            is_all_words = (self.grid.kinds[rows][:, head.value_columns] == TEXT).all(axis=1)
            is_candidate = is_candidate | (rows < head.start + SAMPLE_ROWS) | (is_all_words & (len(rows) < HEAD_ROWS))
        for row in head.header[:1]:
            column = self.area.left + int(np.flatnonzero(self.grid.row_kinds(row, self.area))[0])
            is_candidate = is_candidate | (self.grid.text[rows, column] == self.grid.text[row, column])
        return np.asarray(rows[is_candidate][:MAX_CANDIDATES])

    def has_other_columns(self, frame: Frame, row: int, head: Head) -> bool:
        """Whether the rows from `row` on use new columns, or hold another kind of value in one."""
        above = self.grid.kinds_in(frame.area._replace(top=max(frame.head.start, row - SAMPLE_ROWS), bottom=row - 1))
        below = self.grid.kinds_in(frame.area._replace(top=head.start, bottom=head.start + 2))
        known = self.grid.kinds_in(frame.area._replace(top=[*frame.head.header, frame.head.start][0], bottom=row - 1))
        if (self.grid.row_kinds(row, self.area).astype(bool) & ~known[:HEAD_ROWS].any(axis=0)).any():
            return True
        families = [
            np.array(
                [(part == TEXT).any(axis=0), np.isin(part, (NUMBER, YEAR)).any(axis=0), (part == DATE).any(axis=0)]
            )
            for part in (above, below)
        ]
        return bool(
            (families[0].any(axis=0) & families[1].any(axis=0) & ~(families[0] & families[1]).any(axis=0)).any()
        )

    def is_new_header(self, frame: Frame, row: int, head: Head, has_caption: bool) -> bool:
        grid, area = self.grid, self.area
        old, new = names_of(grid, area, frame.head), names_of(grid, area, head)
        is_set_apart = self.follows_a_gap[row - area.top] or any(map(names_a_plain_total, grid.filled(row - 1, area)))
        if not head.value_columns:
            block = grid.kinds_in(area._replace(top=head.header[0], bottom=min(head.start + 1, area.bottom)))
            is_a_table = len(block) > 2 and ((block != EMPTY).sum(axis=1) > 1).all()
            is_over_values = any(new[column - area.left] for column in frame.head.value_columns)
            differs = has_caption or is_over_values or self.has_other_columns(frame, row, head)
            return bool(is_set_apart and is_a_table and differs)
        labels = [new[column - area.left] for column in head.value_columns]
        given = list(filter(None, labels))
        if len(given) < len(labels) / 2 or len(set(filter(None, new))) < 2 <= len(given):
            return False
        if self.has_other_columns(frame, row, head):
            # One word among values of mixed kinds is only another value.
            is_enough = len(given) > 1 or sum(map(bool, new)) > max(sum(map(bool, old)), 1)
            return bool(is_set_apart or (len(set(given)) == len(given) and is_enough))
        if any(name and name == earlier for name, earlier in zip(new, old, strict=True)):
            return len(set(given)) == len(given)
        # Data can have words for values, as in "Ann, pending", or amounts that look like years.
        is_lower_case = all(name.islower() for name in given) and not all(name.islower() for name in old if name)
        are_values = (grid.kinds[head.header[-1], head.value_columns] >= YEAR).any() and not (
            all(
                name[:4].isdigit() or not name
                for name in (old[column - area.left] for column in head.value_columns[1:])
            )
            and len(given) > 1
        )
        # The label of a row that lacks its values passes for a caption, unless an empty row sets it apart.
        above = grid.kinds_in(area._replace(top=max(row - MAX_TITLE_ROWS - 1, area.top), bottom=row))
        if are_values and above.any(axis=1).all():
            return False
        is_one_word = len(set(given)) == 1 < len(given)
        # Words for missing values recur, or are few.
        are_words = (grid.kinds[head.header[-1], head.value_columns] == TEXT).all()
        is_set_apart = is_set_apart or (are_words and len(set(given)) == len(labels) > 2 and all(new))
        return bool(is_set_apart and (has_caption or not (is_lower_case or are_values or is_one_word)))

    def end_at_next_table(self, frame: Frame) -> int | None:
        """Shortens the frame if another table follows, and gives the row at which that begins."""
        grid, area, judged_to = self.grid, self.area, -1
        names, header = names_of(grid, area, frame.head), frame.head.header
        titles = {grid.line(row, area) for row in frame.head.titles}
        for row in self.candidates(frame.head).tolist():
            if row <= judged_to:
                continue
            above = titles_above(grid, frame.body, row)
            is_repeat = bool(header) and grid.cells(row, area) == grid.cells(header[0], area)
            if is_repeat and not above and len(header) == 1 and not frame.head.details:
                continue  # Roles finds these, however many there are.
            head = find_head(grid, area._replace(top=row))
            if not head.header or head.start > area.bottom:
                continue
            caption = caption_of(grid, area, above + head.titles)
            if names_of(grid, area, head) == names:
                judged_to = head.start - 1
                lines = {grid.line(each, area) for each in above + head.titles}
                is_new = any(TABLE_NUMBER.match(line) and not PAGE_BREAK.search(line) for line in lines - titles)
                if not is_new and (not caption or caption in titles or PAGE_BREAK.search(caption)):
                    frame.set_aside |= dict.fromkeys(above + head.titles + head.header + head.details, "header")
                    continue
            elif (
                head.titles and head.value_columns and (grid.kinds[row, frame.head.value_columns] >= NUMBER).any()
            ) or (not self.is_new_header(frame, head.header[0], head, bool(caption))):
                continue
            # Titles that reach up to this frame's top would make the next frame the same one, without end.
            top = above[0] if above and above[0] > frame.area.top else row
            frame.area = frame.area._replace(bottom=top - 1)
            return top
        return None

    def frames(self) -> Iterator[Frame]:
        top: int | None = self.area.top
        while top is not None:
            area = self.area._replace(top=top)
            head = find_head(self.grid, area)
            frame = Frame(area, head, caption_of(self.grid, area, head.titles))
            top = self.end_at_next_table(frame)
            yield frame


def is_preamble(grid: Grid, frame: Frame, following: Frame) -> bool:
    """Lines such as "Account, 1234" can stand above a table, and are no table themselves."""
    kinds = grid.kinds[grid.filled_rows(frame.body), frame.area.left : frame.area.right + 1]
    counts = (kinds != EMPTY).sum(axis=1)
    width = sum(map(bool, names_of(grid, following.area, following.head)))
    with_numbers = (kinds == NUMBER).any(axis=1)
    if (counts > 1).sum() > MAX_PREAMBLE_ROWS:
        return False
    if not frame.head.header:
        return bool((with_numbers & (counts >= width)).sum() < 2)
    if counts.max(initial=0) >= width and (with_numbers.any() or len(kinds) > 1):
        return False
    is_a_list_of_pairs = counts.max(initial=0) <= 2 and (with_numbers.sum() < 2 or not with_numbers[counts > 1].all())
    return bool(is_a_list_of_pairs or not with_numbers.any())


def stands_alone(grid: Grid, area: Area) -> bool:
    """Whether the area has its own header, its own labels for the rows, and its own values."""
    head = find_head(grid, area)
    if not (head.header and head.value_columns):
        return False
    body = grid.kinds_in(area._replace(top=head.start, bottom=min(area.bottom, head.start + SAMPLE_ROWS)))
    rows = body[(body != EMPTY).sum(axis=1) > 1]
    if not len(rows) or not (body[:2] != EMPTY).any():
        return False
    first = rows[:, rows.any(axis=0)][:, 0]
    return bool(np.isin(first, (TEXT, YEAR, DATE)).sum() > 2 * (first == NUMBER).sum())


def are_two_lists(grid: Grid, halves: tuple[Area, Area]) -> bool:
    """Whether one half goes on beside the other's total, or beyond the end of a half that is headed like it."""
    rows = [np.flatnonzero(np.isin(grid.kinds_in(half), (NUMBER, YEAR)).any(axis=1)) + half.top for half in halves]
    if min(map(len, rows)) < 2:
        return False
    labels = [[grid.filled(row, half)[0] for row in each.tolist()] for each, half in zip(rows, halves, strict=True)]
    for own, other in ((0, 1), (1, 0)):
        end, is_item = rows[own][-1], ~np.array(list(map(names_a_total, labels[other])))
        is_item &= grid.kinds[rows[other], halves[other].left] == TEXT
        has_own_labels = len(set(labels[other])) == len(labels[other])
        if names_a_total(labels[own][-1]) and has_own_labels and is_item[rows[other] >= end].any():
            return True
        if is_item[rows[other] > end].any() and all(np.diff(each).max() == 1 for each in rows):
            heads = [find_head(grid, half) for half in halves]
            left, right = (set(names_of(grid, half, head)) - {""} for half, head in zip(halves, heads, strict=True))
            return bool(left & right or heads[1].titles or names_a_total(labels[own][-1]))
    return False


def touching(grid: Grid, area: Area) -> tuple[Area, Area] | None:
    """Cuts between two lists with no gap between them, since one's total would take the other's row with it."""
    kinds = grid.kinds_in(area._replace(bottom=min(area.bottom, area.top + HEAD_ROWS)))
    holds_numbers = np.isin(kinds, (NUMBER, YEAR)).sum(axis=0) > (kinds == TEXT).sum(axis=0) / 2
    cuts = np.flatnonzero(holds_numbers[:-1] & ~holds_numbers[1:] & (kinds[:, 1:] == TEXT).any(axis=0)) + area.left + 1
    for cut in cuts[:SAMPLE_ROWS].tolist() if area.height <= MAX_CANDIDATES else []:
        halves = area._replace(right=cut - 1), area._replace(left=cut)
        if all(stands_alone(grid, half) for half in halves) and are_two_lists(grid, halves):
            return grid.shrunk(halves[0]) or area, grid.shrunk(halves[1]) or area
    return None


def side_by_side(grid: Grid, area: Area) -> tuple[Area, Area] | None:
    """Cuts at an empty column, unless it only spaces out the columns of one table."""
    is_filled = grid.kinds_in(area) != EMPTY
    used = np.flatnonzero(is_filled[is_filled.sum(axis=1) > 1].any(axis=0)) + area.left
    for gap in np.flatnonzero(np.diff(used) > 1)[:SAMPLE_ROWS]:
        cut = int(used[gap + 1])
        left, right = grid.shrunk(area._replace(right=cut - 1)), grid.shrunk(area._replace(left=cut))
        if not (left and right and stands_alone(grid, right) and stands_alone(grid, left)):
            continue
        heads = [find_head(grid, part) for part in (left, right)]
        names = [set(names_of(grid, part, head)) - {""} for part, head in zip((left, right), heads, strict=True)]
        rows = [
            grid.filled_rows(part._replace(top=head.start)) for part, head in zip((left, right), heads, strict=True)
        ]
        # Columns that only some rows of a list fill have holes, which a table of its own has not.
        is_sparse = len(rows[1]) < 0.6 * np.isin(rows[0], np.arange(heads[1].start, right.bottom + 1)).sum()
        if names[0] & names[1] or heads[1].titles or not (is_sparse or np.array_equal(rows[0], rows[1])):
            return left, right
    return touching(grid, area)


def frames_in(grid: Grid, area: Area | None) -> list[Frame]:
    if area is None:
        return []
    if halves := side_by_side(grid, area):
        return [frame for half in halves for frame in frames_in(grid, half)]
    stacked = list(Stack(grid, area).frames())
    while len(stacked) > 1 and is_preamble(grid, *stacked[:2]):
        preamble, following = stacked.pop(0), stacked[0]
        following.head.titles[:0] = grid.filled_rows(preamble.area).tolist()
        following.area = following.area._replace(top=preamble.area.top)
    if len(stacked) == 1:
        return stacked
    frames = []
    for frame in stacked:
        inner = grid.shrunk(frame.area) or frame.area
        frames += frames_in(grid, inner) if side_by_side(grid, inner) else [replace(frame, area=inner)]
    return frames


def frames_of(grid: Grid) -> list[Frame]:
    """The first gets the sheet's plain name, so a small summary gives way to the main table below it."""
    area = grid.shrunk(grid.whole)
    if area and grid.sheet.is_records:
        return [Frame(grid.whole, Head(start=1, header=[0]))]
    frames = frames_in(grid, area)
    if len(frames) > 1:
        first, main = frames[0], max(frames, key=lambda frame: frame.body.height)
        is_small = len(grid.filled_rows(first.body)) < min(MAX_PREAMBLE_ROWS, main.body.height)
        if is_small and first.area.width < main.area.width:
            frames.sort(key=lambda frame: frame is not main)
    return frames
