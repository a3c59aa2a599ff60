"""Invitations in iCalendar form, as a mail program shows them."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

import icalendar

from ..base import parsing
from ..results import Refusal
from .pieces import heading

KINDS = {"CANCEL": "Cancelled", "REPLY": "A reply", "COUNTER": "A proposal of another time"}


def describe(text: str) -> str:
    """An invitation that cannot be parsed is returned as it is, since it is still legible."""
    with suppress(Refusal), parsing():
        calendar = icalendar.Calendar.from_ical(text.encode())  # A string of one line would be taken for a path.
        entries = [entry for entry in calendar.walk() if entry.name in {"VEVENT", "VTODO"}]
        kind = KINDS.get(str(calendar.get("METHOD", "")).upper(), "")
        return "\n\n".join(entry_text(entry, kind) for entry in entries) or text
    return text


def entry_text(entry: Any, kind: str) -> str:
    end = moment(entry.get("DTEND"))
    if "DTEND" in entry and not isinstance(entry["DTEND"].dt, datetime):
        end = str(entry["DTEND"].dt - timedelta(days=1))  # A whole day is written as ending on the next.
    fields = {
        "Status": kind or ("Cancelled" if entry.get("STATUS") == "CANCELLED" else ""),
        "What": str(entry.get("SUMMARY", "")),
        "Starts": moment(entry.get("DTSTART")),
        "Ends": end,
        "Lasts": moment(entry.get("DURATION")),
        "Due": moment(entry.get("DUE")),
        "Repeats": ", ".join(rule.to_ical().decode() for rule in each_of(entry, "RRULE")),
        "Also on": ", ".join(moment(day) for days in each_of(entry, "RDATE") for day in days.dts),
        "Except": ", ".join(moment(day) for days in each_of(entry, "EXDATE") for day in days.dts),
        "In place of": moment(entry.get("RECURRENCE-ID")),
        "Where": str(entry.get("LOCATION", "")),
        "Organizer": ", ".join(map(person, each_of(entry, "ORGANIZER"))),
        "Attendees": ", ".join(map(person, each_of(entry, "ATTENDEE"))),
        "Link": str(entry.get("URL", "")),
    }
    notes = map(str, [*each_of(entry, "DESCRIPTION"), *each_of(entry, "COMMENT")])
    return "\n".join(["[Invitation]", heading(fields), *notes])


def each_of(entry: Any, name: str) -> list[Any]:
    found = entry.get(name, [])
    return found if isinstance(found, list) else [found]


def moment(field: Any) -> str:
    if field is None:
        return ""
    when: date | timedelta = field.dt
    if not isinstance(when, datetime):
        return str(when)
    return f"{when:%Y-%m-%d %H:%M} {field.params.get('TZID') or when.tzname() or ''}".strip()


def person(address: Any) -> str:
    mailbox, answer = re.sub("(?i)^mailto:", "", address), address.params.get("PARTSTAT", "").lower()
    named = f"{address.params['CN']} <{mailbox}>" if address.params.get("CN", mailbox) != mailbox else mailbox
    return f"{named} ({answer})" if answer in {"accepted", "declined", "tentative"} else named
