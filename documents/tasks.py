"""The shelf's background tasks. The queue stores their names and arguments, so changing either needs a migration.

A `label` is that of the file's model, since a task may concern a document or a chat's file.
"""

from documents.search import index, path_terms
from documents.tables import building
from documents.text import extraction, rereading, summaries


def extract(label: str, file_id: str) -> None:
    extraction.extract(label, file_id)


def scan() -> None:
    extraction.scan()


def read_outdated(label: str, from_id: str = "") -> None:
    rereading.read_outdated(label, from_id)


def index_file(label: str, file_id: str) -> None:
    index.index_file(label, file_id)


def index_backlog(label: str, from_id: str = "") -> None:
    index.index_backlog(label, from_id)


def relabel(owner_id: str) -> None:
    path_terms.relabel_moved(owner_id)


def build_tables(label: str, file_id: str) -> None:
    building.build(label, file_id)


def build_backlog(label: str, after: str = "") -> None:
    building.build_backlog(label, after)


def summarize_next() -> None:
    summaries.summarize_next()


def resume_summaries(project_id: str) -> None:
    summaries.resume(project_id)
