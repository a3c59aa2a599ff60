"""The tools for the other chats of a run's project, and for the files that the agent wrote there."""

from dataclasses import dataclass
from datetime import datetime
from itertools import chain, zip_longest
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone
from pydantic import Field

from agent.catalog import Model
from agent.models import TINY_CONTEXT_TOKENS
from agent.tokens import cut_to_tokens, estimate
from agent.tools import Tool, ToolError
from conversations import routing
from conversations.models import Thread, ThreadFile
from conversations.search import ranking, searching
from conversations.search.links import link_to, target_of
from conversations.search.message_text import texts_after
from conversations.search.searching import Excerpt
from conversations.search.written import best_in_files, written_in
from conversations.tools import arguments, reading
from conversations.tools.results import Caller, shortened, that_fit
from core.escaping import one_line
from documents.models import BULKY_FIELDS
from documents.text.reading import MAX_LIMIT
from documents.text.refs import ref_from, ref_to
from projects.models import Project

Result = dict[str, Any]

MAX_QUERY_CHARS = 500
CHATS_FOUND = 5
CHATS_CONSIDERED = 20
RECENT_CHATS = 3
PASSAGES_PER_CHAT = 2
FILES_NAMED = 10
MAX_READ_TOKENS = 6000

SEARCH_TOOL, READ_TOOL = CHAT_TOOLS = ("search_project_chats", "read_project_chat")
SEARCH = "Search other chats and files written there, if the user refers to earlier work."
READ = "Read such a chat, or a file of it."
UNKNOWN_CHAT = "No other chat of this project has that link. Get one from search_project_chats."
GOES_ON = {"shortened": "More does not fit in one result. For the rest, call again with `next`."}


class ChatSearch(arguments.Arguments):
    query: str = Field(min_length=1)


class ChatSlice(arguments.Arguments):
    link: str = Field(max_length=500)
    file: str | None = None
    offset: arguments.Offset = 0


def day_of(moment: datetime) -> str:
    return timezone.localdate(moment).isoformat()


def from_message(excerpt: Excerpt) -> Result:
    return {
        "ref": ref_from(f"{excerpt.link} {excerpt.start} {excerpt.end}"),
        "link": excerpt.link,
        "role": "user" if excerpt.is_from_user else "assistant",
        "date": day_of(excerpt.message.created_at),
        "offset": excerpt.start,
        "text": excerpt.text,
    }


def from_file(file: ThreadFile, offset: int, text: str) -> Result:
    return {
        "ref": ref_to(file, offset, len(text)),
        "file": one_line(file.name),
        "date": day_of(file.created_at),
        "offset": offset,
        "text": text,
    }


def about(thread: Thread) -> Result:
    names = [one_line(name) for name in written_in(thread).values_list("name", flat=True)[:FILES_NAMED]]
    heading = {"title": one_line(str(thread)), "link": link_to(thread.pk), "date": day_of(thread.updated_at)}
    return heading | ({"files": names} if names else {})


def file_written_in(thread: Thread, name: str) -> ThreadFile:
    files = list(written_in(thread).defer(*BULKY_FIELDS))
    if file := next((each for each in files if one_line(name.rpartition("/")[2]) == one_line(each.name)), None):
        return file
    names = ", ".join(one_line(each.name) for each in files[:FILES_NAMED]) or "none"
    raise ToolError(f"No such file was written in that chat. Its files are: {names}.")


@dataclass(frozen=True)
class ChatTools:
    project: Project
    thread: Thread
    caller: Caller

    def tools(self, model: Model) -> list[Tool]:
        is_on = self.project.chat_search_enabled and settings.CONFIG.projects.search_enabled
        if not (is_on and model.context_tokens >= TINY_CONTEXT_TOKENS):
            return []
        return [
            Tool(SEARCH_TOOL, SEARCH, ChatSearch, self.search),
            Tool(READ_TOOL, READ, ChatSlice, self.read),
        ]

    def others(self) -> QuerySet[Thread]:
        if not Project.objects.filter(pk=self.project.pk, chat_search_enabled=True).exists():
            raise ToolError("The project's other chats can no longer be searched or read. Tell the user.")
        return routing.chats_readable_from(self.thread, self.project).defer("summary", "metadata")

    def chat_at(self, link: str) -> Thread:
        if thread := self.others().filter(pk=target_of(link)[0]).first():
            return thread
        raise ToolError(UNKNOWN_CHAT)

    def search(self, query: str) -> Result:
        others, query = self.others(), query[:MAX_QUERY_CHARS]
        chats_behind = searching.make_current(others)
        matches = ranking.best_chats(others, query, every_word=False)[:CHATS_CONSIDERED]
        excerpts = searching.with_excerpts(others, matches, PASSAGES_PER_CHAT)
        written, files_behind = best_in_files(others, query, self.caller.gave_up)
        writers = others.in_bulk({file.thread_id for file, _passage in written})

        # The scores of messages and of files cannot be compared, so the two rankings are interleaved.
        by_files = (writers.get(file.thread_id) for file, _passage in written)
        interleaved = chain.from_iterable(zip_longest(excerpts, by_files))
        chats: list[Result] = []
        for thread in list(filter(None, dict.fromkeys(interleaved)))[:CHATS_FOUND]:
            passages = [from_file(file, hit.offset, hit.text) for file, hit in written if file.thread_id == thread.pk]
            passages = [*passages[:PASSAGES_PER_CHAT], *map(from_message, excerpts.get(thread, []))]
            fitting = that_fit(passages, self.caller.room() // 2)
            cut = shortened(len(fitting), len(passages), "passages", "read the chat")
            chats.append(about(thread) | {"passages": fitting} | cut)

        result: Result = {"chats": that_fit(chats, self.caller.room())}
        result |= shortened(len(result["chats"]), len(chats), "chats", "search with more exact words")
        # Recent chats are listed too, because "what you drafted yesterday" may share no word with the chat it means.
        latest = map(about, others.filter(last_seq__gt=0).order_by("-updated_at")[:RECENT_CHATS])
        found = {chat["link"] for chat in result["chats"]}
        result["also_recent"] = [chat for chat in latest if chat["link"] not in found]
        if chats_behind or files_behind:
            result["note"] = f"{chats_behind} chat(s) and {files_behind} file(s) are not indexed yet. Tell the user."
        return result

    def read(self, link: str, file: str | None, offset: int) -> Result:
        thread, seq = self.chat_at(link), target_of(link)[1]
        read = self.read_file(thread, file, offset) if file else self.read_messages(thread, seq, offset)
        return {"name": one_line(file or str(thread))} | about(thread) | (GOES_ON if "next" in read else {}) | read

    def read_messages(self, thread: Thread, seq: int, offset: int) -> Result:
        """Return whole messages while they fit. Only the first is ever cut."""
        room = min(self.caller.room(), MAX_READ_TOKENS)
        passages: list[Result] = []
        for message, text in texts_after(thread.messages(), seq - 1):
            start = offset if message.seq == seq else 0
            end = start + len(cut_to_tokens(text[start : start + MAX_LIMIT], max(room, 0)))
            excerpt = Excerpt(message, start, end)
            if end < len(text) and passages:
                return {"passages": passages, "next": {"link": excerpt.link, "offset": start}}
            passages.append(from_message(excerpt))
            if end < len(text):
                return {"passages": passages, "next": {"link": excerpt.link, "offset": end}}
            room -= estimate(passages[-1])
        return {"passages": passages}

    def read_file(self, thread: Thread, name: str, offset: int) -> Result:
        file = file_written_in(thread, name)
        try:
            read = reading.read(file, self.caller, offset=offset, limit=MAX_LIMIT)
        except Http404:
            raise ToolError(UNKNOWN_CHAT) from None
        result: Result = {"passages": [from_file(file, offset, read["content"])]}
        if read["truncated"]:
            end = offset + read["returned_chars"]
            result["next"] = {"link": link_to(thread.pk), "file": one_line(file.name), "offset": end}
        return result
