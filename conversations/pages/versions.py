"""The views that edit a message, regenerate an answer and switch between versions."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from conversations import versions
from conversations.pages import line
from conversations.pages.forms import EditForm, RegenerateForm, RunForm, VersionChoice
from conversations.runs.admission import start_run
from conversations.runs.run_request import RunRequest, UserMessage
from conversations.search.links import link_to
from core.pages import leave, user_of, valid


def answer_anew(request: HttpRequest, thread_id: str, run_request: RunRequest, sent: dict[str, Any]) -> HttpResponse:
    thread = start_run(
        user_of(request), thread_id, replace(run_request, shown=sent["shown"]), model=sent["model"]
    ).thread
    return line.update(request, thread, line.starting_at(thread, thread.last_seq))


@require_POST
def edit(request: HttpRequest, thread_id: str) -> HttpResponse:
    sent = valid(EditForm(request.POST))
    return answer_anew(request, thread_id, RunRequest([UserMessage(sent["text"])], edit=sent["message_id"]), sent)


@require_POST
def regenerate(request: HttpRequest, thread_id: str) -> HttpResponse:
    sent = valid(RegenerateForm(request.POST))
    return answer_anew(request, thread_id, RunRequest(regenerate=sent["message_id"]), sent)


@require_POST
def retry(request: HttpRequest, thread_id: str) -> HttpResponse:
    return answer_anew(request, thread_id, RunRequest(), valid(RunForm(request.POST)))


@require_POST
def choose(request: HttpRequest, thread_id: str) -> HttpResponse:
    sent = valid(VersionChoice(request.POST))
    thread = versions.choose_version(user_of(request), thread_id, sent["message_id"])
    seq = versions.get_message(thread, sent["message_id"]).seq
    if sent["open_there"]:
        return leave(request, link_to(thread_id, seq))
    return line.update(request, thread, line.starting_at(thread, seq))
