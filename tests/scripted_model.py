"""A model's server on loopback that plays a script and keeps the requests it received."""

import base64
import io
import json
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import urlsplit

from PIL import Image, ImageColor

from tests.billing import with_usage

COLOURS = {name: ImageColor.getrgb(name) for name in ("red", "green", "blue", "yellow")}
call_numbers = count(1)


class Gate:
    """Put one among a stream's chunks to hold the stream there."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def wait_until_reached(self):
        assert self.reached.wait(20), "the model was never asked"

    def open(self):
        self.opened.set()


@dataclass
class Refusal:
    status: int
    message: str = "refused"
    headers: dict = field(default_factory=dict)
    body: str | None = None


CUT = object()
"""Among a stream's chunks: drop the connection."""


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def says(*parts):
    """Each part is a piece of text, a Gate, or seconds to pause."""
    chunks = [delta(content=part) if isinstance(part, str) else part for part in parts]
    usage = {"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}
    return [delta(role="assistant"), *chunks, delta("stop"), usage]


def call(tool, index=0, /, **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return {"index": index, "id": f"call_{next(call_numbers)}", "type": "function", "function": function}


def calls(tool, /, **arguments):
    return [delta(tool_calls=[call(tool, **arguments)]), delta("tool_calls")]


def citing(answer):
    """Says `answer` with {0}, {1}… replaced by the refs in the request's tool results."""

    def reply(request):
        results = " ".join(message["content"] for message in request["messages"] if message["role"] == "tool")
        return says(answer.format(*re.findall(r'"ref": "(\w+)"', results)))

    return reply


def outputs(*items, status="completed", **fields):
    """An answer of the Responses API. An item is a text, or a dictionary as that API gives it."""
    events, output = [{"type": "response.created", "response": {"status": "in_progress", "error": None}}], []
    for item in items:
        if isinstance(item, str):
            events.append({"type": "response.output_text.delta", "delta": item})
            content = [{"type": "output_text", "text": item, "annotations": []}]
            item = {"type": "message", "id": "msg_1", "role": "assistant", "phase": "final_answer", "content": content}
        events += [
            {"type": "response.reasoning_summary_text.delta", "delta": s["text"]} for s in item.get("summary", [])
        ]
        events.append({"type": "response.output_item.done", "item": item})
        output.append(item)
    response = {"status": status, "output": output, "usage": {"input_tokens": 11, "output_tokens": 7}, **fields}
    return [*events, {"type": f"response.{status}", "response": response}]


def pictures_in(request):
    parts = [
        part for message in request["messages"] if isinstance(message["content"], list) for part in message["content"]
    ]
    urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(";base64,")[2]))) for url in urls]


def able(request):
    """Passes the connection test: it calls the tool, repeats its result, and names a picture's colours."""
    last = request["messages"][-1]
    if shown := pictures_in(request):
        return says(" and ".join(name for name, rgb in COLOURS.items() if rgb in {c for _n, c in shown[0].getcolors()}))
    return says(last["content"]) if last["role"] == "tool" else calls("search_documents", query="lock")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def send_whole(self, status, body, headers=()):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def refuse(self, refusal):
        body = refusal.body or json.dumps({"error": {"message": refusal.message}})
        self.send_whole(refusal.status, body, refusal.headers)

    def do_GET(self):
        model = self.server.model
        model.headers.append(self.headers)
        model.paths.append(self.path)
        page = model.pages.get(urlsplit(self.path).path, Refusal(404))
        page = page(self.headers) if callable(page) else page
        self.refuse(page) if isinstance(page, Refusal) else self.send_whole(200, json.dumps(page))

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) < length:
            return  # The client was killed.
        model, request = self.server.model, json.loads(body)
        model.paths.append(self.path)
        is_known = model.has_responses or "messages" in request
        reply = model.reply_to(request, self.headers) if is_known else Refusal(404, "Not Found")
        with suppress(ConnectionError):
            if isinstance(reply, Refusal):
                self.refuse(reply)
            else:
                self.stream(reply)

    def stream(self, chunks):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in chunks if self.path.endswith("/messages") else [*chunks, "[DONE]"]:
            if chunk is CUT:
                self.close_connection = True
                return
            if isinstance(chunk, Gate):
                self.server.model.gates.append(chunk)
                chunk.reached.set()
                chunk.opened.wait(60)
            elif isinstance(chunk, float):
                time.sleep(chunk)
            else:
                data = f"data: {chunk if isinstance(chunk, str) else json.dumps(chunk)}\n\n".encode()
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")


class Server(ThreadingHTTPServer):
    request_queue_size = 256


class ScriptedModel:
    """A reply is a list of chunks, a Refusal, or a function from the request to one of those.

    Chat requests play `will`. Summaries, memory and compaction play `will_in_background`. GET serves `pages`.
    With a `bill`, each request is charged to it, and the reply reports that usage.
    """

    def __init__(self, certificate=None):
        self.paths, self.has_responses, self.bill = [], False, None
        self.pages = {"/v1/models": {"data": [{"id": "scripted"}, {"id": "scripted-large"}]}}
        self.requests, self.background_requests, self.headers, self.gates = [], [], [], []
        self.script, self.background_script = deque(), deque()
        self.otherwise, self.otherwise_in_background = says("Done."), says('{"facts": []}')
        self.server = Server(("127.0.0.1", 0), Handler)
        self.server.model = self
        if certificate:
            self.server.socket = certificate.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server.server_port}/v1"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def will(self, *replies):
        self.script.extend(replies)

    def will_in_background(self, *replies):
        self.background_script.extend(replies)

    def reply_to(self, request, headers):
        self.headers.append(headers)
        rules = request.get("system") or (request.get("messages") or request["input"])[0]
        if "tools" in request or "assistant in DeerFlow" in str(rules):
            self.requests.append(request)
            reply = self.script.popleft() if self.script else self.otherwise
        else:
            self.background_requests.append(request)
            reply = self.background_script.popleft() if self.background_script else self.otherwise_in_background
        reply = reply(request) if callable(reply) else reply
        if self.bill and not isinstance(reply, Refusal):
            charge = self.bill.charge(request)
            return [with_usage(chunk, charge) for chunk in reply]
        return reply

    @property
    def last_messages(self):
        return self.requests[-1]["messages"]

    @property
    def last_result(self):
        return json.loads(next(m for m in reversed(self.last_messages) if m["role"] == "tool")["content"])

    def close(self):
        for gate in self.gates:
            gate.open()
        self.server.shutdown()
        self.server.server_close()
