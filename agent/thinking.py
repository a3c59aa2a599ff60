"""Claude signs its thinking together with all that came before it, and refuses it after any other prefix."""

import hashlib
import json

from agent.history import SIGNED_PREFIX, STARTS_TURN, Message, without, without_thinking
from agent.wire import Body


def with_valid_thinking(request: Body) -> tuple[Body, str]:
    """Leave out the thinking whose prefix has changed, as it does when old results are cleared in mid-turn.

    Also return the hash of the request, which is the prefix of the thinking in its reply.
    """
    prefix = hashlib.sha256(json.dumps(request.get("tools"), sort_keys=True).encode())
    messages: list[Message] = []
    for message in request["messages"]:
        if message.get(SIGNED_PREFIX) != prefix.hexdigest():
            message = without_thinking(message)
        prefix.update(json.dumps(without(message, STARTS_TURN), sort_keys=True).encode())
        messages.append(message)
    return request | {"messages": messages}, prefix.hexdigest()
