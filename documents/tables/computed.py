"""Tables that no file holds, such as a review's. A higher app supplies them through settings.COMPUTED_TABLES."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from core.ids import new_id
from documents.models import Document
from documents.search.collection import Files
from documents.storage.staging import scratch_file


class ComputedTable(ABC):
    """A query uses it like a catalog.Table."""

    name: str
    is_auxiliary = False

    @property
    @abstractmethod
    def origin(self) -> dict[str, Any]: ...

    @property
    @abstractmethod
    def entry(self) -> dict[str, Any]:
        """Its `columns`, their DuckDB `types`, and the number of its `rows`."""

    @abstractmethod
    def rows(self) -> Iterator[Sequence[Any]]: ...

    @abstractmethod
    def notes_on(self, columns: Collection[str]) -> list[str]: ...

    @cached_property
    def storage_key(self) -> str:
        """The key is never the same twice, because a query's child would reuse rows that have changed since."""
        return new_id()

    @property
    def notes(self) -> list[str]:
        return self.notes_on(self.entry["columns"])

    @property
    def description(self) -> dict[str, Any]:
        return self.origin | self.entry | {"sample": [], "notes": self.notes}

    @contextmanager
    def local_copy(self) -> Iterator[Path]:
        """Yield the rows as JSON Lines, with the columns' numbers for keys."""
        with scratch_file() as path:
            with path.open("w", encoding="utf-8") as file:
                file.writelines(f"{json.dumps(dict(enumerate(row)), ensure_ascii=False)}\n" for row in self.rows())
            yield path


def computed_from(files: Files) -> list[ComputedTable]:
    """Return the tables that are about these files of one shelf, with only their rows."""
    return list(import_string(settings.COMPUTED_TABLES)(files)) if files.model is Document else []
