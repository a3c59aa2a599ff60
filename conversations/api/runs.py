import asyncio
import json
import threading
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from asgiref.sync import async_to_sync
from django.db import connection
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from conversations import threads
from conversations.api.frames import Frames, Position
from conversations.api.run_input import MODES, RunInput, StreamModes
from conversations.api.serializers import EventSerializer, RunSerializer, ValuesReader, values_added_by, values_after
from conversations.api.threads import InThread
from conversations.models import Event, Run
from conversations.runs import admission
from conversations.runs.following import follow, from_database, streaming_response
from conversations.runs.run_request import RunRequest, UserMessage
from core.api import Input, Text, limit_field, offset_field, validated
from core.errors import Conflict

FRAME = {
    "type": "object",
    "description": "One server-sent event. Its data is JSON.",
    "required": ["event", "data"],
    "properties": {name: {"type": "string"} for name in ("event", "data", "id")},
}
EVENT_STREAM = {(200, "text/event-stream"): FRAME}


class RunPaging(Input):
    limit = limit_field(100, 1000)
    offset = offset_field()
    status = serializers.ChoiceField(Run.Status.values, required=False)


class Cancellation(Input):
    wait = serializers.BooleanField(default=False)
    action = serializers.ChoiceField(["interrupt"], default="interrupt")


class JoinQuery(Input):
    cancel_on_disconnect = serializers.BooleanField(default=False)


class JoinModes(Input):
    stream_mode = StreamModes()


class EventQuery(Input):
    event_types = Text(default="", allow_blank=True, max_length=1000)
    limit = limit_field(500, 2000)
    after_seq = offset_field()


async def final_values(run: Run, read_values: ValuesReader) -> AsyncIterator[str]:
    failure: dict[str, Any] = {}
    seq = 0
    async with aclosing(follow(run.pk, pause=0.2)) as following:
        async for progress in following:
            if progress.is_idle:
                yield "\n"  # Whitespace is valid JSON, and keeps proxies from closing a quiet connection.
            for event in progress.events:
                seq = event.seq
                if event.event_type == Event.Type.ERROR:
                    failure = {"__error__": {"error": event.content["name"], "message": event.content["message"]}}
    values = await from_database(lambda: read_values(run, seq))
    yield json.dumps(values | failure, ensure_ascii=False)


async def stopping_if_abandoned(run: Run, body: AsyncIterator[str]) -> AsyncIterator[str]:
    def stop() -> None:
        admission.request_stop(run)
        connection.close()

    try:
        async for part in body:
            yield part
    except (asyncio.CancelledError, GeneratorExit):
        threading.Thread(target=stop, name="stop-run").start()
        raise


def answers(run: Run, message: UserMessage) -> bool:
    questions = run.events.filter(event_type=Event.Type.HUMAN).values_list("content", flat=True)
    return any(question["content"] == message.text for question in questions)


async def whole(body: AsyncIterator[str]) -> str:
    return "".join([part async for part in body])


class RunViewSet(InThread):
    not_found = "Thread or run not found"
    lookup_url_kwarg = "run_id"
    inputs = {"create": RunInput, "stream": RunInput, "wait": RunInput}
    token_scopes = {
        **{name: ["runs:create"] for name in inputs},
        **{name: ["runs:read"] for name in ("list", "retrieve", "join", "rejoin", "events")},
        "cancel": ["runs:cancel"],
    }

    @property
    def may_read_messages(self) -> bool:
        return self.has_scope("threads:read") or self.has_scope("runs:read")

    @property
    def read_values(self) -> ValuesReader:
        return values_after if self.may_read_messages else values_added_by

    def start(self, thread_id: str) -> tuple[Run, bool]:
        """Start a run. Return it, and whether a disconnect should stop it."""
        body = self.body()
        if body["multitask_strategy"] == "interrupt":
            self.require_scope("runs:cancel")
        if body["edit"] or body["regenerate"]:
            self.not_found = "Thread or message not found"
        if body["sources"]:
            self.not_found = "Thread, message or source not found"
        sent = body["input"]["messages"] if body["input"] else []
        run = admission.start_run(
            self.user,
            thread_id,
            RunRequest(sent, body["edit"], body["regenerate"], with_waiting_uploads=True, sources=body["sources"]),
            create=admission.NewThread() if body["if_not_exists"] == "create" else None,
            model=body["model"] or "",
            assistant_id=body["assistant_id"],
            metadata={k: v for k, v in (body["metadata"] or {}).items() if k not in threads.SERVER_KEYS},
            multitask_strategy=body["multitask_strategy"] or "reject",
            stream_modes=body["stream_mode"] or ["values"],
        )
        # A known message id gets the earlier run, so guessing one must not be enough to read that run.
        if sent and not self.may_read_messages and not answers(run, sent[-1]):
            raise Conflict("This conversation already holds another message with that id.")
        return run, body["on_disconnect"] != "continue"

    def respond(self, run: Run, body: AsyncIterator[str], content_type: str, *, cancel: bool) -> HttpResponseBase:
        if self.is_browsed:
            # The browsable API can show only a finished answer.
            text = async_to_sync(whole)(body)
            return Response(json.loads(text) if content_type == "application/json" else text.strip().split("\n\n"))
        response = streaming_response(run, stopping_if_abandoned(run, body) if cancel else body, content_type)
        response["Content-Location"] = f"/api/threads/{run.thread_id}/runs/{run.pk}"
        return response

    @extend_schema(responses={200: RunSerializer})
    def create(self, request: Request, thread_id: str) -> Response:
        return Response(RunSerializer(self.start(thread_id)[0]).data)

    @extend_schema(responses=EVENT_STREAM)
    @action(detail=False, methods=["post"])
    def stream(self, request: Request, thread_id: str) -> HttpResponseBase:
        run, cancel = self.start(thread_id)
        frames = Frames(run, run.stream_modes, Position(), self.read_values)
        return self.respond(run, frames.stream(), "text/event-stream", cancel=cancel)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=False, methods=["post"])
    def wait(self, request: Request, thread_id: str) -> HttpResponseBase:
        run, cancel = self.start(thread_id)
        return self.respond(run, final_values(run, self.read_values), "application/json", cancel=cancel)

    @extend_schema(parameters=[RunPaging], responses=RunSerializer(many=True))
    def list(self, request: Request, thread_id: str) -> Response:
        query = self.query(RunPaging)
        start, limit = query.pop("offset"), query.pop("limit")
        runs = threads.read_thread(self.user, thread_id).runs.filter(**query).defer("draft")
        return Response(RunSerializer(runs[start : start + limit], many=True).data)

    @extend_schema(responses=RunSerializer)
    def retrieve(self, request: Request, thread_id: str, run_id: str) -> Response:
        return Response(RunSerializer(admission.read_run(self.user, thread_id, run_id)).data)

    @extend_schema(parameters=[Cancellation], responses={202: None, 204: None})
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, thread_id: str, run_id: str) -> Response:
        wait = self.query(Cancellation)["wait"]
        admission.stop_run(self.user, thread_id, run_id, wait=wait)
        return Response(status=204 if wait else 202)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def join(self, request: Request, thread_id: str, run_id: str) -> HttpResponseBase:
        run = admission.read_run(self.user, thread_id, run_id)
        return self.respond(run, final_values(run, self.read_values), "application/json", cancel=False)

    @extend_schema(parameters=[JoinQuery], responses=EVENT_STREAM)
    @action(detail=True, url_path="stream")
    def rejoin(self, request: Request, thread_id: str, run_id: str) -> HttpResponseBase:
        if cancel := self.query(JoinQuery)["cancel_on_disconnect"]:
            self.require_scope("runs:cancel")
            threads.get_thread(self.user, thread_id)
        run = admission.read_run(self.user, thread_id, run_id)
        asked = [mode for mode in request.query_params.getlist("stream_mode") if mode]
        modes = validated(JoinModes, {"stream_mode": asked}, "query")["stream_mode"] or run.stream_modes
        position = Position.parse(request.headers.get("Last-Event-ID", ""))
        frames = Frames(run, modes or MODES, position, self.read_values)
        return self.respond(run, frames.stream(), "text/event-stream", cancel=cancel)

    @extend_schema(parameters=[EventQuery], responses=EventSerializer(many=True))
    @action(detail=True)
    def events(self, request: Request, thread_id: str, run_id: str) -> Response:
        query = self.query(EventQuery)
        run = admission.read_run(self.user, thread_id, run_id)
        events = run.events.filter(is_current=True, seq__gt=query["after_seq"])
        if query["event_types"]:
            events = events.filter(event_type__in=[name.strip() for name in query["event_types"].split(",")])
        return Response(EventSerializer(events[: query["limit"]], many=True).data)
