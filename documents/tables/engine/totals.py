"""Rows that add up other rows, and so would be counted twice. A label makes a row suspect, and its sums decide."""

import re
from dataclasses import dataclass

from .database import Database, literal, rows_of
from .shapes import Typed
from .sheet import Notes

WORDS = (
    "(grand |sub-?)?total(s|e|es|t|en)?|totaal|sum|summa|suma|somme|(gesamt|zwischen)?summe|(ins)?gesamt|razem|celkem"
)
UNSPACED = "合计|总计|小计|總計|合計|小計|汇总|итого|всего|합계"
LABEL = rf"(?i)\b({WORDS})\b|{UNSPACED}"
TOTAL_LABEL = re.compile(LABEL)
ONLY_THE_LABEL = re.compile(rf"(?i)\W*({WORDS}|{UNSPACED})\W*")
MAX_SUSPECTS = 5000


@dataclass(frozen=True)
class Suspect:
    place: int
    cells: list[str | None]
    values: list[float]
    sums_above: list[float]  # of the rows that are not suspect

    @property
    def label(self) -> str:
        return next((cell for cell in self.cells if cell and TOTAL_LABEL.search(cell)), "")


def mark_suspects(database: Database, raw_columns: list[str], count: int, notes: Notes) -> int:
    """Makes the table `suspects`, and says how many it holds."""
    labelled = " OR ".join(f"regexp_matches({raw}, {literal(LABEL)})" for raw in raw_columns[:50])
    unlabelled_last = f"place = {count} AND c0 IS NULL"
    rows_of(database, f"CREATE TABLE suspects AS SELECT place FROM raw WHERE {labelled} OR {unlabelled_last}")
    [(found,)] = rows_of(database, "SELECT count(*) FROM suspects")
    if found > MAX_SUSPECTS or found == count:
        # The word is part of the data here. A closing total can still be told by its sums.
        rows_of(database, "DELETE FROM suspects WHERE place < ? OR place = 1", count)
        if found > MAX_SUSPECTS:
            notes.add("many_totals", count=found)
        [(found,)] = rows_of(database, "SELECT count(*) FROM suspects")
    return int(found)


def adds_up(values: list[float], sums: list[float], decimals: list[int]) -> bool:
    """In any column, as the others may hold averages. Each part may have been rounded."""
    return any(
        value and abs(value - total) <= max(min(5 * 10.0**-places, abs(value) / 1000), abs(value) / 1e12)
        for value, total, places in zip(values, sums, decimals, strict=True)
    )


def plus(first: list[float], second: list[float], sign: int = 1) -> list[float]:
    return [one + sign * other for one, other in zip(first, second, strict=True)]


def suspects_in(database: Database, raw_columns: list[str], numeric: list[Typed]) -> tuple[list[Suspect], list[float]]:
    """Also the sums of all other rows."""
    values = [f"coalesce(({typed.expression})::DOUBLE, 0)" for typed in numeric]
    sums = rows_of(
        database,
        f"""SELECT suspects.place, [{", ".join(f"fsum({value})" for value in values)}]
        FROM (FROM raw ANTI JOIN suspects USING (place)) other ASOF LEFT JOIN suspects ON other.place < suspects.place
        GROUP BY 1""",
    )
    since_the_last, running, suspects = dict(sums), [0.0] * len(numeric), []
    cells = f"[{', '.join(raw_columns)}], [{', '.join(values)}]"
    for place, row, own in rows_of(
        database, f"SELECT place, {cells} FROM raw SEMI JOIN suspects USING (place) ORDER BY 1"
    ):
        running = plus(running, since_the_last.get(place, [0.0] * len(numeric)))
        suspects.append(Suspect(place, row, own, running))
    return suspects, plus(running, since_the_last.get(None, [0.0] * len(numeric)))


def is_out_of_place(suspect: Suspect, types: list[Typed]) -> bool:
    """Whether "Total" stands where no datum could: in a column of dates or numbers, or beside empty labels."""
    pairs = list(zip(suspect.cells, types, strict=True))
    is_misplaced = any(cell == suspect.label and typed.type != "VARCHAR" for cell, typed in pairs)
    lacks_labels = any(cell is None and typed.decimals is None for cell, typed in pairs)
    return bool(ONLY_THE_LABEL.fullmatch(suspect.label)) and (is_misplaced or lacks_labels)


def totals_in(database: Database, raw_columns: list[str], types: list[Typed], count: int, notes: Notes) -> list[int]:
    numeric = [typed for typed in types if typed.decimals is not None]
    decimals = [typed.decimals or 0 for typed in numeric]
    suspects, all_others = suspects_in(database, raw_columns, numeric)
    totals: list[Suspect] = []
    kept = [0.0] * len(numeric)
    # A total covers everything since the start, or since one of the last few totals.
    starts = [kept]
    for suspect in suspects:
        above = plus(suspect.sums_above, kept)
        sums = [plus(above, start, -1) for start in starts[:1] + starts[1:][-50:]]
        is_last = suspect.place == count
        if suspect.place == 1:
            sums = [all_others] if count > 2 else []
        elif not suspect.label and count < 3:
            sums = []
        if any(adds_up(suspect.values, each, decimals) for each in sums):
            totals.append(suspect)
            starts.append(above)
        elif is_last and is_out_of_place(suspect, types):
            notes.add("total_differs", text=suspect.label)
            return [*with_note(totals, notes), suspect.place]
        else:
            kept = plus(kept, suspect.values)
            if (
                suspect.label
                and (is_last or ONLY_THE_LABEL.fullmatch(suspect.label))
                and not any(each["kind"] == "total_kept" for each in notes)
            ):
                notes.add("total_kept", text=suspect.label)
    return with_note(totals, notes)


def with_note(totals: list[Suspect], notes: Notes) -> list[int]:
    if totals:
        notes.add("totals", count=len(totals), text=" | ".join(filter(None, totals[-1].cells)))
    return [total.place for total in totals]
