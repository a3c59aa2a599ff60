"""The chats' background tasks. The queue stores their names and arguments, so changing either needs a migration."""

from conversations import branching, deleting
from conversations.memory import extraction, queueing
from conversations.search import index


def remember(thread_id: str) -> None:
    extraction.remember(thread_id)


def retry_memory(batch_id: str) -> None:
    extraction.retry(batch_id)


def recover_memory(batch_id: str) -> None:
    queueing.recover(batch_id)


def resume_memory(project_id: str) -> None:
    queueing.resume(project_id)


def index_chats(owner_id: str) -> None:
    index.index_chats(owner_id)


def delete_strays(parent_id: str, branch_id: str) -> None:
    branching.delete_strays(parent_id, branch_id)


def finish_deleting(thread_id: str) -> None:
    deleting.finish_deleting(thread_id)
