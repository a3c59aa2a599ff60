"""Downloads an answer as a Markdown or Word file, with its sources."""

import re

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from conversations import threads
from conversations.pages import transcript
from conversations.pages.sources import LinkedSource, label_of
from conversations.writing import formats
from conversations.writing.citing import with_sources_named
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


def as_markdown(turn: transcript.Turn) -> str:
    blocks = [with_code_closed(with_sources_named(turn.text, turn.citable.given))]
    for file, title in turn.charts:
        blocks.append(
            escaped(_("The chart “%(title)s” is a separate file: %(name)s") % {"title": title, "name": file.name})
        )
    read = _("Also read") if turn.cited else _("Sources read")
    for heading, sources in [(_("Sources cited"), turn.cited), (read, turn.only_read)]:
        if sources:
            blocks += [f"## {heading}", "\n".join(map(listed, sources))]
    return "\n\n".join(blocks) + "\n"


def download(request: HttpRequest, thread_id: str, last_seq: int) -> HttpResponse:
    """`last_seq` is the seq of the turn's last event."""
    thread = threads.read_thread(user_of(request), thread_id)
    turns, _has_earlier = transcript.last_turns(thread, 1, through=min(last_seq, thread.last_seq))
    if not turns or turns[0].last_seq != last_seq or not turns[0].answer:
        raise Http404
    text = as_markdown(turns[0])
    kind = "docx" if request.GET.get("as") == "docx" else "md"
    title = " ".join(re.findall(r"[\w-]+", thread.title))[:MAX_NAME_CHARS].strip() or _("Answer")
    return HttpResponse(
        formats.word_file(formats.parsed(text)) if kind == "docx" else text,
        TYPES[".docx"] if kind == "docx" else "text/markdown; charset=utf-8",
        headers={
            "Content-Disposition": disposition(f"{title}.{kind}", inline=False),
            "Cache-Control": "private, no-cache",
        },
    )
