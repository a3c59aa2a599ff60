"""The conversation as the tool loop sees it during one run."""

import json
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from agent.catalog import Model
from agent.errors import ContextTooLong
from agent.history import Message
from agent.limits import Limits, Shortage
from agent.models import SMALL_CONTEXT_TOKENS, TINY_CONTEXT_TOKENS, Purpose
from agent.reply import Reply, ToolCall
from agent.tools import Tool
from agent.usage import record_usage
from conversations.context import compaction, fitting
from conversations.context.budget import Budget, tokens_of
from conversations.context.passages import Passages, passages_for
from conversations.context.pictures import PictureRenderer, has_unseen_pictures
from conversations.context.pinning import Pinned
from conversations.context.request import assemble
from conversations.context.rules import Abilities
from conversations.context.window import MIN_RESULT_TOKENS, Window
from conversations.models import Event, Run
from conversations.runs import journal, messages
from conversations.runs.live import LiveRun
from conversations.tools import reviews
from conversations.tools.chats import ChatTools
from conversations.tools.outputs import WriteTool
from conversations.tools.results import Caller
from conversations.tools.reviews import ReviewTool
from conversations.tools.revisions import ReviseTool
from conversations.tools.shelf import ShelfTools
from conversations.tools.tables import TableTools
from conversations.tools.thread_files import FileTools
from core.users import AuthUser
from documents.models import SourceKind


class RunConversation:
    def __init__(
        self, user: AuthUser, run: Run, pinned: Pinned, live_run: LiveRun, model: Model, limits: Limits
    ) -> None:
        self.run = run
        self.thread = run.thread
        self.pinned = pinned
        self.project = pinned.project.project if pinned.project else None
        self.live_run = live_run
        self.model = model
        self.limits = limits
        history = pinned.history
        for event in history:
            # One provider's reasoning and signatures are unknown fields to the next, which may refuse them.
            if event.metadata.get("endpoint") != model.fingerprint:
                event.metadata = {}
        start = compaction.start_of_last_turn(history)
        earlier, turn = history[:start], history[start:]
        self.asked = [event for event in turn if event.event_type == Event.Type.HUMAN]

        self.misses_pictures = has_unseen_pictures(model, earlier, turn)
        self.abilities = Abilities.of(model)
        self.renderer = PictureRenderer(self.thread, model.context_tokens)
        self.caller = Caller(self.room_for_a_result, self.gave_up, self.renderer.draw if model.vision else None)
        self.user, self.review_tables = user, pinned.project.review_tables if pinned.project else []
        can_compare = bool(pinned.project and pinned.project.can_compare)
        self.shelf = ShelfTools(self.project, self.caller, self.thread, can_compare) if self.project else None
        self.reviewer = ReviewTool(user, run, model, self.shelf) if self.shelf else None
        self.tools = self.tools_for() if model.tools else []
        self.budget = Budget.of(model, self.tools, history)
        self.window = Window(self.budget, self.renderer.tokens_each, earlier, turn, self.assemble, self.summarize)
        self.context_is_noted = not pinned.blocks()
        self.passages: Passages | None = None
        self.places_to_store: list[dict[str, Any]] = []
        self.check_question_fits()
        if self.abilities.search_first:
            self.search_first()

    def tools_for(self) -> list[Tool]:
        user, thread, pinned = self.user, self.thread, self.pinned
        is_tiny = self.model.context_tokens < TINY_CONTEXT_TOKENS
        tables = TableTools(
            user.pk, lambda: [thread.visible_documents(), thread.files_for_the_agent()], self.caller, self.review_tables
        )
        has_tables = any([*pinned.table_states, *self.review_tables, pinned.project and pinned.project.has_tables])
        chats = ChatTools(self.project, thread, self.caller) if self.project else None
        # Small models call a tool that can only fail, and then answer with its error.
        chat_tools = chats.tools(self.model) if chats and pinned.project and pinned.project.has_other_chats else []
        writer, own = WriteTool(user, thread), FileTools(user, thread, self.caller, tables)
        reviser = ReviseTool(writer, self.shelf, chats if chat_tools else None)
        tools = [
            writer.tool(),
            reviser.tool(is_offered=self.may_revise(reads_chats=bool(chat_tools))),
            *own.tools(self.model.context_tokens, has_files=bool(pinned.table_states), has_tables=has_tables),
        ]
        if self.shelf and self.reviewer and pinned.project:
            # A small model would start a review, which reads the whole shelf, for a question that one search answers.
            can_review = self.shelf.project.can_change_shelf and not (is_tiny or self.abilities.search_first)
            review = self.reviewer.tool(is_offered=can_review and pinned.project.total > 0)
            tools = [*self.shelf.tools(), review, *tools]
        tools += chat_tools
        return [replace(tool, is_brief=True) for tool in tools] if is_tiny else tools

    def may_revise(self, *, reads_chats: bool) -> bool:
        has_files, project = bool(self.pinned.table_states), self.pinned.project
        # A small context has no room for a tool that may never be needed.
        if self.model.context_tokens < SMALL_CONTEXT_TOKENS:
            return has_files and self.thread.files.filter(kind=SourceKind.OUTPUT).exists()
        return has_files or reads_chats or bool(project and project.has_text_files)

    def gave_up(self) -> bool:
        return self.limits.stop.done() or self.limits.is_time_to_answer

    def check_question_fits(self) -> None:
        """Some servers silently truncate an oversized request, so one that cannot fit is never sent."""
        if self.budget.might_hold(assemble(self.abilities, "", [], self.pinned.blocks(), self.asked)):
            return
        if not self.budget.might_hold(assemble(self.abilities, "", [], [], self.asked), share=0.5):
            message = _("The message is too long for the model's context of %(tokens)d tokens. Attach it as a file.")
        else:
            message = _(
                "The project's instructions, memory and document list do not fit into the model's context of "
                "%(tokens)d tokens. Shorten them, or use a model with a larger context."
            )
        raise ContextTooLong(message % {"tokens": self.model.context_tokens})

    def search_first(self) -> None:
        alone = fitting.size_of(assemble(self.abilities, "", [], self.pinned.blocks(), self.asked), picture_tokens=0)
        room, earlier = max((self.budget.tokens - alone) // 2, MIN_RESULT_TOKENS), self.window.earlier
        caller = replace(self.caller, room=lambda: room)
        self.passages = passages_for(
            self.thread, self.project, self.asked, earlier, caller, self.abilities, self.model.context_tokens
        )
        self.places_to_store = self.passages.places if self.passages else []

    def do_without_tools(self) -> None:
        self.tools, self.budget.schemas = [], 0
        self.abilities = replace(self.abilities, tools=False, search_first=True)
        self.search_first()

    def assemble(self, earlier: Sequence[Event], turn: Sequence[Event]) -> list[Message]:
        blocks = self.pinned.blocks() + ([self.passages.block] if self.passages else [])
        return assemble(self.abilities, self.thread.summary, earlier, blocks, turn)

    def summarize(self, older: Sequence[Event]) -> None:
        compaction.summarize(self.thread, older, self.model, self.budget.tokens, self.limits, self.show_wait)

    def room_for_a_result(self) -> int:
        return self.window.room_for_a_result()

    def messages(self) -> list[Message]:
        request = self.window.request()
        self.budget.note_request(request)
        if not self.context_is_noted:
            self.live_run.unsaved_context, self.context_is_noted = self.pinned.fingerprints(), True
        return self.renderer.with_pictures(request)

    def shrink(self) -> None:
        self.window.shrink()
        if self.passages:
            self.search_first()

    def show(self, **draft: Any) -> None:
        seq = self.live_run.events[-1].seq + len(self.live_run.unsaved()) + 1
        self.live_run.draft = messages.Draft(seq, model_name=self.model.title, passages=self.places_to_store, **draft)
        self.live_run.wake_followers()

    def show_draft(self, reply: Reply) -> None:
        if reply.has_begun:
            self.show(content=reply.content, reasoning=reply.reasoning)

    def show_wait(self, seconds: float) -> None:
        self.show(waiting_until=time.time() + seconds if seconds else None)

    def record(self, event: Event, reply: Reply | None = None) -> Event:
        self.live_run.publish(journal.record(self.run, event, reply, after=self.live_run.unsaved()))
        return event

    def count_usage(self, reply: Reply) -> None:
        record_usage(self.thread.owner_id, self.model, reply, Purpose.CHAT)

    def add_reply(self, reply: Reply, ran_out_of: Shortage | None = None) -> None:
        self.budget.learn_from(reply)
        was_warned = self.window.clearing.note_reply()
        extras = {"ran_out_of": ran_out_of, "is_working_note": was_warned and bool(reply.content and reply.tool_calls)}
        answer = messages.ai(reply, self.model.title, self.model.fingerprint, passages=self.places_to_store, **extras)
        answer.metadata |= self.budget.as_metadata() | self.window.clearing.as_metadata()
        if self.misses_pictures:
            answer.metadata["missed_pictures"] = True
        self.places_to_store = []
        self.window.turn.append(self.record(answer, reply))

    def add_result(self, call: ToolCall, result: str) -> None:
        self.window.turn.append(self.record(messages.tool_result(call.id, call.name, result)))
        is_first_review = call.name == reviews.NAME and not self.review_tables
        if is_first_review and (table := json.loads(result).get("table")):
            self.review_tables = [table]
            self.tools = self.tools_for()
            self.budget.schemas = tokens_of(self.tools)
