"""Where a chart's labels go: in which order, and how far apart."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from itertools import groupby, pairwise
from statistics import median_low
from typing import Any

YEAR = re.compile(r"(?:19|20)\d\d")
MONTH = re.compile(rf"({YEAR.pattern})[-/年]?(0[1-9]|1[0-2]|(?<=\D)[1-9])(?:月|-01(?: 00:00:00)?)?")
DIGITS = re.compile(r"\d{1,18}")


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def merged(labels: Sequence[Any], orders: Sequence[Sequence[Any]]) -> list[Any]:
    """Return an order that agrees with each of `orders`, and otherwise with `labels`. Raise CycleError if none does."""
    places, sorter = {label: at for at, label in enumerate(labels)}, TopologicalSorter[int]()
    for at in range(len(labels)):
        sorter.add(at)
    for before, after in (pair for order in orders for pair in pairwise(order)):
        sorter.add(places[after], places[before])
    sorter.prepare()
    ready, result = list[int](), []
    while sorter.is_active():
        for at in sorter.get_ready():
            heappush(ready, at)
        sorter.done(at := heappop(ready))
        result.append(labels[at])
    return result


def in_order(points: Sequence[tuple[str, Any]]) -> list[Any]:
    """Each point is a series' name and a label. The first series may lack labels that belong in its middle."""
    labels, orders = list(dict.fromkeys(label for _name, label in points)), dict[str, dict[Any, None]]()
    for name, label in points:
        orders.setdefault(name, {})[label] = None
    comes_series_by_series = 1 < len(orders) == len(list(groupby(name for name, _label in points)))
    if not comes_series_by_series:
        return labels
    each = [list(order) for order in orders.values()]
    # Where no series has both 2月 and 4月, only their numbers tell which comes first.
    if len({DIGITS.sub("0", str(label)) for label in labels}) == 1:
        numbers = {label: list(map(int, DIGITS.findall(str(label)))) for label in labels}
        for reverse in (False, True):
            if all(order == sorted(order, key=numbers.__getitem__, reverse=reverse) for order in each):
                return sorted(labels, key=numbers.__getitem__, reverse=reverse)
    with suppress(CycleError):
        return merged(labels, each)
    return labels


def months_of(labels: Sequence[Any]) -> list[float] | None:
    """Count in months if every label is a year, or every label a month such as 202612 or 2026-12."""
    if all(YEAR.fullmatch(str(label)) for label in labels):
        return [12 * int(label) for label in labels]
    months = [found for label in labels if (found := MONTH.fullmatch(str(label)))]
    return [12 * int(found[1]) + int(found[2]) for found in months] if len(months) == len(labels) else None


def seconds_of(labels: Sequence[Any]) -> list[float] | None:
    if not all(YEAR.match(str(label)) or isinstance(label, str) for label in labels):
        return None
    try:
        return [(datetime.fromisoformat(str(label)) - datetime.min).total_seconds() for label in labels]  # noqa: DTZ901
    except (TypeError, ValueError):
        return None


def are_quantities(labels: Sequence[Any]) -> bool:
    """A month or a day that is written as one number, such as 20261231, is no quantity."""
    is_calendar = all(MONTH.fullmatch(str(label)) for label in labels) or seconds_of(labels)
    return all(map(is_number, labels)) and not is_calendar


def positions_of(labels: Sequence[Any]) -> list[float] | None:
    """Numbers and dates keep their distances."""
    return list(labels) if are_quantities(labels) else months_of(labels) or seconds_of(labels)


def steps_along(at: Mapping[Any, float]) -> dict[Any, int]:
    """Number the labels from the left. Years or months that no row has take a number too."""
    labels = sorted(at, key=at.__getitem__)
    distances = [after - before for before, after in pairwise(months_of(labels) or range(len(labels)))]
    steps, usual = dict.fromkeys(labels[:1], 0), median_low(distances or [0])
    for (before, label), distance in zip(pairwise(labels), distances, strict=True):
        steps[label] = steps[before] + 1 + (distance > usual)
    return steps
