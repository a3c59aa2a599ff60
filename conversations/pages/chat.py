from dataclasses import replace
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from conversations import files, threads, versions
from conversations.chosen_sources import chosen_in
from conversations.deleting import discard_if_empty
from conversations.models import Event, Run, Thread, new_uuid
from conversations.pages import line, transcript
from conversations.pages.forms import MessageForm, ModelChoice, PositionQuery, SourcesForm
from conversations.pages.source_picker import page_with
from conversations.pages.steps import Step
from conversations.runs import admission
from conversations.runs.run_request import RunRequest, UserMessage
from conversations.tools.reading import with_safe_names
from core.errors import Conflict
from core.ids import id_for
from core.pages import leave, user_of, valid
from documents.models import SourceKind
from documents.pages.grid import FORMATS, download_response
from documents.tables import catalog


def opened_at(thread: Thread, seq: int) -> dict[str, Any]:
    """Open the chat at a message. If that is in another version, open at the fork, and do not switch versions."""
    elsewhere = thread.messages_of_all_versions().filter(seq=seq, is_current=False).first()
    if elsewhere:
        seq = versions.fork_towards(thread, seq) + 1
    at = thread.messages().filter(seq__gte=seq).values_list("seq", flat=True).first()
    shown = line.ending(thread)
    if at and shown["has_earlier"] and at < shown["turns"][0].question.seq:
        shown = line.starting_at(thread, at)
    return shown | {"at": at, "elsewhere": elsewhere}


def page(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread, position = threads.read_thread(user_of(request), thread_id), PositionQuery(request.GET)
    shown = opened_at(thread, position.cleaned_data["at"]) if position.is_valid() else line.ending(thread)
    context = {"thread": thread, "waiting": files.waiting_in_composer(thread), **shown}
    return render(request, "conversations/shared_chat.html" if thread.guest else "conversations/chat.html", context)


def earlier(request: HttpRequest, thread_id: str, before: int) -> HttpResponse:
    thread = threads.read_thread(user_of(request), thread_id)
    turns, has_earlier = transcript.last_turns(thread, line.TURNS_PER_PAGE, through=before - 1)
    return render(request, "conversations/_turns.html", {"thread": thread, "turns": turns, "has_earlier": has_earlier})


def later(request: HttpRequest, thread_id: str, seq: int, before: int) -> HttpResponse:
    thread = threads.read_thread(user_of(request), thread_id)
    turns, has_later = transcript.next_turns(thread, line.TURNS_PER_PAGE, after=seq, before=before)
    context = {"thread": thread, "turns": turns, "gap_until": has_later and before}
    return render(request, "conversations/_turns.html", context)


def news(request: HttpRequest, thread_id: str) -> HttpResponse:
    """Send an open page what it has missed. Its query says which revision, composer and heading it shows."""
    thread = threads.read_thread(user_of(request), thread_id)
    is_behind = request.GET.get("revision") != str(thread.revision)
    if thread.guest:
        return line.update_for_guest(request, thread) if is_behind else HttpResponse(status=204)
    if is_behind or request.GET.get("composer") != line.composer_of(thread):
        return line.update(request, thread, line.ending(thread))
    if request.GET.get("heading") != line.heading_of(thread):
        return render(request, "conversations/_changed.html", {"thread": thread})
    return HttpResponse(status=204)


def step_at(thread: Thread, seq: int) -> Step:
    result = get_object_or_404(thread.events, seq=seq, event_type=Event.Type.TOOL)
    for asked in thread.events.filter(seq__lt=seq, event_type=Event.Type.AI).reverse()[:1]:
        for call in asked.content["tool_calls"]:
            if call["id"] == result.content["tool_call_id"]:
                return Step(call, result)
    raise Http404


def download_result(thread: Thread, returned: dict[str, Any], file_format: str) -> HttpResponseBase:
    """Run the query again for a download, but only if its table names still mean the same files."""
    collections = files.queryable(thread, thread.readable_files())
    tables = catalog.built(collections).queryable
    for then in returned["tables"]:
        now = tables.get(then["table"])
        if now is None or with_safe_names(now.origin) != then:
            raise Conflict(_("“%(name)s” is no longer here, so the query cannot be run again.") % then)
    name = returned["tables"][0]["name"] if returned["tables"] else "query"
    return download_response(thread.reader.pk, collections, returned["sql"], name, file_format)


def step(request: HttpRequest, thread_id: str, seq: int) -> HttpResponseBase:
    thread = threads.read_thread(user_of(request), thread_id)
    found = step_at(thread, seq)
    if passages := found.passages:
        return render(request, "conversations/_found.html", {"passages": passages})
    if not found.is_query:
        return render(request, "conversations/_step_detail.html", found.in_full())
    if (file_format := request.GET.get("download")) in FORMATS:
        return download_result(thread, found.returned, file_format)
    return render(request, "conversations/_query.html", {"result": found.returned})


def accepted(response: HttpResponse) -> HttpResponse:
    """The composer keeps its draft until it sees this header."""
    response["Message-Accepted"] = "true"
    return response


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    user, sent = user_of(request), valid(MessageForm(request.POST))
    message = UserMessage(sent["text"], id=sent["message_id"])
    thread_id = str(id_for(user.pk, message.id)) if message.id else new_uuid()
    new_thread = admission.NewThread(sent["project"])
    # The page's sources are the chat's first, so there are none that it could be behind on.
    shown, sources = replace(sent["shown"], sources=""), valid(SourcesForm(request.POST))["sources"]
    asked = RunRequest([message], shown=shown, sources=sources)
    admission.start_run(user, thread_id, asked, create=new_thread, model=sent["model"])
    return accepted(leave(request, reverse("chat", args=[thread_id])))


def started(request: HttpRequest, thread: Thread) -> HttpResponse:
    turns, _has_earlier = transcript.current_turns(thread, 1, through=thread.last_seq)
    context = {"thread": thread, "turns": turns, "waiting": files.waiting_in_composer(thread)}
    return render(request, "conversations/_update.html", context)


@require_POST
def send(request: HttpRequest, thread_id: str) -> HttpResponse:
    before, sent = threads.get_thread(user_of(request), thread_id), valid(MessageForm(request.POST))
    shown = replace(sent["shown"], file_ids=sent["files"])
    attached = before.files.filter(kind=SourceKind.UPLOAD, pk__in=shown.file_ids).order_by("created_at")
    names = list(attached.values_list("name", flat=True))
    asked = RunRequest([UserMessage(sent["text"], names, sent["message_id"])], shown=shown)
    thread = admission.start_run(user_of(request), thread_id, asked, model=sent["model"]).thread
    if thread.last_seq == before.last_seq:
        # This message was sent before, so reload: the page may already show it, and whatever followed it.
        return accepted(leave(request))
    was_behind = sent["revision"] not in (None, thread.revision - 1)
    return accepted(line.update(request, thread, line.ending(thread)) if was_behind else started(request, thread))


@require_POST
def set_model(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread = threads.get_thread(user_of(request), thread_id)
    threads.choose_model(user_of(request), thread.pk, valid(ModelChoice(request.POST))["model"])
    return HttpResponse(status=204)


@require_POST
def discard(request: HttpRequest, thread_id: str) -> HttpResponse:
    """Erase the chat if it is empty, and tell composer.js which page to return to and which draft is that page's."""
    thread = threads.get_thread(user_of(request), thread_id)
    project = thread.project
    if not discard_if_empty(user_of(request), thread_id):
        return HttpResponse(status=204)
    if project and project.is_active:
        return JsonResponse({"url": page_with(project, chosen_in(thread)), "draft": project.pk})
    return JsonResponse({"url": reverse("home"), "draft": "home"})


@require_POST
def stop(request: HttpRequest, thread_id: str) -> HttpResponse:
    for run in threads.get_thread(user_of(request), thread_id).runs.filter(status=Run.Status.RUNNING):
        admission.request_stop(run)
    return HttpResponse(status=204)
