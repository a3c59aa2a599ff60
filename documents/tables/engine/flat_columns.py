"""A column that is too long for Python: a sample that types it, and the SQL that converts all of it."""

import re
from collections import Counter

from documents.tables.engine.database import Database, literal, rows_of
from documents.tables.engine.shapes import MAX_SHAPES, Column, Typed

SAMPLE_CELLS = 4000
BARE_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def sample_of(database: Database, column: str, rows: str) -> Counter[str]:
    """Some distinct cells of every shape. Their counts add up to the true count of the shape."""
    counted = f"SELECT {column} AS cell, count(*) AS n FROM {rows} WHERE cell NOTNULL GROUP BY cell"
    [(distinct,)] = rows_of(database, f"CREATE OR REPLACE TABLE counted AS {counted}")
    is_taken = f"hash(cell) % {distinct // SAMPLE_CELLS + 1} = 0"
    sample = Counter(dict(rows_of(database, f"FROM counted WHERE {is_taken} ORDER BY cell")))
    shape = "translate(cell, '012345678', '999999999'), regexp_matches(cell, '^[^0-9]*0')"
    others = f"SELECT min(cell), max(cell), sum(n) FROM counted WHERE NOT {is_taken} GROUP BY {shape}"
    for least, greatest, count in rows_of(database, f"{others} ORDER BY 1 LIMIT {MAX_SHAPES + 1}"):
        sample[least] += count - 1
        sample[greatest] += 1
    rows_of(database, "DROP TABLE counted")
    return sample


def number_in(cell: str, typed: Typed) -> str:
    mark = typed.choice["mark"]
    if mark == "." and all(map(BARE_NUMBER.fullmatch, typed.values)):
        return cell
    digits = f"replace(regexp_replace({cell}, '[^0-9{mark}]+', '', 'g'), ',', '.')"
    sign = f"if(regexp_matches({cell}, '[-−–(]'), '-', '')"
    return f"{sign} || {digits} || if(regexp_matches({cell}, '[%％]'), 'e-2', '')"


def conversion_of(cell: str, column: Column, typed: Typed) -> str:
    """SQL for the value of `cell`. It knows fewer forms than Python does, so check it with `converts_alike`."""
    if typed.type == "VARCHAR":
        return cell
    value = number_in(cell, typed) if typed.choice["type"] == "number" else cell
    if typed.forms:
        value = f"try_strptime({cell}, [{', '.join(map(literal, typed.forms))}])"
    elif typed.type == "TIMESTAMP" and any(re.search(":.*[-+Z]", shape.mask) for shape in column.shapes):
        value = f"TRY_CAST({cell} AS TIMESTAMPTZ)"
    value = f"TRY_CAST({value} AS {typed.type})"
    if not typed.odd:
        return value
    masks = (shape.mask for shape in column.shapes if not typed.odd.issuperset(shape.cells))
    fitting = "|".join(rf"\Q{mask}\E".replace("9", r"\E\d\Q") for mask in masks)
    return f"if(regexp_full_match({cell}, {literal(fitting)}), {value}, NULL)"


def converts_alike(database: Database, column: Column, typed: Typed) -> bool:
    """Whether the SQL gives each cell of the sample the value that Python gave it."""
    if typed.type == "VARCHAR":
        return True
    values = [typed.values.get(cell, "") for cell in column.counts]
    pairs = "SELECT unnest(string_split(?, chr(0))) AS cell, unnest(string_split(?, chr(0))) AS value"
    is_alike = f"{conversion_of('cell', column, typed)} IS NOT DISTINCT FROM nullif(value, '')::{typed.type}"
    sql = f"SELECT bool_and({is_alike}) FROM ({pairs})"
    return bool(rows_of(database, sql, "\0".join(column.counts), "\0".join(values))[0][0])
