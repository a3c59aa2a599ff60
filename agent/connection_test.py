"""The connection test, which tries a tool call and a picture on the model, and asks for its context size."""

import base64
import io
import random
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from agent import client, history
from agent.catalog import Model
from agent.context_sizes import known_context_size
from agent.errors import ModelError, ModelTimeout, ToolsRefused, Unavailable
from agent.models import DEFAULT_CONTEXT_TOKENS, MIN_CONTEXT_TOKENS, SMALL_CONTEXT_TOKENS, Purpose, WireChoice
from agent.reasoning import without_reasoning
from agent.reply import Reply
from agent.tools import Tool, execute
from agent.usage import record_usage
from agent.wire import responses
from core.users import AuthUser

SECONDS_PER_CALL = 180  # A local server first has to load the model.
COLOURS = ("red", "green", "blue", "yellow")
RULES = "You are an assistant. You know the user's documents only from a tool call. Answer in one short sentence."


class Query(BaseModel):
    query: str = Field(description="What to look for.")


@dataclass
class ConnectionTest:
    user: AuthUser
    model: Model
    findings: list[tuple[Literal["good", "warn", "bad", ""], str]] = field(default_factory=list)
    # The form is filled in with these settings, which follow from the findings.
    suggested: dict[str, Any] = field(default_factory=dict)

    def ask(self, request: dict[str, Any]) -> Reply:
        reply = client.stream(self.model, request, seconds=SECONDS_PER_CALL)
        record_usage(self.user.pk, self.model, reply, Purpose.TEST)
        if not (reply.content.strip() or reply.tool_calls):
            raise ModelError(_("The model ended without giving an answer."))
        return reply

    def uses_a_tool(self) -> bool:
        code = str(random.randrange(100, 1000))
        tool = Tool(
            "search_documents", "Search the user's documents.", Query, lambda query: {"text": f"The code is {code}."}
        )
        request = client.question(RULES, "What do my documents give as the code of the bicycle lock?")
        request["tools"] = [tool.schema()]
        # This makes it a chat's request, with the thinking and the cache breakpoints that those have.
        request["messages"][1:] = history.starting_a_turn(request["messages"][1:])
        reply = self.ask(request)
        if not reply.tool_calls:
            return False
        request["messages"] += [
            history.assistant_message(
                reply.content, history.calls_of(reply), reply.reasoning, history.provider_fields_of(reply)
            ),
            *({"role": "tool", "tool_call_id": call.id, "content": execute(call, [tool])} for call in reply.tool_calls),
        ]
        return code in self.ask(request).content

    def try_tools(self) -> None:
        try:
            uses_them = self.uses_a_tool()
        except ToolsRefused:
            self.ask(client.question("Answer with one word.", "Say OK."))
            self.suggested |= {"tools": False, "search_first": True}
            self.findings.append(
                ("warn", _("It answers, but its server refuses tools. It will be handed the best passages instead."))
            )
            return
        self.suggested["tools"] = True
        if uses_them:
            self.findings.append(("good", _("It called a tool, and answered from the result.")))
        else:
            self.suggested["search_first"] = True
            self.findings.append(
                (
                    "warn",
                    _("It answers, but did not use its tool. With “Search first” it gets the best passages anyway."),
                )
            )

    def try_a_picture(self) -> None:
        left, right = random.sample(COLOURS, 2)
        asked = history.text_part("Which two colours does this picture have? Answer with their English names alone.")
        content = [history.picture_part(two_colours(left, right)), asked]
        try:
            answer = without_reasoning(self.ask({"messages": [{"role": "user", "content": content}]}).content).lower()
        except ModelError as error:
            # llama.cpp refuses a picture with a 500.
            if isinstance(error, Unavailable | ModelTimeout) and not re.search("image|multimodal", str(error), re.I):
                self.findings.append(("warn", _("Pictures could not be tried. %(cause)s") % {"cause": error}))
                return
            answer = ""
        self.suggested["vision"] = {colour for colour in COLOURS if colour in answer} == {left, right}
        if self.suggested["vision"]:
            self.findings.append(("good", _("It described a picture correctly.")))
        else:
            self.findings.append(("", _("It could not describe a picture, so it will get only the text in pictures.")))

    def assume_a_context(self) -> None:
        if size := known_context_size(self.model.base_url, self.model.name):
            finding = _("The server does not report its context size. Such models have at least %(tokens)s tokens.")
            self.findings.append(("", finding % {"tokens": f"{size:,}"}))
            # A size that someone has chosen stays.
            if self.model.context_tokens in (DEFAULT_CONTEXT_TOKENS, size):
                self.suggested["context_tokens"] = size
        else:
            self.findings.append(
                ("", _("The server does not report its context size. Take it from the provider's documentation."))
            )

    def ask_for_the_context(self) -> None:
        size = client.context_size(self.model)
        if size is None:
            self.assume_a_context()
            return
        self.suggested["context_tokens"] = size
        finding = _("The server gives it a context of %(tokens)s tokens.") % {"tokens": f"{size:,}"}
        advice = _("Raise it there if you can (in Ollama, with OLLAMA_CONTEXT_LENGTH), and test again.")
        if size < MIN_CONTEXT_TOKENS:
            needed = _("A chat needs at least %(tokens)s.") % {"tokens": f"{MIN_CONTEXT_TOKENS:,}"}
            raise ModelError(f"{finding} {needed} {advice}")
        if size < SMALL_CONTEXT_TOKENS:
            self.findings.append(("warn", " ".join([finding, _("That leaves little room for documents."), advice])))
        else:
            self.findings.append(("good", finding))


def two_colours(left: str, right: str) -> str:
    from PIL import Image  # Imported late, because the web process needs it for nothing else.

    picture, file = Image.new("RGB", (256, 128), left), io.BytesIO()
    picture.paste(right, (128, 0, 256, 128))
    picture.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def run_connection_test(user: AuthUser, model: Model) -> ConnectionTest:
    from agent.endpoint import dialects

    dialects.pop(model.fingerprint, None)  # The server may have been changed since it last refused something.
    trial = ConnectionTest(user, model, suggested={"tested": ""})
    try:
        trial.try_tools()
        trial.try_a_picture()
        trial.ask_for_the_context()
    except ModelError as error:
        trial.findings.append(("bad", str(error)))
    else:
        trial.suggested["tested"] = model.test_signature
        # The choice is saved, so that no process has to learn it from a refusal again.
        if (uses_responses := dialects[model.fingerprint].wire(model) is responses) != model.speaks_responses:
            trial.suggested["wire"] = WireChoice.RESPONSES if uses_responses else WireChoice.AUTOMATIC
    return trial
