"""The type of each column, judged from all of its values."""

from typing import Any

from documents.tables.engine.dates import MONTH_FIRST, Dates, month_cast
from documents.tables.engine.numbers import POINT, Numbers, cast_for, marks_for, with_words
from documents.tables.engine.shapes import Column, Typed, survey
from documents.tables.engine.sheet import Notes
from documents.tables.engine.time_spans import as_duration

Choice = dict[str, Any]  # What the user set for a column: its type, its order of day and month, its decimal mark.


def as_truth(column: Column) -> Typed | None:
    if column.shapes and all(shape.mask.lower() in {"true", "false"} for shape in column.shapes):
        return Typed("BOOLEAN", {shape.example: shape.example.lower() for shape in column.shapes})
    return None


def as_text(column: Column, notes: Notes) -> Typed:
    if typed := with_words(column, notes):
        return typed
    strays = [shape for shape in column.shapes if not marks_for(shape)]
    count, total = sum(shape.count for shape in strays), sum(shape.count for shape in column.shapes)
    if 0 < count <= total / 2:
        notes.add("strays", column=column.name, count=count, example=strays[0].example)
        return Typed(cast="" if Numbers.holds_codes(column) else cast_for("."))
    return Typed(cast=month_cast(column))


def note_odd_cells(column: Column, typed: Typed, notes: Notes) -> None:
    typed.odd = column.counts.keys() - typed.values.keys()
    placeholders = {cell for shape in column.placeholders for cell in shape.cells}
    for kind, cells in {"placeholders": placeholders, "odd_cells": typed.odd - placeholders}.items():
        if cells:
            count, example = sum(column.counts[cell] for cell in cells), min(cells)
            notes.add(kind, column=column.name, count=count, example=example)


def candidate_for(column: Column, choice: Choice) -> Numbers | Dates | None:
    chosen = choice.get("type") or ("date" if choice.get("order") else "number" if choice.get("mark") else None)
    if chosen == "number":
        return Numbers.of(column, choice.get("mark"), is_chosen=True)
    if chosen == "date":
        return Dates.of(column, choice.get("order"), is_chosen=True)
    return None if chosen else Dates.of(column) or Numbers.of(column)


def types_of(columns: list[Column], choices: dict[str, Choice], notes: Notes, known: dict[str, str]) -> list[Typed]:
    """`known` has the decimal marks that other rows of these columns have settled."""
    candidates = [candidate_for(column, choices.get(column.name, {})) for column in columns]
    # What is ambiguous in one column can be settled by another.
    marks = {mark for each in candidates if isinstance(each, Numbers) for mark in each.proven_marks}
    orders = {order for each in candidates if isinstance(each, Dates) for order in each.proven_order}
    if not marks and orders == {MONTH_FIRST}:
        marks = {POINT}  # Whoever writes the month first writes a decimal point.
    if not marks and any(isinstance(each, Numbers) and each.are_grouped_counts() for each in candidates):
        marks = {POINT}
    types = []
    for column, candidate in zip(columns, candidates, strict=True):
        chosen = choices.get(column.name, {}).get("type")
        if isinstance(candidate, Numbers):
            typed = candidate.typed({known[column.name]} if column.name in known else marks, notes)
        elif candidate:
            typed = candidate.typed(orders, notes)
        elif chosen == "text":
            typed = Typed()
        else:
            is_chosen = chosen == "duration"
            typed = as_duration(column, notes, is_chosen=is_chosen) or as_truth(column) or as_text(column, notes)
        if typed.type != "VARCHAR":
            note_odd_cells(column, typed, notes)
        typed.words = column.counts if typed.type == "VARCHAR" else typed.odd
        typed.filled = column.counts.total()
        types.append(typed)
    return types


def read_alike(cells: list[str], typed: Typed) -> Typed:
    """Other cells of a column, such as its totals. They may need more digits than its data."""
    if typed.type in ("VARCHAR", "BOOLEAN"):
        return typed
    [alike] = types_of([survey("", cells)], {"": typed.choice}, Notes(), {})
    return alike if alike.values else Typed(typed.type)
