"""What was decided while a table was read, in words for the user and the model."""

from typing import Any

from django.utils.translation import gettext_lazy as _

WORDING = {
    "pages": _("The table runs from page %(first)d to page %(last)d. Its pieces were joined."),
    "loose_rows": _("Page %(page)d may start with more rows of this table, which are missing here. Read it."),
    "nested": _("Nested objects became columns with dotted names. Lists are JSON text."),
    "bad_lines": _("Lines that are not JSON were skipped (%(count)d), from line %(line)d on."),
    "not_stored": _("The file’s views, virtual tables and computed columns were not read: %(text)s"),
    "delimiter": _("Cells are separated by “%(delimiter)s”."),
    "stray_quotes": _("Some quotation marks do not pair up, and were kept as text."),
    "merged": _("Labels in merged cells were repeated in each row that they span."),
    "hidden": _("Rows, columns or a sheet that the file hides or filters out are included."),
    "cell_errors": _("Cells with an error, or a formula without a saved result, are NULL (%(count)d)."),
    "no_header": _("No header row was found, so the columns are numbered."),
    "above_header": _("Rows above the header were skipped (%(count)d): %(text)s"),
    "header_rows": _("The header has %(count)d rows, which were joined."),
    "details": _("Rows under the header that describe the columns were set aside (%(count)d): %(text)s"),
    "sections": _("“%(column)s” holds the heading that each row stands under."),
    "indented": _("“%(column)s” holds the label that each row is indented under."),
    "label_repeated": _("In “%(column)s”, a label that is written once for its group was repeated in each row."),
    "breakdown": _("The sheet breaks one total down in several ways, and each is a table. Do not add them together."),
    "overlapping": _("The rows add up to more than their total, so some overlap. Do not sum them all: %(text)s"),
    "irregular": _(
        "Numbers stand outside the header’s columns, so this may be several tables. Check the sheet’s cells."
    ),
    "like_a_header": _(
        "A row has words where the others have numbers. If another table starts there, sums mix both: %(text)s"
    ),
    "struck": _("Struck-out rows were set aside (%(count)d): %(text)s"),
    "parts": _("Rows whose amounts another row includes were set aside (%(count)d): %(text)s"),
    "rates": _("Rates and averages among the amounts were set aside (%(count)d): %(text)s"),
    "rates_kept": _("Some rows are rates or averages (%(count)d). Do not add them to the others: %(text)s"),
    "set_aside_by_user": _("The user set rows aside (%(count)d): %(text)s"),
    "corrected": _("The user has corrected how this table is read."),
    "many_tables": _("The sheet seems to hold %(count)d tables. They were read as one, so sums may mix them."),
    "currency_column": _("“%(name)s” names several currencies (%(text)s). Sum the amounts of each apart."),
    "odd_cells": _("In “%(column)s”, cells that do not fit its type are NULL (%(count)d), such as “%(example)s”."),
    "hours_and_minutes": _("In “%(column)s”, a value such as %(example)s was read as hours and minutes."),
    "empty_header": _("Column %(number)d has an empty header, and is called “%(column)s”."),
    "repeated_header": _("Column %(number)d repeats the header “%(header)s”, and is called “%(column)s”."),
    "header_again": _("Rows that repeat the header were skipped (%(count)d)."),
    "empty_rows": _("Empty rows were skipped (%(count)d)."),
    "too_wide": _("Some rows have more cells than the header (%(count)d), so their values may be shifted: %(text)s"),
    "below_table": _("Remarks below the table were skipped (%(count)d): %(text)s"),
    "totals": _("Total rows were left out (%(count)d), so that they are not counted twice: %(text)s"),
    "total_differs": _("The closing row “%(text)s” was left out as a total. It is not the sum of the rows above it."),
    "total_kept": _(
        "Rows that may include others were kept, for lack of proof (%(count)d). Check before summing: %(text)s"
    ),
    "code": _("“%(column)s” stays text, because a value such as %(example)s would change as a number."),
    "mark_unknown": _(
        "“%(column)s” stays text, because it is ambiguous: the mark in %(example)s could be for decimals or thousands."
    ),
    "marks_mixed": _("“%(column)s” stays text, because it mixes decimal points and decimal commas."),
    "units_mixed": _("“%(column)s” stays text, because its values do not share one unit: %(units)s"),
    "strays": _("“%(column)s” stays text, because some values are not numbers (%(count)d), such as “%(example)s”."),
    "placeholders": _("In “%(column)s”, values such as “%(example)s” are NULL (%(count)d)."),
    "decimal_comma": _("In “%(column)s”, the comma is the decimal mark, as in %(example)s."),
    "mark_inferred": _(
        "In “%(column)s”, %(example)s was read with “%(mark)s” as the decimal mark, like other columns."
    ),
    "century": _("In “%(column)s”, years of two digits were taken to lie between 1969 and 2068."),
    "grouped": _("In “%(column)s”, thousands separators were removed, as from %(example)s."),
    "currency": _("“%(column)s” is in %(currency)s. The sign was removed."),
    "negative": _("In “%(column)s”, a value such as %(example)s is negative."),
    "percent": _("“%(column)s” holds percentages such as %(example)s, as fractions: 0.5 is a half."),
    "day_first": _("In “%(column)s”, dates such as %(example)s were read with the day first."),
    "month_first": _("In “%(column)s”, dates such as %(example)s were read with the month first."),
    "year_first": _("In “%(column)s”, dates such as %(example)s were read with the year first."),
    "date_order_unknown": _(
        "“%(column)s” stays text, because it is ambiguous: nothing tells the day from the month in %(example)s."
    ),
    "utc": _("In “%(column)s”, times were converted to UTC."),
}


def in_words(note: dict[str, Any]) -> str:
    return WORDING[note["kind"]] % note
