"""The shelf's background tasks. The queue stores their names and arguments, so changing either needs a migration.

A `model_label` names the file's model, since a task may concern a document or a chat's file.
"""

from documents.search import index, path_terms
from documents.tables import building
from documents.text import extraction, rereading, summaries


def extract(model_label: str, file_id: str) -> None:
    extraction.extract(model_label, file_id)


def scan() -> None:
    extraction.scan()


def read_outdated(model_label: str, from_id: str = "") -> None:
    rereading.read_outdated(model_label, from_id)


def index_file(model_label: str, file_id: str) -> None:
    index.index_file(model_label, file_id)


def index_backlog(model_label: str, from_id: str = "") -> None:
    index.index_backlog(model_label, from_id)


def relabel(owner_id: str) -> None:
    path_terms.relabel_moved(owner_id)


def build_tables(model_label: str, file_id: str) -> None:
    building.build(model_label, file_id)


def build_backlog(model_label: str, after: str = "") -> None:
    building.build_backlog(model_label, after)


def summarize_next() -> None:
    summaries.summarize_next()


def resume_summaries(project_id: str) -> None:
    summaries.resume(project_id)
