"""Streams an answer to the chat page as server-sent HTML."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial

from asgiref.sync import sync_to_async
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.utils import timezone, translation

from agent.reasoning import split_thought
from conversations import citations
from conversations.pages import transcript
from conversations.pages.sources import Citable
from conversations.runs import admission
from conversations.runs.following import follow, from_database, streaming_response
from conversations.runs.messages import Draft
from core import markdown
from core.pages import user_of

PAUSE_SECONDS = 0.05
# A long table or code block is rendered whole each time, so the stream sleeps in proportion to spare the CPU.
REST_PER_SECOND_OF_WORK = 5


@dataclass
class RenderedDraft:
    """The start of a draft that the page has in its final form. Only the rest is rendered and sent again."""

    citable: Citable = field(default_factory=Citable)
    thought: int = 0
    text: str = ""

    def catch_up(self, draft: Draft) -> dict[str, object]:
        thought, text = split_thought(draft.content, draft.reasoning)
        # Text that was shown as the answer can turn out to have been reasoning.
        starts_over = not text.startswith(self.text)
        kept = "" if starts_over else self.text
        new_thought, rest = thought[self.thought :], text[len(kept) :]
        settled = markdown.settled_length(rest)
        self.thought += len(new_thought)
        self.text = kept + rest[:settled]
        return {
            "thought": new_thought,
            "startsOver": starts_over,
            "settled": self.citable.html(rest[:settled]),
            "tail": self.citable.html(rest[settled:]),
            "wait": draft.waiting_until and max(draft.waiting_until - time.time(), 0),
        }


def frame(event: str, data: object) -> str:
    return f"event: {event}\ndata: {json.dumps(data, ensure_ascii=False)}\n\n"


def answer(request: HttpRequest, thread_id: str, run_id: str) -> HttpResponseBase:
    run = admission.read_run(user_of(request), thread_id, run_id)
    thread = run.thread
    language = translation.get_language()
    zone = timezone.get_current_timezone()

    def last_turn(through: int) -> tuple[str, Citable]:
        with translation.override(language), timezone.override(zone):
            turns, _has_earlier = transcript.current_turns(thread, 1, through=through)
            context = {"thread": thread, "turns": turns, "user": request.user}
            citable = turns[-1].citable if turns else Citable()
            return render_to_string("conversations/_turns.html", context), citable

    def news_in(draft: Draft, shown: RenderedDraft) -> dict[str, object]:
        with translation.override(language):
            return shown.catch_up(draft)

    async def frames() -> AsyncIterator[str]:
        shown = RenderedDraft()
        async with aclosing(follow(run.pk, pause=PAUSE_SECONDS)) as following:
            async for progress in following:
                if progress.is_idle:
                    yield ": idle\n\n"
                if progress.events:
                    html, citable = await from_database(partial(last_turn, progress.events[-1].seq))
                    shown = RenderedDraft(citable)
                    yield frame("turn", html)
                if progress.draft:
                    if places := [
                        citations.place_of_hit(each)
                        for each in progress.draft.passages
                        if each["ref"] not in shown.citable.given
                    ]:
                        shown.citable = await from_database(partial(shown.citable.with_places, thread, places))
                    began = time.monotonic()
                    yield frame("draft", await sync_to_async(news_in)(progress.draft, shown))
                    await asyncio.sleep(min((time.monotonic() - began) * REST_PER_SECOND_OF_WORK, 2))
        yield frame("end", None)

    return streaming_response(run, frames())
