"""One model call for one document: about its next part, or to settle what its parts disagree on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from agent.errors import ContextTooLong, ToolsRefused
from agent.reply import Reply
from agent.tokens import estimate
from core.errors import Unprocessable
from documents.models import Document
from documents.text.locating import Locator
from documents.text.slices import page_at, read_slice
from reviews.models import MAX_TEXT_CHARS, Column
from reviews.reading import parts, prompt
from reviews.reading.answers import Answer, answers_in
from reviews.reading.progress import ColumnProgress, Finding, Progress
from reviews.values import typed

NO_ANSWER = "(Answer this column, with null if need be.)"
NO_QUOTE = "(An earlier quote was not in the text. Copy one sentence exactly as it stands there.)"
WRONG_TYPE = "(An earlier value did not have this column's type.)"


@dataclass
class Asking:
    document: Document
    instructions: str
    columns: Sequence[Column]
    progress: Progress
    send: Callable[[dict[str, Any]], Reply]

    def state_of(self, column: Column) -> ColumnProgress:
        return self.progress.columns[column.pk]

    def part_size(self) -> parts.PartSize:
        return parts.PartSize.of(self.instructions, self.columns, self.progress.context_tokens)

    def make_next_call(self) -> None:
        progress = self.progress
        try:
            self.settle() if progress.is_read else self.ask_about_part()
        except ToolsRefused:
            if not progress.uses_tools:
                raise
            progress.uses_tools = False
        except ContextTooLong:
            # The server's context is smaller than its setting says, so halve the part.
            size = self.part_size()
            sent = min(size.tokens, estimate(self.part_text())) if progress.end else size.tokens
            if sent // 2 < parts.MIN_PART_TOKENS:
                raise
            progress.context_tokens -= size.tokens - sent // 2
            progress.begin_part(progress.start)

    def ask(self, columns: Sequence[Column], **material: Any) -> dict[str, list[Answer]] | None:
        """Return None if the reply was cut off, and the call is to be made again with fewer columns."""
        reply = self.send(prompt.request(self.instructions, columns, uses_tools=self.progress.uses_tools, **material))
        answers = answers_in(reply, columns)
        if reply.was_cut_off and not answers and len(columns) > 1:
            self.progress.columns_per_call = (len(columns) + 1) // 2
            return None
        return answers

    def part_text(self) -> str:
        return read_slice(self.document, self.progress.start, (self.progress.end or 0) - self.progress.start)

    def heading(self) -> str:
        start, end, total = self.progress.start, self.progress.end or 0, self.document.text_chars
        if (start, end) == (0, total):
            return f"File: {self.document.path}"
        return f"File: {self.document.path} (a part, from {100 * start // total}% to {100 * end // total}% of its text)"

    def ask_about_part(self) -> None:
        document, progress = self.document, self.progress
        if progress.end is None:
            (size := self.part_size()).check()
            progress.end = parts.end_of_part(document, progress.start, size.tokens)
        text = self.part_text()
        columns = [column for column in self.columns if self.state_of(column).is_waiting][: progress.columns_per_call]
        complaints = {column.pk: self.state_of(column).complaint for column in columns}
        answers = self.ask(columns, heading=self.heading(), text=text, complaints=complaints) if columns else {}
        if answers is None:
            return
        # A model may complete a sentence that the end of the part cuts.
        following = read_slice(document, progress.end, parts.OVERLAP_CHARS)
        locator = Locator(text + following, progress.start, document.text_pages)
        for column in columns:
            found = [self.finding(column, answer, locator) for answer in answers.get(column.pk, [])]
            record(self.state_of(column), found, is_answered=column.pk in answers)
        if not any(state.is_waiting for state in progress.columns.values()):
            progress.is_read = progress.end >= document.text_chars
            if not progress.is_read:
                progress.begin_part(parts.start_of_next(text, progress.start))

    def finding(self, column: Column, answer: Answer, locator: Locator) -> Finding:
        finding = Finding(quote=answer.quote[:MAX_TEXT_CHARS])
        if span := locator.locate(finding.quote):
            finding.offset, finding.length, finding.page = span.start, len(span), page_at(self.document, span.start)
        try:
            finding.value = None if answer.value is None else typed(column, answer.value)
        except Unprocessable as error:
            finding.cause = str(error)
        return finding

    def settle(self) -> None:
        """Findings that do not fit this call are weighed against its verdict in the next."""
        disputed = [column for column in self.columns if self.state_of(column).is_disputed]
        room, lines = self.part_size().tokens - estimate(prompt.SETTLING), []
        shown: dict[Column, list[Finding]] = {}
        for column in disputed[: self.progress.columns_per_call]:
            state = self.state_of(column)
            findings = [state.verdict or state.findings[0], *state.findings[state.settled_count :]]
            if shown and estimate([line_of(column, each) for each in findings]) > room:
                break
            for finding in findings:
                line = line_of(column, finding)
                room -= estimate(line)
                if room < 0 and len(shown.get(column, [])) > 1:
                    break
                shown.setdefault(column, []).append(finding)
                lines.append(line)
        answers = self.ask(list(shown), heading=f"File: {self.document.path}", text="\n".join(lines), is_settling=True)
        if answers is None:
            return
        for column, findings in shown.items():
            state = self.state_of(column)
            state.verdict = verdict_on(column, findings, answers.get(column.pk, []))
            state.settled_count += len(findings) - 1


def record(state: ColumnProgress, found: list[Finding], *, is_answered: bool) -> None:
    """Keep what is sound. Ask once more about the rest, and then keep that as doubtful."""
    mentions = [finding for finding in found if finding.value is None and not finding.cause]
    state.mention = state.mention or next((finding for finding in mentions if finding.is_sound), None)
    found = [finding for finding in found if finding not in mentions]
    wrong = [finding for finding in found if not finding.is_sound]
    for finding in found:
        if finding.is_sound:
            state.add(finding)
    if not state.complaint and (wrong or not is_answered):
        state.complaint = NO_ANSWER if not wrong else NO_QUOTE if wrong[0].offset is None else WRONG_TYPE
        state.first_try = wrong
        return
    # A model that takes its answer back has contradicted itself, which does not show that the text has none.
    for finding in wrong if found else state.first_try:
        state.add(finding)
    state.was_skipped |= not is_answered
    state.is_waiting = False


def line_of(column: Column, finding: Finding) -> str:
    page = f", on page {finding.page}" if finding.page else ""
    return f"- {prompt.quoted(column.name)} is {prompt.quoted(finding.value)}{page}. Quote: {finding.quote}"


def verdict_on(column: Column, findings: Sequence[Finding], answers: Sequence[Answer]) -> Finding | None:
    """A verdict takes the quote of a finding, so it can bring in no words that the document lacks."""
    if len(answers) != 1 or answers[0].value is None:
        return None
    try:
        verdict = Finding(value=typed(column, answers[0].value))
    except Unprocessable:
        return None
    agreeing = filter(verdict.agrees_with, findings)
    quoted = (finding for finding in findings if Locator(finding.quote).locate(answers[0].quote))
    source = next(agreeing, None) or next(quoted, None)
    return source and source.model_copy(update={"value": verdict.value})
