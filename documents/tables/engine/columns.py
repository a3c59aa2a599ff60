"""The type of each column, judged from all of its values."""

from documents.tables.engine.database import Database
from documents.tables.engine.dates import Dates
from documents.tables.engine.numbers import Numbers, marks_for
from documents.tables.engine.shapes import Column, Typed, survey
from documents.tables.engine.sheet import Notes


def as_text(column: Column) -> Typed:
    # Some exports write ="00123" to keep a spreadsheet from dropping the zeros.
    return Typed("VARCHAR", f"""regexp_replace(ltrim({column.raw}, chr(1)), '^="(.*)"$', '\\1')""")


def as_truth(column: Column) -> Typed | None:
    if column.shapes and all(shape.mask.lower() in {"true", "false"} for shape in column.shapes):
        return Typed("BOOLEAN", f"TRY_CAST({column.raw} AS BOOLEAN)")
    return None


def note_strays(column: Column, notes: Notes) -> None:
    strays = [shape for shape in column.shapes if not marks_for(shape)]
    count, total = sum(shape.count for shape in strays), sum(shape.count for shape in column.shapes)
    if 0 < count <= total / 2:
        notes.add("strays", column=column.name, count=count, example=strays[0].example)


def types_of(database: Database, names: dict[str, str], rows: str, notes: Notes) -> list[Typed]:
    """`names` leads from each raw column of the relation `rows` to its header."""
    columns = [survey(database, raw, name, rows) for raw, name in names.items()]
    numbers = [Numbers.of(column) for column in columns]
    dates = [
        None if number else Dates.of(database, column, rows) for column, number in zip(columns, numbers, strict=True)
    ]
    # What is ambiguous in one column can be settled by another.
    marks = {mark for number in numbers if number for mark in number.proven_marks}
    orders = {order for date in dates if date for order in date.proven_order}
    types = []
    for column, number, date in zip(columns, numbers, dates, strict=True):
        typed = number.typed(marks, notes) if number else date.typed(orders, notes) if date else as_truth(column)
        if not (typed or number or date):
            note_strays(column, notes)
        if typed and column.placeholders:
            count = sum(shape.count for shape in column.placeholders)
            notes.add("placeholders", column=column.name, count=count, example=column.placeholders[0].example)
        types.append(typed or as_text(column))
    return types
