"""What a run is asked to answer, and the checks on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.utils.translation import gettext as _

from agent import catalog
from agent.catalog import Model
from conversations import chosen_sources, versions
from conversations.models import Event, Run, Thread, ThreadFile
from core.errors import Conflict, Unprocessable
from documents.models import SourceKind
from documents.selection import Selection

MAX_MESSAGE_CHARS = 500_000
TITLE_CHARS = 60


@dataclass(frozen=True)
class UserMessage:
    text: str
    # None means no files, except in an edit, which then keeps the files that the message had.
    filenames: Sequence[str] | None = None
    # The sender chooses this. A thread stores the message with this id once, however often it is sent.
    id: str | None = None


@dataclass(frozen=True)
class PageState:
    """What the sender's page showed. Another tab may have changed any of it since."""

    revision: int | None = None
    model_id: str = ""
    file_ids: Sequence[str] = ()
    sources: str = ""


@dataclass(frozen=True)
class RunRequest:
    """New messages for the end of the current line. An empty request retries the last unanswered message."""

    sent: Sequence[UserMessage] = ()
    # The new messages replace the user's message with this id.
    edit: str | None = None
    # The answer with this id, or to the question with this id, is written anew.
    regenerate: str | None = None
    # Whether uploads that wait in the composer count as sent, though no message names them.
    with_waiting_uploads: bool = False
    shown: PageState = PageState()
    # These become the thread's sources. None keeps those that it has, and an empty selection means the whole shelf.
    sources: Selection | None = None


@dataclass(frozen=True)
class AdmissionPlan:
    """What admission will store."""

    sent: list[tuple[UserMessage, list[ThreadFile]]]
    # The run continues from the message with this seq. None means the end of the current line.
    after: int | None = None
    edited: Event | None = None


class AlreadySent(Exception):
    def __init__(self, run: Run) -> None:
        self.run = run


def title_from(text: str, filenames: Sequence[str]) -> str:
    line = " ".join((text.strip().lstrip("#> ")[:1000] or ", ".join(filenames)).split())
    if len(line) <= TITLE_CHARS:
        return line
    whole_words = line[:TITLE_CHARS].rpartition(" ")[0]
    return (whole_words if len(whole_words) > TITLE_CHARS // 2 else line[: TITLE_CHARS - 1]) + "…"


def title_after(thread: Thread, plan: AdmissionPlan) -> str:
    """A title that came from the first message follows an edit of it. One that the user gave stays."""
    first = plan.edited if plan.after == 0 else None
    is_outdated = first is not None and thread.title == title_from(first.content["content"], first.filenames)
    if plan.sent and (is_outdated or not thread.title):
        message, files = plan.sent[0]
        return title_from(message.text, [file.name for file in files])
    return thread.title


def attachments(thread: Thread, message: UserMessage) -> list[ThreadFile]:
    if not (message.text.strip() or message.filenames):
        raise Unprocessable(_("The message is empty."))
    if len(message.text) > MAX_MESSAGE_CHARS:
        raise Unprocessable(
            _("A message can have %(limit)d characters. Attach longer text as a file.") % {"limit": MAX_MESSAGE_CHARS}
        )
    if not message.filenames:
        return []
    found = {file.name: file for file in thread.files.filter(kind=SourceKind.UPLOAD, name__in=message.filenames)}
    for name in message.filenames:
        if name not in found:
            raise Unprocessable(_("“%(name)s” has not been uploaded to this conversation.") % {"name": name})
    return [found[name] for name in dict.fromkeys(message.filenames)]


def is_incomplete_answer(message: Event) -> bool:
    """Whether this is an answer that broke off, or search results in place of one."""
    return bool({"partial", "search_results"} & message.extras.keys())


def can_retry(last_message: Event) -> bool:
    """Whether the conversation ends without a whole answer from a model."""
    return last_message.event_type != Event.Type.AI or is_incomplete_answer(last_message)


def not_yet_stored(thread: Thread, request: RunRequest) -> list[UserMessage]:
    """Return the messages that are new. If the thread holds them all, raise AlreadySent with their run."""
    # LangGraph's clients give an edited message its old id, which here stays with the old version.
    sent = [replace(message, id=None) if message.id == request.edit else message for message in request.sent]
    ids = [message.id for message in sent if message.id]
    if not ids:
        return sent
    stored = thread.messages_of_all_versions().annotate(key=versions.MESSAGE_ID)
    held: dict[str | None, Any] = dict(stored.filter(key__in=ids).values_list("key", "run_id"))
    new = list({message.id or place: message for place, message in enumerate(sent) if message.id not in held}.values())
    if new:
        return new
    if (run := thread.runs.filter(pk=held[ids[-1]]).first()) is None:
        raise Conflict(_("This conversation already holds that message, from before it was branched or imported."))
    raise AlreadySent(run)


def check_shown(thread: Thread, shown: PageState) -> None:
    """Refuse a message from a page whose version, sources or attachments are out of date."""
    if shown.revision is not None and shown.revision < thread.line_revision:
        raise Conflict(_("This chat went to another version elsewhere, so nothing was sent. Check it and try again."))
    if shown.sources and shown.sources != chosen_sources.fingerprint_of(thread):
        raise Conflict(_("This chat's sources were changed elsewhere, so nothing was sent. Check them and try again."))
    if shown.file_ids and thread.files.filter(pk__in=shown.file_ids).count() < len(set(shown.file_ids)):
        raise Conflict(_("An attachment was removed elsewhere, so nothing was sent. Check the message and try again."))


def check_shown_model(model: Model, expected_id: str) -> None:
    """Refuse a message that would go to another server than its sender expects."""
    if expected_id not in ("", model.id):
        expected = catalog.model_for(expected_id)
        if expected is None or expected.server != model.server:
            message = _("The model is now %(name)s, at %(host)s, so nothing was sent. Check it and try again.")
            raise Conflict(message % {"name": model.title, "host": model.host})


def question_of(thread: Thread, message: Event) -> int:
    return versions.last_seq_of(versions.questions(thread).filter(seq__lte=message.seq))


def plan_retry(thread: Thread) -> AdmissionPlan:
    """Continue after the last tool result if no answer had begun. Otherwise the answer gets a new version."""
    last = thread.messages().last()
    if last is None or not can_retry(last):
        raise Unprocessable(_("There is no unanswered message to retry."))
    return AdmissionPlan([], question_of(thread, last) if is_incomplete_answer(last) else last.seq)


def plan_edit(thread: Thread, message_id: str, sent: Sequence[UserMessage]) -> AdmissionPlan:
    edited = versions.get_current_message(thread, message_id)
    if edited.event_type != Event.Type.HUMAN:
        raise Unprocessable(_("Only your own messages can be edited."))
    first, *rest = sent
    if first.filenames is None:
        names = edited.filenames
        left = set(thread.files.filter(kind=SourceKind.UPLOAD, name__in=names).values_list("name", flat=True))
        first = replace(first, filenames=[name for name in names if name in left])
    before = versions.last_seq_of(thread.messages().filter(seq__lt=edited.seq))
    return AdmissionPlan([(message, attachments(thread, message)) for message in (first, *rest)], before, edited)


def plan_for(thread: Thread, request: RunRequest, new: Sequence[UserMessage]) -> AdmissionPlan:
    """Check the request and decide what to store, without writing. `new` holds the messages not yet stored."""
    if request.regenerate:
        return AdmissionPlan([], question_of(thread, versions.get_current_message(thread, request.regenerate)))
    if request.edit:
        return plan_edit(thread, request.edit, new)
    return AdmissionPlan([(message, attachments(thread, message)) for message in new]) if new else plan_retry(thread)
