"""What was decided while a table was read, in words for the user and the model."""

from typing import Any

from django.utils.translation import gettext_lazy as _

WORDING = {
    "delimiter": _("Cells are separated by “%(delimiter)s”."),
    "stray_quotes": _("The quotation marks do not pair up, so each line was read as one row."),
    "merged": _("Labels in merged cells were repeated in each row that they span."),
    "hidden": _("Rows, columns or a sheet that the file hides or filters out are included."),
    "cell_errors": _("Cells with an error, or a formula without a saved result, are NULL (%(count)d)."),
    "no_header": _("No header row was found, so the columns are numbered."),
    "above_header": _("Rows above the header were skipped (%(count)d): %(text)s"),
    "two_header_rows": _("The header has two rows, which were joined."),
    "empty_header": _("Column %(number)d has an empty header, and is called “%(column)s”."),
    "repeated_header": _("Column %(number)d repeats the header “%(header)s”, and is called “%(column)s”."),
    "header_again": _("Rows that repeat the header were skipped (%(count)d)."),
    "empty_rows": _("Empty rows were skipped (%(count)d)."),
    "too_wide": _("Some rows have more cells than the header (%(count)d), so their values may be shifted: %(text)s"),
    "below_table": _("Remarks below the table were skipped (%(count)d): %(text)s"),
    "totals": _("Total rows were left out (%(count)d), so that they are not counted twice: %(text)s"),
    "total_differs": _("The closing row “%(text)s” was left out as a total. It is not the sum of the rows above it."),
    "total_kept": _("The row “%(text)s” is not the sum of other rows, so it was kept. If it is a total, leave it out."),
    "many_totals": _("%(count)d rows mention a total, and were kept. Leave them out of sums if they are totals."),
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
