import difflib
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from django.utils import translation
from pydantic import BaseModel, ValidationError

from agent.reply import ToolCall

logger = logging.getLogger(__name__)


class ToolError(Exception):
    """The model gets this message as the tool's result, so it should say how to recover."""


# Marks an argument that a brief schema does not mention. It is still accepted.
DISPENSABLE = object()
# Marks an argument that no model's schema mentions, because others do its job.
UNLISTED = object()


def type_schema(annotation: Any) -> dict[str, Any]:
    """Pydantic's own schemas have titles, $ref and anyOf, which cost tokens and which several providers refuse."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union, UnionType):
        return type_schema(parts[0])
    if origin is Literal:
        return {"type": "string", "enum": list(parts)}
    if origin is list:
        return {"type": "array", "items": type_schema(parts[0])}
    if issubclass(annotation, BaseModel):
        return object_schema(annotation)
    return {"type": {int: "integer", bool: "boolean", str: "string"}[annotation]}


@lru_cache(maxsize=256)
def object_schema(model: type[BaseModel], left_out: tuple[object, ...] = ()) -> dict[str, Any]:
    fields = model.model_fields
    properties = {
        key: type_schema(field.annotation) | ({"description": field.description} if field.description else {})
        for key, field in fields.items()
        if not any(mark in field.metadata for mark in left_out)
    }
    required = [key for key, field in fields.items() if field.is_required()]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[..., dict[str, Any]]
    is_brief: bool = False
    # The tool makes something for the user, so its call is run even when time, rounds or room have run out.
    delivers: bool = False
    # The model is not told of a tool that is of no use yet. A call to it is still answered.
    is_offered: bool = True

    def schema(self) -> dict[str, Any]:
        parameters = object_schema(self.arguments, (UNLISTED, DISPENSABLE) if self.is_brief else (UNLISTED,))
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


def result_of(call: ToolCall, tools: Sequence[Tool]) -> dict[str, Any]:
    by_name = {tool.name: tool for tool in tools}
    if call.name not in by_name:
        offered = [tool.name for tool in tools if tool.is_offered]
        closest_first = difflib.get_close_matches(call.name[:100], offered, n=len(tools), cutoff=0)
        raise ToolError(f"There is no such tool. The tools are: {', '.join(closest_first)}.")
    tool, given = by_name[call.name], call.parsed_arguments()
    expected = f"{tool.name} takes: {', '.join(tool.arguments.model_fields) or 'nothing'}."
    if given is None:
        raise ToolError(f"The arguments were not a valid JSON object. Call again. {expected}")
    given = {name: value for name, value in given.items() if value is not None}
    # Without a warning, the model would assume that an unknown argument had taken effect.
    unknown = ", ".join(name[:50] for name in given if name not in tool.arguments.model_fields)[:500]
    warning = f"There is no argument named {unknown}, so it had no effect. {expected}" if unknown else ""
    try:
        arguments = tool.arguments.model_validate(given)
    except ValidationError as error:
        problems = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:10])
        raise ToolError(f"Invalid arguments ({problems}). Call again. {warning or expected}") from None
    for name, value in arguments:
        if isinstance(value, int) and isinstance(given.get(name), int) and value < given[name]:
            warning = f"{warning} {name} can be at most {value}, so that was used.".lstrip()
    try:
        result = tool.run(**dict(arguments))
    except ToolError as error:
        raise ToolError(f"{error} {warning}".strip()) from None
    return result | {"warning": f"{warning} {result.get('warning', '')}".rstrip()} if warning else result


def execute(call: ToolCall, tools: Sequence[Tool]) -> str:
    with translation.override("en"):
        try:
            result = result_of(call, tools)
        except ToolError as error:
            result = {"error": str(error)}
        except Exception:
            logger.exception("The tool %s failed", call.name)
            result = {"error": "The tool failed on the server. Tell the user; do not guess what it would have said."}
    return json.dumps(result, ensure_ascii=False)
