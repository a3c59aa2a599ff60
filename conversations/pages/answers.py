"""Takes an answer out of its chat, with its sources: as a Markdown, Word or PDF file, or as a note on a shelf."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from conversations import threads
from conversations.models import Thread, ThreadFile
from conversations.pages import transcript
from conversations.pages.files import saved_message
from conversations.pages.forms import SaveForm
from conversations.pages.sources import Files, LinkedSource, label_of
from conversations.writing import formats
from conversations.writing.citing import link_to, with_sources_named
from conversations.writing.materials import Materials, files_by_path
from conversations.writing.source_labels import labelled_for
from core.errors import DomainError
from core.markdown import escaped, parser
from core.pages import stay, user_of, valid
from documents import notes
from documents.models import SourceKind
from documents.pages.taken_path_dialogs import answer, asks_if_taken
from documents.shelf import Provenance
from documents.storage.serving import TYPES, disposition
from projects.access import Access, projects_for

MAX_NAME_CHARS = 60


def with_code_closed(text: str) -> str:
    """An answer that was stopped inside a code block would swallow the list of sources."""
    last = parser.parse(f"{text}\n\nnext")[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text


def listed(linked: LinkedSource, files: Files | None) -> str:
    """A link leads to the first passage that was cited from that page or section."""
    places = sorted(linked.source.places, key=lambda place: place.offset)
    targets = {linked.source.name + f", {_('earlier version')}" * bool(linked.newer_version): places[0]}
    for place in filter(label_of, places):
        targets.setdefault(label_of(place), place)
    urls = {words: link_to(place, files) if files else None for words, place in targets.items()}
    return "- " + ", ".join(f"[{escaped(words)}]({url})" if url else escaped(words) for words, url in urls.items())


def chart_in_words(file: ThreadFile, title: str) -> str:
    return escaped(_("The chart “%(title)s” is a separate file: %(name)s") % {"title": title, "name": file.name})


def chart_in_place(file: ThreadFile, title: str, materials: Materials) -> str:
    try:
        materials.picture(file)
    except DomainError as reason:
        return f"{chart_in_words(file, title)}\n{escaped(str(reason))}"
    return f"![{escaped(title)}]({quote(file.virtual_path)})"


def whole_answer(turn: transcript.Turn, text: str, charts: Iterable[str], *, with_links: bool = False) -> str:
    blocks = [with_code_closed(text), *charts]
    doubts = turn.citable.checker.doubts_in(turn.text)
    if flagged := [*doubts.misquotes(), *doubts.unsourced()]:
        blocks += [f"## {_('To check')}", "\n".join(f"- {escaped(words)}" for words in flagged)]
    read = _("Also read") if turn.cited else _("Sources read")
    for heading, sources in [(_("Sources cited"), turn.cited), (read, turn.only_read)]:
        if sources:
            blocks += [
                f"## {heading}",
                "\n".join(listed(source, turn.citable.files if with_links else None) for source in sources),
            ]
    return "\n\n".join(blocks) + "\n"


def as_markdown(turn: transcript.Turn, *, with_links: bool = False) -> str:
    charts = (chart_in_words(file, title) for file, title in turn.charts)
    given = labelled_for(turn.text, turn.citable.given, turn.citable.files)
    return whole_answer(turn, with_sources_named(turn.text, given), charts, with_links=with_links)


def as_report(kind: str, thread: Thread, turn: transcript.Turn) -> bytes:
    citable = turn.citable
    given = labelled_for(turn.text, citable.given, citable.files)
    materials = Materials(given, citable.files, files_by_path(thread, citable.paths_given), thread.project_id)
    shown = [file for _image, file in materials.images_in(formats.parsed(turn.text, materials.files))]
    charts = (chart_in_place(file, title, materials) for file, title in turn.charts if file not in shown)
    return formats.report(kind, formats.parsed(whole_answer(turn, turn.text, charts), materials.files), materials).data


def answered_turn(request: HttpRequest, thread_id: str, last_seq: int) -> tuple[Thread, transcript.Turn]:
    """`last_seq` is the seq of the turn's last event."""
    thread = threads.read_thread(user_of(request), thread_id)
    turns, _has_earlier = transcript.last_turns(thread, 1, through=min(last_seq, thread.last_seq))
    if not turns or turns[0].last_seq != last_seq or not turns[0].answer:
        raise Http404
    return thread, turns[0]


def name_from_title(thread: Thread) -> str:
    return " ".join(re.findall(r"[\w-]+", thread.title))[:MAX_NAME_CHARS].strip() or _("Answer")


def download(request: HttpRequest, thread_id: str, last_seq: int) -> HttpResponse:
    thread, turn = answered_turn(request, thread_id, last_seq)
    kind = asked if (asked := request.GET.get("as", "")) in formats.REPORTS else "md"
    return HttpResponse(
        as_markdown(turn) if kind == "md" else as_report(kind, thread, turn),
        "text/markdown; charset=utf-8" if kind == "md" else TYPES[f".{kind}"],
        headers={
            "Content-Disposition": disposition(f"{name_from_title(thread)}.{kind}", inline=False),
            "Cache-Control": "private, no-cache",
        },
    )


@asks_if_taken
def save_as_note(request: HttpRequest, thread_id: str, last_seq: int) -> HttpResponse:
    user, (thread, turn) = user_of(request), answered_turn(request, thread_id, last_seq)
    if request.method != "POST":
        context = {"title": _("Save as a note"), "name": f"{name_from_title(thread)}.md", "chosen": thread.project_id}
        projects = projects_for(user, Access.EDIT, active=True)
        return render(request, "conversations/_save.html", context | {"projects": projects})
    sent = valid(SaveForm(request.POST))
    added = notes.create_note(
        user,
        sent["project"],
        name=sent["name"],
        text=as_markdown(turn, with_links=True),
        if_taken=answer(request)["if_taken"],
        source=Provenance(SourceKind.OUTPUT, thread.pk),
    )
    return stay(saved_message(added), "shelf-changed")
