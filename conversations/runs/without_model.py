"""Until a model is connected, a question gets the passages that match it best."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from agent.reply import Reply
from conversations import citations, versions
from conversations.context.passages import collections_of
from conversations.context.pinning import Pinned
from conversations.models import Run
from conversations.runs import journal, live, messages
from conversations.runs.ending import Outcome
from documents.search.searching import search

PASSAGES_FROM_EACH = 3


def still_being_read(count: int) -> str:
    return ngettext(
        "%(count)d document is still being read, and is not searched yet.",
        "%(count)d documents are still being read, and are not searched yet.",
        count,
    ) % {"count": count}


def as_text(hit: dict[str, Any]) -> str:
    page = f" (p. {hit['page']})" if hit["page"] else ""
    return f"{citations.shown_name(hit)}{page}:\n{hit['text']}"


def answer_without_model(run: Run, pinned: Pinned, live_run: live.LiveRun) -> Outcome:
    how = _("No model is connected. An administrator can connect one at %(url)s.") % {"url": reverse("model_settings")}
    project = pinned.project.project if pinned.project else None
    collections = collections_of(run.thread.files_for_the_agent(), run.thread, project, live_run.stop.done)
    if not collections:
        return Outcome(Run.Status.ERROR, "no_model", how)
    question = versions.questions(run.thread).latest("seq").content["content"]
    found = [search(collection, [question], PASSAGES_FROM_EACH) for collection in collections]
    hits, pending = [hit for each in found for hit in each["results"]], sum(each["pending"] for each in found)

    label = _("These are search results from your documents, not a model's answer.")
    paragraphs = [f"{label} {how}"]
    if pending:
        paragraphs.append(still_being_read(pending))
    paragraphs += [as_text(hit) for hit in hits] or [_("No passage matches the question.")]
    answer = messages.ai(Reply("\n\n".join(paragraphs)), search_results=[citations.as_stored(hit) for hit in hits])
    answer.metadata["pending"] = pending
    live_run.publish(journal.record(run, answer))
    return Outcome(Run.Status.SUCCESS, "no_model")
