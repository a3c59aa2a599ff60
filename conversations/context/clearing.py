"""Removes old tool results from a request, to make room for new ones. The stored messages stay whole.

Results go seldom and many at once, oldest first: each step makes a provider read the request anew from there on.
"""

import json
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Self

from agent.tokens import estimate
from conversations.citations import READING_TOOLS, VIEWING_TOOLS, places_given_by
from conversations.context.pictures import pictures_in
from conversations.models import Event

# The line that would take its place is hardly shorter.
MAX_CHARS_ALWAYS_KEPT = 300
MAX_CHARS_QUOTED = 60
WARNING = (
    "Your context is filling up, so this result and all before it will soon be removed. Your own text stays. With your "
    "next calls, write down all that you will still need from them, with the refs."
)


def abridged(text: str) -> str:
    return text if len(text) <= MAX_CHARS_QUOTED else f"{text[:MAX_CHARS_QUOTED]}…"


def line_for(result: Event, arguments: Mapping[str, Any]) -> str:
    """Say what the call was, so that the model knows what it has covered and need not repeat it."""
    tool = result.content["name"]
    places = list(places_given_by(result, {result.content["tool_call_id"]: arguments}))
    if places and tool in READING_TOOLS | VIEWING_TOOLS:
        [place] = places
        span = f"characters {place.offset} to {place.offset + place.length}"
        what = f"{abridged(place.name)}, {span if tool in READING_TOOLS else f'page {place.first_page or 1}'}"
        what += f" [{place.ref}]" if place.ref else ""
    else:
        what = abridged(json.dumps(list(arguments.values()), ensure_ascii=False)[1:-1])
        if names := list(dict.fromkeys(place.name for place in places)):
            what += f", found in {abridged(names[0]) if len(names) == 1 else f'{len(names)} files'}"
    return json.dumps({"note": f"{tool}({what}): removed to save room."}, ensure_ascii=False)


def with_content(result: Event, **changes: str) -> Event:
    changed = copy(result)
    changed.content = result.content | changes
    return changed


def is_worth_clearing(event: Event) -> bool:
    if event.event_type != Event.Type.TOOL:
        return False
    return len(event.content["content"]) > MAX_CHARS_ALWAYS_KEPT or bool(pictures_in(event))


@dataclass
class Clearing:
    """Each of the numbers is a seq, and covers the results up to it."""

    # These are removed. An answer stores the number, so that the next run's requests begin like this run's.
    through: int = 0
    # These may be removed: their turn is over, or the model has replied since it was warned.
    allowed_through: int = 0
    warned_through: int = 0
    # A notice stays with its result for the rest of the run, which keeps the start of each request the same.
    notices: dict[int, list[str]] = field(default_factory=dict)
    lines: dict[int, Event] = field(default_factory=dict)

    @classmethod
    def of(cls, earlier: Sequence[Event], turn: Sequence[Event]) -> Self:
        through = max((event.metadata.get("cleared_through", 0) for event in (*earlier, *turn)), default=0)
        return cls(through, max(through, turn[0].seq))

    def as_metadata(self) -> dict[str, int]:
        return {"cleared_through": self.through} if self.through else {}

    def add_notice(self, seq: int, notice: str) -> None:
        if notice not in (earlier := self.notices.setdefault(seq, [])):
            earlier.append(notice)

    def warn(self, seq: int) -> None:
        self.add_notice(seq, WARNING)
        self.warned_through = seq

    def note_reply(self) -> bool:
        """Return whether this reply is the one that follows a warning."""
        was_warned = self.warned_through > self.allowed_through
        self.allowed_through = max(self.allowed_through, self.warned_through)
        return was_warned

    def applied_to(self, events: Sequence[Event], through: int | None = None) -> list[Event]:
        """Return the events as the model gets them, or as it would if the results up to `through` were removed."""
        through, shown, arguments = max(self.through, through or 0), [], {}
        for event in events:
            notices = self.notices.get(event.seq, [])
            if event.event_type == Event.Type.AI:
                arguments = {call["id"]: call["args"] for call in event.content["tool_calls"]}
            elif event.seq <= through and is_worth_clearing(event):
                if event.seq not in self.lines:
                    line = line_for(event, arguments.get(event.content["tool_call_id"], {}))
                    self.lines[event.seq] = with_content(event, name="", content=line)
                event, notices = self.lines[event.seq], [each for each in notices if each != WARNING]
            if notices:
                noticed = json.loads(event.content["content"]) | {"notice": " ".join(notices)}
                event = with_content(event, content=json.dumps(noticed, ensure_ascii=False))
            shown.append(event)
        return shown

    def keep_only(self, events: Sequence[Event], tokens: int, picture_tokens: int) -> None:
        """Take one step: remove all that may be removed, but for the newest results that fit into `tokens`."""
        for event in reversed(events):
            if event.seq > self.through and is_worth_clearing(event):
                tokens -= estimate(event.content["content"]) + picture_tokens * len(pictures_in(event))
                if tokens < 0 and event.seq <= self.allowed_through:
                    self.through = event.seq
