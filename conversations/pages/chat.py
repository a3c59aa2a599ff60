from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from conversations import files, threads
from conversations.models import Event, Run, new_uuid
from conversations.pages import transcript
from conversations.pages.forms import MessageForm, ModelChoice
from conversations.pages.steps import Step
from conversations.runs import admission
from core.ids import id_for
from core.pages import leave, owner, valid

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


def step(request: HttpRequest, thread_id: str, seq: int) -> HttpResponse:
    events = threads.get_thread(owner(request), thread_id).events
    result = get_object_or_404(events, seq=seq, event_type=Event.Type.TOOL)
    for asked in events.filter(seq__lt=seq, event_type=Event.Type.AI).reverse()[:1]:
        for call in asked.content["tool_calls"]:
            if call["id"] == result.content["tool_call_id"]:
                return render(request, "conversations/_step_detail.html", Step(call, result).in_full())
    raise Http404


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
