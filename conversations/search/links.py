"""The link to a chat, or to one of its messages. The agent is given these, and names a chat by handing one back."""

import re
from collections.abc import Iterable, Mapping

from django.urls import reverse

from conversations.access import readable_chats
from conversations.models import THREAD_ID_PATTERN, Thread, ThreadFile
from core.escaping import one_line
from core.users import AuthUser
from documents.models import SourceKind

CHATS = "/workspace/chats/"
LINK = re.compile(rf"(?:.*{CHATS})?(?P<thread_id>{THREAD_ID_PATTERN})(?:\?at=(?P<seq>[0-9]{{1,9}}))?")


def link_to(thread_id: str, seq: int | None = None) -> str:
    return reverse("chat", args=[thread_id]) + (f"?at={seq}" if seq else "")


def target_of(link: str) -> tuple[str, int]:
    """Return the thread's id and the message's seq. Each is empty or 0 if the link does not give it."""
    found = LINK.fullmatch(link.strip())
    return (found["thread_id"], int(found["seq"] or 0)) if found else ("", 0)


def sources_in_chats(reader: AuthUser, addresses: Iterable[str]) -> dict[str, Thread | ThreadFile]:
    """Return the chats that these addresses name, keyed by link, and their outputs, keyed by link and file name."""
    ids = {address.removeprefix(CHATS).partition("/")[0] for address in addresses if address.startswith(CHATS)}
    if not ids:
        return {}
    threads = readable_chats(reader).filter(pk__in=ids).only("pk")
    outputs = ThreadFile.objects.filter(thread__in=threads.values("pk"), kind=SourceKind.OUTPUT)
    files = outputs.only("thread_id", "kind", "name", "text_read_at")
    return {
        **{link_to(thread.pk): thread for thread in threads},
        **{f"{link_to(file.thread_id)}/{one_line(file.name)}": file for file in files},
    }


def with_new_thread_ids(text: str, new_ids: Mapping[str, str]) -> str:
    return re.sub(rf"(?<={CHATS}){THREAD_ID_PATTERN}", lambda found: new_ids.get(found[0], found[0]), text)
