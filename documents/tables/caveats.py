"""What the reader of a chart or a workbook has to know about its numbers, in the language of that file."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from documents.tables.catalog import AnyTable
from documents.tables.computed import ComputedTable

CHINESE, KANA, LATIN_WORD = re.compile("[\u4e00-\u9fff]"), re.compile("[\u3040-\u30ff]"), re.compile("[A-Za-z]+")


def language_of(title: str) -> str:
    """A file is passed on to others, so its own title decides and not the language of the user's pages."""
    is_chinese = len(CHINESE.findall(title)) > len(LATIN_WORD.findall(title)) and not KANA.search(title)
    return "zh-hans" if is_chinese else "en"


def on_reviews(used: Iterable[tuple[AnyTable, Collection[str]]]) -> list[str]:
    """The notes on a file's table are left out, as they mostly tell the query's author how it was read."""
    computed = ((table, columns) for table, columns in used if isinstance(table, ComputedTable))
    return [f"{table.origin['name']}: {note}" for table, columns in computed for note in table.notes_on(columns)]


def on_odd_cells(left_out: Sequence[Mapping[str, Any]]) -> list[str]:
    message = _("In “%(column)s”, cells that do not fit its type were left out (%(cells)d).")
    return [message % each for each in left_out]


def as_sheet(tables: Mapping[str, AnyTable], read: Mapping[str, list[str]], language: str | None) -> dict[str, Any]:
    with translation.override(language or translation.get_language()):
        lines = on_reviews((tables[name], columns) for name, columns in read.items())
        return {"title": _("Notes"), "pointer": _("Read the sheet “Notes” before you use these rows."), "lines": lines}
