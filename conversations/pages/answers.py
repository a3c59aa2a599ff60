"""Downloads an answer as a Markdown, Word or PDF file, with its sources."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from conversations import threads
from conversations.models import Thread, ThreadFile
from conversations.pages import transcript
from conversations.pages.sources import LinkedSource, label_of
from conversations.writing import formats
from conversations.writing.citing import with_sources_named
from conversations.writing.materials import Materials, files_by_path
from core.errors import DomainError
from core.markdown import escaped, parser
from core.pages import user_of
from documents.storage.serving import TYPES, disposition

MAX_NAME_CHARS = 60


def with_code_closed(text: str) -> str:
    """An answer that was stopped inside a code block would swallow the list of sources."""
    last = parser.parse(f"{text}\n\nnext")[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text


def listed(linked: LinkedSource) -> str:
    places = sorted(linked.source.places, key=lambda place: place.offset)
    labels = dict.fromkeys(filter(None, map(label_of, places)))
    return f"- {escaped(', '.join([linked.source.name, *labels]))}"


def chart_in_words(file: ThreadFile, title: str) -> str:
    return escaped(_("The chart “%(title)s” is a separate file: %(name)s") % {"title": title, "name": file.name})


def chart_in_place(file: ThreadFile, title: str, materials: Materials) -> str:
    try:
        materials.picture(file)
    except DomainError as reason:
        return f"{chart_in_words(file, title)}\n{escaped(str(reason))}"
    return f"![{escaped(title)}]({quote(file.virtual_path)})"


def whole_answer(turn: transcript.Turn, text: str, charts: Iterable[str]) -> str:
    blocks = [with_code_closed(text), *charts]
    read = _("Also read") if turn.cited else _("Sources read")
    for heading, sources in [(_("Sources cited"), turn.cited), (read, turn.only_read)]:
        if sources:
            blocks += [f"## {heading}", "\n".join(map(listed, sources))]
    return "\n\n".join(blocks) + "\n"


def as_markdown(turn: transcript.Turn) -> str:
    charts = (chart_in_words(file, title) for file, title in turn.charts)
    return whole_answer(turn, with_sources_named(turn.text, turn.citable.given), charts)


def as_report(kind: str, thread: Thread, turn: transcript.Turn) -> bytes:
    citable = turn.citable
    materials = Materials(citable.given, citable.files, files_by_path(thread, citable.paths_given), thread.project_id)
    shown = [file for _image, file in materials.images_in(formats.parsed(turn.text, materials.files))]
    charts = (chart_in_place(file, title, materials) for file, title in turn.charts if file not in shown)
    return formats.report(kind, formats.parsed(whole_answer(turn, turn.text, charts), materials.files), materials).data


def download(request: HttpRequest, thread_id: str, last_seq: int) -> HttpResponse:
    """`last_seq` is the seq of the turn's last event."""
    thread = threads.read_thread(user_of(request), thread_id)
    turns, _has_earlier = transcript.last_turns(thread, 1, through=min(last_seq, thread.last_seq))
    if not turns or turns[0].last_seq != last_seq or not turns[0].answer:
        raise Http404
    kind = asked if (asked := request.GET.get("as", "")) in formats.REPORTS else "md"
    title = " ".join(re.findall(r"[\w-]+", thread.title))[:MAX_NAME_CHARS].strip() or _("Answer")
    return HttpResponse(
        as_markdown(turns[0]) if kind == "md" else as_report(kind, thread, turns[0]),
        "text/markdown; charset=utf-8" if kind == "md" else TYPES[f".{kind}"],
        headers={
            "Content-Disposition": disposition(f"{title}.{kind}", inline=False),
            "Cache-Control": "private, no-cache",
        },
    )
