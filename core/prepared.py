"""Queries whose SQL is built once, for those that nearly every request or every answer waits for.

Django takes several times longer to build a small query than the database takes to answer it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL
from django.http import Http404

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Argument:
    place: int


class Prepared(Generic[M]):
    """`build` gets a placeholder for each value. Its rows come as from `raw()`, so without select_related."""

    def __init__(self, build: Callable[..., QuerySet[M]]) -> None:
        self.build = build

    @cached_property
    def statement(self) -> tuple[type[M], str, tuple[Any, ...]]:
        places = range(len(signature(self.build).parameters))
        rows = self.build(*(RawSQL("%s", [Argument(place)]) for place in places))
        return rows.model, *rows.query.sql_with_params()

    def all(self, *values: str | int) -> list[M]:
        model, sql, params = self.statement
        filled = [values[each.place] if isinstance(each, Argument) else each for each in params]
        return list(model._default_manager.raw(sql, filled))

    def first(self, *values: str | int) -> M | None:
        return next(iter(self.all(*values)), None)

    def get_or_404(self, *values: str | int) -> M:
        if (row := self.first(*values)) is None:
            raise Http404
        return row
