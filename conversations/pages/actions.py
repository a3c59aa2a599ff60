"""The views behind a chat's menu."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.middleware import HtmxDetails

from conversations import threads
from conversations.branching import branch_thread
from conversations.context.compaction import compact_thread
from conversations.deleting import trash_thread
from conversations.models import Event, Thread
from conversations.pages.forms import BranchForm, FlagsForm, ProjectChoice, TitleForm
from conversations.tools.chats import CHAT_TOOLS
from core.pages import leave, stay, user_of, valid
from projects.access import Access, projects_for


def is_open(request: HttpRequest, thread_id: str) -> bool:
    """Whether the request comes from the chat's own page, and not from a list."""
    return (HtmxDetails(request).current_url_abs_path or "").partition("?")[0] == reverse("chat", args=[thread_id])


def changed(request: HttpRequest, thread: Thread, message: str = "") -> HttpResponse:
    if not is_open(request, thread.pk):
        return leave(request, message=message)
    # One response carries both the header and the sidebar, so they cannot disagree.
    return stay(message, response=render(request, "conversations/_changed.html", {"thread": thread}))


def rename(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread = threads.get_thread(user_of(request), thread_id)
    if request.method != "POST":
        return render(request, "conversations/_rename.html", {"thread": thread})
    return changed(request, threads.rename_thread(user_of(request), thread_id, **valid(TitleForm(request.POST))))


@require_POST
def set_flags(request: HttpRequest, thread_id: str) -> HttpResponse:
    flags = {key: flag for key, flag in valid(FlagsForm(request.POST)).items() if flag is not None}
    thread = threads.update_thread(user_of(request), thread_id, metadata=flags)
    return changed(request, thread, _("Chat archived.") if flags.get("deerflow_archived") else "")


def share(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread = threads.get_thread(user_of(request), thread_id)
    if request.method != "POST":
        results = thread.events.filter(event_type=Event.Type.TOOL, content__name__in=CHAT_TOOLS)
        context = {"thread": thread, "quotes_other_chats": results.exists()}
        return render(request, "conversations/_share.html", context)
    thread = threads.update_thread(user_of(request), thread_id, shared=True)
    return changed(request, thread, _("The project's members can now read this chat."))


@require_POST
def unshare(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread = threads.update_thread(user_of(request), thread_id, shared=False)
    return changed(request, thread, _("This chat is private again. Branches that members made of it stay theirs."))


def move(request: HttpRequest, thread_id: str) -> HttpResponse:
    thread = threads.get_thread(user_of(request), thread_id)
    if request.method != "POST":
        projects = projects_for(user_of(request), Access.READ, active=True)
        return render(request, "conversations/_move.html", {"thread": thread, "projects": projects})
    thread = threads.move_thread(user_of(request), thread_id, valid(ProjectChoice(request.POST))["project"])
    message = (
        _("Moved to “%(name)s”.") % {"name": thread.project.name} if thread.project else _("Moved out of the project.")
    )
    return changed(request, thread, message)


@require_POST
def branch(request: HttpRequest, thread_id: str) -> HttpResponse:
    project, sent = threads.read_thread(user_of(request), thread_id).project, valid(BranchForm(request.POST))
    if not sent.pop("outside_project") and project and not project.is_active:
        return render(request, "conversations/_branch.html", {"project": project, **sent})
    thread = branch_thread(user_of(request), thread_id, **sent)
    return leave(request, reverse("chat", args=[thread.pk]), _("This is a new branch. The original chat is unchanged."))


@require_POST
def compact(request: HttpRequest, thread_id: str) -> HttpResponse:
    before = threads.get_thread(user_of(request), thread_id).summary_through
    if compact_thread(user_of(request), thread_id).summary_through == before:
        return stay(_("There is nothing to compact yet."))
    return leave(request, message=_("Compacted. You still see the whole chat."))


@require_POST
def delete(request: HttpRequest, thread_id: str) -> HttpResponse:
    project_id = threads.get_thread(user_of(request), thread_id).project_id
    trash_thread(user_of(request), thread_id)
    parent = reverse("project", args=[project_id]) if project_id else reverse("home")
    was_open = is_open(request, thread_id)
    undo = reverse("restore_chat", args=[thread_id]) + ("?open" if was_open else "")
    return leave(request, parent if was_open else None, _("Chat moved to the trash."), undo=undo)
