"""Validates the messages of an import, and spools them to a scratch file until they are saved."""

import io
import json
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import IO, cast

from conversations.models import Event, Thread
from conversations.search.links import with_new_thread_ids
from transfer import limits
from transfer.archive import Archive, invalid
from transfer.manifest import Content, Conversation
from transfer.messages import Line, Order

EVENT_TYPES = {"human": Event.Type.HUMAN, "ai": Event.Type.AI, "tool": Event.Type.TOOL}
BATCH_BYTES = 64 * 1024
# With small reads and writes, this thread would keep retaking the GIL and starve the others.
BUFFER_BYTES = 1024 * 1024


def lines_of(archive: Archive, content: Content) -> Iterator[bytes]:
    for _chunk in archive.chunks(content):
        pass  # Check the hash first, so that an edited file is reported as edited and not as invalid.
    with archive.open(archive.find(content)) as packed:
        file = io.BufferedReader(cast(io.RawIOBase, packed), BUFFER_BYTES)
        yield from iter(lambda: file.readline(limits.MESSAGE_BYTES + 1), b"")


class History:
    def __init__(self, scratch: IO[bytes], document_ids: Mapping[str, str], thread_ids: Mapping[str, str]) -> None:
        self.scratch = scratch
        self.document_ids = document_ids
        self.thread_ids = thread_ids
        # Both are keyed by thread id and seq. They are known only after the whole thread is read and spooled.
        self.not_current: set[tuple[str, int]] = set()
        self.follows: dict[tuple[str, int], int] = {}

    def with_new_ids(self, text: str) -> str:
        """Ids are random, so a plain text replacement cannot hit anything but a reference to that document."""
        text = with_new_thread_ids(text, self.thread_ids)
        return re.sub(r"[0-9a-f]{32}(?![0-9a-f])", lambda found: self.document_ids.get(found[0], found[0]), text)

    def add(self, archive: Archive, conversation: Conversation, thread: Thread) -> None:
        order, number = Order(conversation.summary_through, conversation.line_end), 0
        try:
            for source in lines_of(archive, conversation.messages):
                number += 1
                if len(source) > limits.MESSAGE_BYTES:
                    raise limits.message_too_large()
                line = Line.model_validate_json(source)
                order.follow(line)
                row = [thread.pk, line.seq, line.created_at.isoformat(), line.message.model_dump(exclude_unset=True)]
                text = json.dumps(row, ensure_ascii=False)
                self.scratch.write((text if line.message.type == "human" else self.with_new_ids(text)).encode() + b"\n")
            current = order.finish()
        except ValueError as error:
            raise invalid(f"{conversation.messages.path}:{number}", error) from None
        self.not_current |= {(thread.pk, seq) for seq in order.before.keys() - current}
        self.follows |= {(thread.pk, seq): before for seq, before in order.before.items() if before in order.forks}
        thread.line_end, thread.has_versions = conversation.line_end, len(current) < len(order.before)
        thread.summary, thread.summary_through = self.with_new_ids(conversation.summary), conversation.summary_through
        thread.last_seq = max([order.seq, *(file.message_seq or 0 for file in conversation.files)])

    def batches(self) -> Iterator[list[Event]]:
        self.scratch.seek(0)
        while lines := self.scratch.readlines(BATCH_BYTES):
            yield [
                Event(
                    thread_id=thread_id,
                    seq=seq,
                    event_type=EVENT_TYPES[message["type"]],
                    category="message",
                    content=message,
                    is_current=(thread_id, seq) not in self.not_current,
                    follows=self.follows.get((thread_id, seq)),
                    created_at=datetime.fromisoformat(created_at),
                )
                for thread_id, seq, created_at, message in map(json.loads, lines)
            ]
