"""What each cell says once its document has been read, or could not be."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from django.utils.translation import gettext as _

from documents.models import Document
from documents.text.gaps import gaps_in, has_unread_pictures
from reviews.models import Cell
from reviews.reading.progress import ColumnProgress, Finding, Progress

# The fields of a cell, by its column's id.
Outcomes = dict[str, dict[str, Any]]

GAPS_NAMED = 3


def failed(column_ids: Iterable[str], cause: str, *, is_worth_retrying: bool) -> Outcomes:
    fields = {"answer_status": Cell.Status.FAILED, "cause": cause, "is_worth_retrying": is_worth_retrying}
    return dict.fromkeys(column_ids, fields)


def fields_from(finding: Finding, status: str, cause: str = "") -> dict[str, Any]:
    place = finding.model_dump(include={"quote", "page", "offset", "length"})
    return place | {"answer_status": status, "answer": finding.value, "cause": cause}


def outcome_of(state: ColumnProgress) -> dict[str, Any] | None:
    """Return None if every part was answered with "not in this text"."""
    # A value that another part has proved is not in doubt.
    unverified = [each for each in state.doubtful if not (each.cause or any(map(each.agrees_with, state.findings)))]
    every = [finding.model_dump(exclude={"cause"}) for finding in state.findings + unverified]
    others = {"findings": every if len(every) > 1 else []}
    if state.findings:
        is_unsettled = len(state.findings) > 1 and state.verdict is None
        cause = _("The document gives different answers, and the model did not settle them. This is the first.")
        return (
            fields_from(state.verdict or state.findings[0], Cell.Status.FOUND, cause if is_unsettled else "") | others
        )
    if unverified:
        return fields_from(unverified[0], Cell.Status.UNVERIFIED, _("The quote is not in the document.")) | others
    if state.doubtful:
        cause = _("The model's answer does not fit the column: %(cause)s") % {"cause": state.doubtful[0].cause}
        return fields_from(state.doubtful[0], Cell.Status.FAILED, cause) | {"is_worth_retrying": True}
    if state.was_skipped:
        cause = _("The model gave no usable answer for this column, although it was asked twice.")
        return {"answer_status": Cell.Status.FAILED, "cause": cause, "is_worth_retrying": True}
    return None


def absent(state: ColumnProgress, caveat: str) -> dict[str, Any]:
    cause = _("The document touches on this, but gives no value that fits the column.") if state.mention else caveat
    return fields_from(state.mention or Finding(), Cell.Status.ABSENT, cause)


def outcomes_of(progress: Progress, document: Document) -> Outcomes:
    answered = {pk: outcome for pk, state in progress.columns.items() if (outcome := outcome_of(state))}
    silent = progress.columns.keys() - answered.keys()
    if silent and (gaps := list(islice(gaps_in(document), GAPS_NAMED))):
        cause = _("The text has no answer, but some of the file could not be read. %(gaps)s") % {"gaps": " ".join(gaps)}
        return answered | failed(silent, cause, is_worth_retrying=False)
    caveat = _("The document's pictures were not read.") if silent and has_unread_pictures(document) else ""
    return answered | {pk: absent(progress.columns[pk], caveat) for pk in silent}
