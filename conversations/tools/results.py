"""Fits a tool's result into the room that the model's context has left."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from agent.tokens import estimate
from documents.models import StoredFile

Item = TypeVar("Item")


@dataclass(frozen=True)
class Caller:
    """How many tokens a result may take just now, and whether anyone still waits for it."""

    room: Callable[[], int] = lambda: 1_000_000
    gave_up: Callable[[], bool] = lambda: False
    # This renders a page for the next request. It is None unless the model can see pictures.
    draw: Callable[[StoredFile, int], str] | None = None


def that_fit(items: list[Item], room: int) -> list[Item]:
    """Return the leading items that fit, and at least one."""
    for count, item in enumerate(items):
        room -= estimate(item)
        if room < 0:
            return items[: max(count, 1)]
    return items


def shortened(shown: int, asked: int, what: str, way_on: str) -> dict[str, str]:
    """Return the field that tells the model why it got less than it asked for, or nothing if it got it all."""
    if shown >= asked:
        return {}
    return {"shortened": f"Only {shown} of {asked} {what} fit in your context this round. For the rest, {way_on}."}


def from_offset(offset: int) -> str:
    return f"call again with offset {offset}"


def page_of(key: str, items: list[dict[str, Any]], offset: int, total: int, caller: Caller) -> dict[str, Any]:
    fitting = that_fit(items, caller.room())
    end = offset + len(fitting)
    page = {"total": total, "offset": offset, "next_offset": end if end < total else None}
    return page | shortened(len(fitting), len(items), key, from_offset(end)) | {key: fitting}
