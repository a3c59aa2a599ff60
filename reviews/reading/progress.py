"""How far a document has been read. It is saved after each call, so that no finished call is paid for twice."""

from datetime import datetime

from pydantic import BaseModel

from reviews.models import Value
from reviews.values import comparable


class Finding(BaseModel):
    """One answer of the model's. It has no offset if its quote is not in the document."""

    value: Value | None = None
    quote: str = ""
    page: int | None = None
    offset: int | None = None
    length: int = 0
    # This says why the value does not fit the column's type.
    cause: str = ""

    @property
    def is_sound(self) -> bool:
        return self.offset is not None and not self.cause

    def agrees_with(self, other: "Finding") -> bool:
        return comparable(str(self.value)) == comparable(str(other.value))


class ColumnProgress(BaseModel):
    version: int
    # Each of these has a located quote and a value of its own.
    findings: list[Finding] = []
    # These were still wrong in their quote or their type after the second try.
    doubtful: list[Finding] = []
    # The first located quote that came without a value, such as a date that is blacked out.
    mention: Finding | None = None
    was_skipped: bool = False
    # True until the current part has been answered for this column.
    is_waiting: bool = True
    # If set, the current part is asked again with this remark, and `first_try` has what was wrong.
    complaint: str = ""
    first_try: list[Finding] = []
    # The verdict on the first `settled_count` findings, or None if the model gave none that can be used.
    verdict: Finding | None = None
    settled_count: int = 1

    @property
    def is_disputed(self) -> bool:
        return self.settled_count < len(self.findings)

    def add(self, finding: Finding) -> None:
        known = self.findings if finding.is_sound else self.doubtful
        if not any(map(finding.agrees_with, known)):
            known.append(finding)


class Progress(BaseModel):
    began_at: datetime
    columns: dict[str, ColumnProgress]
    # These three start at what the model is said to manage, and fall when it refuses or is cut off.
    context_tokens: int
    columns_per_call: int
    uses_tools: bool
    # The current part. Its end is fixed by its first call, so that a second try sees the same text.
    start: int = 0
    end: int | None = None
    is_read: bool = False

    @property
    def is_finished(self) -> bool:
        return self.is_read and not any(column.is_disputed for column in self.columns.values())

    def begin_part(self, start: int) -> None:
        self.start, self.end = start, None
        for column in self.columns.values():
            column.is_waiting, column.complaint, column.first_try = True, "", []
