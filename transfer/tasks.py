"""An import's background tasks. The queue stores their names and arguments, so changing either needs a migration."""

from transfer import importing, unfinished


def queue_reading(project_id: str) -> None:
    importing.queue_reading(project_id)


def abandon_if_dead(project_id: str) -> None:
    unfinished.abandon_if_dead(project_id)
