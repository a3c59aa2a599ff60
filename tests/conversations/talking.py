"""Shorthands for driving conversations and reading what the model was sent."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.client import ok
from tests.scripted_model import Gate, calls, says

SEARCH_TOOLS = {"search_project_documents", "find_in_project_documents", "outline_project_document"}
SHELF_TOOLS = {"list_project_documents", "read_project_document", *SEARCH_TOOLS}
CHAT_TOOLS = {"search_project_chats", "read_project_chat"}
# A chat is told of the other tools for its files once it has one.
FILE_TOOLS = {"write_output_file"}


def blocks(request, tag="project"):
    return [m["content"] for m in request["messages"] if m["role"] == "user" and m["content"].startswith(f"<{tag}")]


def block(model, tag="project"):
    [only] = blocks(model.requests[-1], tag)
    return only


def after_the_rules(request):
    return json.dumps(request["messages"][1:], ensure_ascii=False)


def roles(request):
    return [message["role"] for message in request["messages"]]


def tool_names(request):
    return {tool["function"]["name"] for tool in request["tools"]}


def texts(state):
    return [message["content"] for message in state["messages"]]


def edit(api, project, **fields):
    return ok(api.patch(f"/api/projects/{project}", json=fields))


def use_tool(api, model, thread, tool, /, **arguments):
    """The result as the model received it."""
    model.will(calls(tool, **arguments))
    assert "__error__" not in api.ask(thread)
    return model.last_result


def hold(api, model, thread, *, before=(), then=None, text="Hello"):
    """Start a run whose model says `before` and waits at the returned gate."""
    gate = Gate()
    model.will([*says(*before)[:-2], gate, *(then or says("Done."))])
    run = api.start(thread, text)
    gate.wait_until_reached()
    return run, gate


def cancel(api, thread, run):
    ok(api.post(f"/api/threads/{thread}/runs/{run}/cancel?wait=1"), 204)


def retry(api, thread):
    return ok(api.post(f"/api/threads/{thread}/runs/wait", json={"input": None}))


def regenerate(api, thread, message, **options):
    return ok(api.post(f"/api/threads/{thread}/runs/wait", json={"regenerate": message["id"], **options}))


def choose(api, thread, message):
    return ok(api.post(f"/api/threads/{thread}/versions", json={"message_id": message["id"]}))["values"]


def versions(api, thread):
    forks = ok(api.get(f"/api/threads/{thread}/versions"))["forks"]
    return [[version["content"] for version in fork["versions"]] for fork in forks]


def events(api, thread, run, **query):
    return ok(api.get(f"/api/threads/{thread}/runs/{run}/events", params=query))


def at_once(*actions):
    barrier = Barrier(len(actions))

    def perform(action):
        barrier.wait(20)
        return action()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(perform, actions))
