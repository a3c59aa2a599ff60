"""Rows that add up other rows, and so would be counted twice. A label makes a row suspect, and its sums decide."""

import re
from dataclasses import dataclass

from documents.tables.engine.database import Database, literal, rows_of
from documents.tables.engine.shapes import Typed
from documents.tables.engine.sheet import Notes

WORDS = (
    "(grand |sub-?)?total(s|e|es|t|en)?|totaal|sum|summa|suma|somme|razem|celkem"
    "|(gesamt|zwischen)?(summe|ergebnis)|(ins)?gesamt"
)
UNSPACED = "合计|总计|小计|總計|合計|小計|汇总|итого|всего|합계"
STATISTIC = "average|avg|mean|median|durchschnitt|mittelwert|moyenne|平均值?"
LABEL = rf"(?i)\b({WORDS})\b|{UNSPACED}|^(all|overall|{STATISTIC}):?$"
TOTAL_LABEL = re.compile(LABEL)
ONLY_THE_LABEL = re.compile(rf"(?i)\W*({WORDS}|{UNSPACED})\W*")
MAX_SUSPECTS = 5000
MAX_UNLABELLED = 500
SECTIONS_BACK = 50

# The number of rows, and then the sum of each numeric column.
Sums = list[float]


def plus(first: Sums, second: Sums, sign: int = 1) -> Sums:
    return [one + sign * other for one, other in zip(first, second, strict=True)]


@dataclass(frozen=True)
class Suspect:
    place: int
    cells: list[tuple[str | None, Typed]]
    own: Sums
    # Of the rows that are not suspect: all above it, and those up to the next suspect.
    above: Sums
    following: Sums

    @property
    def label(self) -> str:
        return next((cell for cell, _typed in self.cells if cell and TOTAL_LABEL.search(cell)), "")

    @property
    def is_plainly_labelled(self) -> bool:
        return bool(ONLY_THE_LABEL.fullmatch(self.label))

    @property
    def other_labels(self) -> list[str]:
        return [cell for cell, typed in self.cells if cell and cell != self.label and typed.decimals is None]

    @property
    def is_out_of_place(self) -> bool:
        """Whether "Total" stands where no datum could: in a column of dates or numbers, or beside empty labels."""
        is_misplaced = any(cell == self.label and typed.type != "VARCHAR" for cell, typed in self.cells)
        has_label_columns = sum(typed.decimals is None for _cell, typed in self.cells) > 1
        return self.is_plainly_labelled and (is_misplaced or (has_label_columns and not self.other_labels))

    def adds_up(self, sums: Sums) -> bool:
        """Some of a total's columns may hold averages, but a small number can also be a sum by chance."""
        rows, label_at = sums[0], next((at for at, (cell, _typed) in enumerate(self.cells) if cell == self.label), 0)
        numeric = [(at, typed.decimals) for at, (_cell, typed) in enumerate(self.cells) if typed.decimals is not None]
        matching, given = [], 0
        for (at, decimals), value, total in zip(numeric, self.own[1:], sums[1:], strict=True):
            unit = 10.0**-decimals
            rounding = min(unit * rows / 2, abs(value) / (50 if self.is_plainly_labelled else 1000))
            given += value != 0
            # A "Total" to the right of a whole row of data belongs to something else.
            is_its_own = at > label_at or not self.other_labels
            if value and is_its_own and abs(value - total) <= max(rounding * (rows > 1), abs(value) / 1e12):
                matching.append(abs(value) / unit)
        if not matching or (not self.label and (rows < 2 or self.other_labels)):
            return False
        return len(matching) == given or (rows > 1 and (self.is_plainly_labelled or max(matching) >= 1000))


def mark_suspects(database: Database, raw_columns: list[str], count: int, notes: Notes) -> int:
    """Makes the table `suspects`, and says how many it holds."""
    labelled = " OR ".join(f"regexp_matches({raw}, {literal(LABEL)})" for raw in raw_columns[:50])
    rows_of(database, f"CREATE TABLE suspects AS SELECT place FROM raw WHERE {labelled}")
    [(found, unlabelled)] = rows_of(database, "SELECT (SELECT count(*) FROM suspects), count(*) - count(c0) FROM raw")
    if found > MAX_SUSPECTS or found == count:
        # The word is part of the data here. A closing total can still be told by its sums.
        rows_of(database, "DELETE FROM suspects WHERE place < ? OR place = 1", count)
        if found > MAX_SUSPECTS:
            notes.add("many_totals", count=found)
    first = 2 if unlabelled <= min(MAX_UNLABELLED, count / 2) else max(count, 2)
    unmarked = "raw ANTI JOIN suspects USING (place)"
    rows_of(database, f"INSERT INTO suspects SELECT place FROM {unmarked} WHERE c0 IS NULL AND place >= ?", first)
    return int(rows_of(database, "SELECT count(*) FROM suspects")[0][0])


def suspects_in(database: Database, raw_columns: list[str], types: list[Typed]) -> tuple[list[Suspect], Sums]:
    """Also the sums of all other rows."""
    values = ["1", *(f"coalesce(({typed.expression})::DOUBLE, 0)" for typed in types if typed.decimals is not None)]
    sums = f"""SELECT suspects.place, [{", ".join(f"fsum({value})" for value in values)}]
        FROM (FROM raw ANTI JOIN suspects USING (place)) other ASOF LEFT JOIN suspects ON other.place > suspects.place
        GROUP BY 1"""
    after, nothing, suspects = dict(rows_of(database, sums)), [0.0] * len(values), []
    running = after.get(None, nothing)
    picks = f"place, [{', '.join(raw_columns)}], [{', '.join(values)}]"
    for place, row, own in rows_of(database, f"SELECT {picks} FROM raw SEMI JOIN suspects USING (place) ORDER BY 1"):
        suspects.append(Suspect(place, list(zip(row, types, strict=True)), own, running, after.get(place, nothing)))
        running = plus(running, suspects[-1].following)
    return suspects, running


def totals_in(database: Database, raw_columns: list[str], types: list[Typed], notes: Notes) -> list[int]:
    suspects, all_others = suspects_in(database, raw_columns, types)
    totals: list[Suspect] = []
    doubtful: list[Suspect] = []
    stale: list[int] = []
    kept = [0.0] * len(all_others)
    # A total covers the rows since the start or since an earlier total, or else stands above its rows.
    starts = [kept]
    for suspect in suspects:
        above = plus(suspect.above, kept)
        sums = [plus(above, start, -1) for start in starts[:1] + starts[1:][-SECTIONS_BACK:]]
        if suspect.is_plainly_labelled:
            sums += [each for each in (suspect.following, all_others) if each[0] > 1]
        is_closing = suspect.above[0] == all_others[0]
        follows_a_total = is_closing and totals and re.fullmatch(rf"(?i)({STATISTIC}):?", suspect.label)
        if follows_a_total or any(map(suspect.adds_up, sums)):
            totals.append(suspect)
            starts.append(above)
        elif is_closing and suspect.is_out_of_place:
            notes.add("total_differs", text=suspect.label)
            stale.append(suspect.place)
        else:
            kept = plus(kept, suspect.own)
            if suspect.label and (is_closing or suspect.is_plainly_labelled):
                doubtful.append(suspect)
    if doubtful:
        notes.add("total_kept", text=doubtful[-1].label)
    if totals:
        notes.add("totals", count=len(totals), text=" | ".join(cell for cell, _typed in totals[-1].cells if cell))
    return [total.place for total in totals] + stale
