"""Which turns of a chat a page gets, and how a page that is already open is brought up to date."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import reswap, retarget

from agent import catalog
from conversations import chosen_sources, files, routing, versions
from conversations.models import Thread
from conversations.pages import transcript
from core.ids import id_for

TURNS_PER_PAGE = 15


def ending(thread: Thread) -> dict[str, Any]:
    turns, has_earlier = transcript.current_turns(thread, TURNS_PER_PAGE, through=thread.last_seq)
    return {"turns": turns, "has_earlier": has_earlier}


def starting_at(thread: Thread, seq: int) -> dict[str, Any]:
    """Return a page of turns that starts one before that of `seq`, and the last turn, which new messages follow."""
    last, has_earlier = transcript.current_turns(thread, 1, through=thread.last_seq)
    if not has_earlier:
        return {"turns": last}
    # Fetch its own turn, the one before, and one more to tell whether there are earlier ones.
    starts = list(versions.questions(thread).filter(seq__lte=seq).reverse().values_list("seq", flat=True)[:3])
    after, before = starts[2] if len(starts) > 2 else 0, last[0].question.seq
    turns, has_later = transcript.next_turns(thread, TURNS_PER_PAGE, after=after, before=before)
    return {"turns": turns, "has_earlier": after > 0, "gap_until": has_later and before, "last": last}


def heading_of(thread: Thread) -> str:
    """Return a hash that changes with anything that the chat's header shows."""
    shown = thread.project_id, thread.pinned, thread.archived, thread.shared
    return str(id_for(thread.owner_id, thread.title, *map(str, shown)))


def composer_of(thread: Thread) -> str:
    """Return the chat's model, sources and waiting files, in the form in which line.js sends those on the page."""
    model = routing.model_of(catalog.all_models(), thread, thread.project)
    waiting = files.waiting_in_composer(thread).values_list("pk", flat=True)
    return " ".join([model.id if model else "", chosen_sources.fingerprint_of(thread), *waiting])


def update(request: HttpRequest, thread: Thread, shown: dict[str, Any]) -> HttpResponse:
    """Replace the page's turns from the first of these onwards. line.js keeps those above it, if it has that turn."""
    context = {"thread": thread, "waiting": files.waiting_in_composer(thread), **shown}
    response = render(request, "conversations/_update.html", context)
    return reswap(retarget(response, "#turns"), "line")  # type: ignore[arg-type]


def update_for_guest(request: HttpRequest, thread: Thread) -> HttpResponse:
    return render(request, "conversations/_shared_update.html", {"thread": thread, **ending(thread)})
