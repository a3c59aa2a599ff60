"""Keeps each label of a timeline with its date, on whichever side of the axis it stands."""

import re
from itertools import pairwise
from statistics import median

from .shapes import ACROSS, DOWN, Shape, bounding_box

MONTH = (
    r"(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])"
    r"(?:r?uary?|ch|z|il|ust|t?ember|ober|[eyit])?"
)
PERIOD = r"(?:[qh][1-4]|fy|week|day|month|year|phase|step|stage|spring|summer|autumn|fall|winter|early|mid|late)"
DATE = re.compile(
    rf"(?i)(?=.*(?:(?<!\d)(?:1[5-9]|20)\d\d(?!\d)|{MONTH}|{PERIOD} ?\d"
    r"|[qh][1-4]|\d:\d\d|\d[./]\d+[./]\d|\d月)|today|now)"
    rf"(?:{MONTH}|{PERIOD}|today|now|st|nd|rd|th|[ap]m|s|[\d\W年月日])++"
)
LONGEST_DATE = 30
FEWEST_DATES, MOST_DATES = 3, 100
MOST_LABELS = 3  # of one date


def with_timeline_joined(shapes: list[Shape]) -> list[Shape]:
    """Replace a timeline's shapes with one, which gives each date and then its labels."""
    dates = [shape for shape in shapes if len(shape.text) <= LONGEST_DATE and DATE.fullmatch(shape.text)]
    for along in (ACROSS, DOWN) if FEWEST_DATES <= len(dates) <= MOST_DATES else ():
        if events := events_along(along, dates, [shape for shape in shapes if shape not in dates]):
            taken = dict.fromkeys(shape for event in events for shape in event)
            joined = Shape(
                bounding_box([*taken]), "\n\n".join("\n".join(shape.text for shape in event) for event in events)
            )
            return [*(shape for shape in shapes if shape not in taken), joined]
    return shapes


def events_along(along: int, dates: list[Shape], others: list[Shape]) -> list[list[Shape]]:
    """Return each date with its labels. Return nothing if the dates head a grid, or do not follow one another."""
    side = DOWN if along == ACROSS else ACROSS
    dates = sorted(dates, key=lambda date: date.box.centre(along))
    if any(before.box.span(along)[1] > after.box.centre(along) for before, after in pairwise(dates)):
        return []
    step = median(after.box.centre(along) - before.box.centre(along) for before, after in pairwise(dates))
    events: dict[Shape, list[Shape]] = {date: [] for date in dates}
    for shape in others:
        date = min(dates, key=lambda date: offset(date, shape, along))
        is_narrow = shape.box[along + 2] - shape.box[along] < 2.2 * step
        if is_narrow and offset(date, shape, along) < step / 2 and date.box.gap(shape.box, along) < step / 4:
            events[date].append(shape)
    gaps = [min(date.box.gap(label.box, side) for label in labels) for date, labels in events.items() if labels]
    if len(gaps) < 0.7 * len(dates):
        return []
    found = [[date, *within_reach(date, labels, side, median(gaps))] for date, labels in events.items()]
    has_label_first = any(event[1].box.centre(side) < event[0].box.centre(side) for event in found if event[1:])
    return found if has_label_first and max(map(len, found)) <= 1 + MOST_LABELS else []


def offset(date: Shape, label: Shape, along: int) -> float:
    """A label shares its centre or its first edge with its date."""
    return min(abs(date.box.centre(along) - label.box.centre(along)), abs(date.box[along] - label.box[along]))


def within_reach(date: Shape, labels: list[Shape], side: int, usual_gap: float) -> list[Shape]:
    """A footnote that happens to stand under a date is further from it than the labels are."""
    own, reach = [date], 2 * max(usual_gap, date.box.bottom - date.box.top)
    for label in sorted(labels, key=lambda label: date.box.gap(label.box, side)):
        if bounding_box(own).gap(label.box, side) <= (reach if own[1:] else 2 * reach):
            own.append(label)
            reach = label.box.bottom - label.box.top
    return sorted(own[1:], key=lambda label: (label.box.top, label.box.left))
