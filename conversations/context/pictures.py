"""The pictures in a request: those attached to messages, and the pages that the model asked to see."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from agent.catalog import Model
from agent.history import Message, picture_part, text_part
from conversations.citations import VIEWING_TOOLS, address_of, shown_name
from conversations.models import Event, Thread
from core.errors import DomainError
from core.escaping import one_line
from documents.models import BULKY_FIELDS, StoredFile
from documents.storage import StorageUnavailable
from documents.text import pictures

# Providers charge about a token for this many pixels, and scale down a picture that would cost much more.
PIXELS_PER_TOKEN = 750
MAX_TOKENS_EACH = 1600


class Picture(NamedTuple):
    address: str  # A document's id, or the path of a conversation's file.
    name: str
    page: int | None = None

    @property
    def caption(self) -> str:
        return one_line(self.name) + (f", page {self.page}" if self.page else "")


def pictures_in(event: Event) -> list[Picture]:
    if event.event_type == Event.Type.TOOL and event.content["name"] in VIEWING_TOOLS:
        if event.content["status"] != "success":
            return []
        viewed = json.loads(event.content["content"])
        return [Picture(address_of(viewed), shown_name(viewed), viewed["page"])]
    attached = event.extras.get("files", [])
    return [Picture(file["path"], file["filename"]) for file in attached if pictures.is_picture(file["filename"])]


def has_unseen_pictures(model: Model, earlier: Sequence[Event], turn: Sequence[Event]) -> bool:
    """Whether to warn that this model cannot see the pictures. For earlier ones, only its first answer warns."""
    if model.vision:
        return False
    follows_itself = bool(earlier) and earlier[-1].metadata.get("endpoint") == model.fingerprint
    return any(map(pictures_in, turn if follows_itself else [*earlier, *turn]))


@dataclass
class PictureRenderer:
    """Renders the pictures of one run, and caches each for the run's later requests."""

    thread: Thread
    context_tokens: int
    drawn: dict[tuple[str, int], str] = field(default_factory=dict)

    @property
    def tokens_each(self) -> int:
        return min(self.context_tokens // 5, MAX_TOKENS_EACH)

    def draw(self, file: StoredFile, page: int) -> str:
        if (file.pk, page) not in self.drawn:
            self.drawn[file.pk, page] = pictures.draw(file, page, self.tokens_each * PIXELS_PER_TOKEN)
        return self.drawn[file.pk, page]

    def file_at(self, address: str) -> StoredFile | None:
        if not address.startswith("/"):
            return self.thread.visible_documents().defer(*BULKY_FIELDS).filter(pk=address).first()
        files = self.thread.files_for_the_agent().defer(*BULKY_FIELDS)
        return next((file for file in files if one_line(file.virtual_path) == one_line(address)), None)

    def parts_for(self, shown: Sequence[Picture]) -> Iterator[dict[str, Any]]:
        for picture in shown:
            url = None
            with suppress(DomainError, StorageUnavailable, OSError):
                url = (file := self.file_at(picture.address)) and self.draw(file, picture.page or 1)
            if url:
                yield from (text_part(f"[Picture: {picture.caption}]"), picture_part(url))
            else:
                yield text_part(f"[The picture {picture.caption} cannot be shown: it is gone or damaged.]")

    def with_pictures(self, messages: Sequence[Message]) -> list[Message]:
        """Only a user's message can hold a picture, so those of tool results follow in one of their own."""
        sent: list[Message] = []
        for are_results, group in groupby(map(dict, messages), lambda message: message["role"] == "tool"):
            viewed: list[dict[str, Any]] = []
            for message in group:
                parts = list(self.parts_for(message.pop("pictures", [])))
                if are_results:
                    viewed += parts
                elif parts:
                    message["content"] = [*parts, text_part(message["content"])]
                sent.append(message)
            if viewed:
                sent.append({"role": "user", "content": viewed})
        return sent
