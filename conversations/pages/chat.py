from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from conversations import files, threads
from conversations.models import Event, Run, Thread, new_uuid
from conversations.pages import transcript
from conversations.pages.forms import MessageForm, ModelChoice
from conversations.pages.steps import Step
from conversations.runs import admission
from conversations.tools.looking import with_safe_names
from core.errors import Conflict
from core.ids import id_for
from core.pages import leave, owner, valid
from documents.tables import catalog
from documents.tables.pages import FORMATS, download_response

TURNS_A_PAGE = 15


def page(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread = threads.get_thread(owner(request), thread_id)
    turns, has_earlier = transcript.current_turns(thread, TURNS_A_PAGE, through=thread.last_seq)
    context = {"thread": thread, "turns": turns, "has_earlier": has_earlier}
    return render(request, "conversations/chat.html", context | {"waiting": files.waiting_in_composer(thread)})


def earlier(request: HttpRequest, thread_id: str, before: int) -> HttpResponse:
    thread = threads.get_thread(owner(request), thread_id)
    turns, has_earlier = transcript.last_turns(thread, TURNS_A_PAGE, through=before - 1)
    return render(request, "conversations/_turns.html", {"thread": thread, "turns": turns, "has_earlier": has_earlier})


def step_at(thread: Thread, seq: int) -> Step:
    result = get_object_or_404(thread.events, seq=seq, event_type=Event.Type.TOOL)
    for asked in thread.events.filter(seq__lt=seq, event_type=Event.Type.AI).reverse()[:1]:
        for call in asked.content["tool_calls"]:
            if call["id"] == result.content["tool_call_id"]:
                return Step(call, result)
    raise Http404


def download_result(thread: Thread, returned: dict[str, Any], file_format: str) -> HttpResponseBase:
    """The query is run again, so it has to meet the same files under the same names."""
    collections = files.queryable(thread)
    tables = catalog.built(collections).tables
    for then in returned["tables"]:
        now = tables.get(then["table"])
        if now is None or with_safe_names(now.origin) != then:
            raise Conflict(_("“%(name)s” is no longer here, so the query cannot be run again.") % then)
    name = returned["tables"][0]["name"] if returned["tables"] else "query"
    return download_response(thread.owner_id, collections, returned["sql"], name, file_format)


def step(request: HttpRequest, thread_id: str, seq: int) -> HttpResponseBase:
    thread = threads.get_thread(owner(request), thread_id)
    found = step_at(thread, seq)
    if not found.is_query:
        return render(request, "conversations/_step_detail.html", found.in_full())
    if (file_format := request.GET.get("download")) in FORMATS:
        return download_result(thread, found.returned, file_format)
    return render(request, "conversations/_query.html", {"result": found.returned})


def accepted(response: HttpResponse) -> HttpResponse:
    """The composer keeps its draft until it sees this."""
    response["Message-Accepted"] = "true"
    return response


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    user, sent = owner(request), valid(MessageForm(request.POST))
    message = admission.UserMessage(sent["text"], id=sent["message_id"])
    thread_id = str(id_for(user.pk, message.id)) if message.id else new_uuid()
    admission.start_run(user, thread_id, [message], create=admission.NewThread(sent["project"]), model=sent["model"])
    return accepted(leave(request, reverse("chat", args=[thread_id])))


def started(request: HttpRequest, run: Run) -> HttpResponse:
    thread = run.thread
    turns, _has_earlier = transcript.current_turns(thread, 1, through=thread.last_seq)
    context = {"thread": thread, "turn": turns[0], "waiting": files.waiting_in_composer(thread)}
    return render(request, "conversations/_started.html", context)


@require_POST
def send(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread, sent = threads.get_thread(owner(request), thread_id), valid(MessageForm(request.POST))
    names = [file.name for file in files.waiting_in_composer(thread) if file.pk in request.POST.getlist("files")]
    run = admission.start_run(
        owner(request), thread_id, [admission.UserMessage(sent["text"], names, sent["message_id"])], model=sent["model"]
    )
    # The page may already show a message that is sent again, and whatever followed it.
    was_sent_before = run.thread.last_seq == thread.last_seq
    return accepted(leave(request) if was_sent_before else started(request, run))


@require_POST
def retry(request: HttpRequest, thread_id: str) -> HttpResponse:
    return started(request, admission.start_run(owner(request), thread_id, [], **valid(ModelChoice(request.POST))))


@require_POST
def stop(request: HttpRequest, thread_id: str) -> HttpResponse:
    for run in threads.get_thread(owner(request), thread_id).runs.filter(status=Run.Status.RUNNING):
        admission.request_stop(run)
    return HttpResponse(status=204)
