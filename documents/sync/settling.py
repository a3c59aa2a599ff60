"""When a watched path is synced. Each stored version leaves a copy in the trash, so a busy file waits longer."""

from collections.abc import Iterable
from dataclasses import dataclass

from documents.sync.disk import DiskFile, Scan

# A change is synced once the file has rested for so many seconds. That doubles with each sync in a row.
FIRST_REST, LONGEST_REST = 1, 60
# A log may never rest, so it is synced after so many seconds all the same. That grows fourfold.
FIRST_WAIT, LONGEST_WAIT = 10, 3600


@dataclass
class Change:
    first_seen: float
    last_seen: float
    is_new: bool
    # How often in a row the path has changed again soon after it was synced.
    streak: int

    def has_rested(self, now: float) -> bool:
        return now - self.last_seen >= min(FIRST_REST << self.streak, LONGEST_REST)

    def is_overdue(self, now: float) -> bool:
        return now - self.first_seen >= min(FIRST_WAIT << 2 * self.streak, LONGEST_WAIT)


def states_of(scan: Scan) -> dict[str, DiskFile | str]:
    return {**scan.files, **scan.skipped, **scan.failed}


class Settling:
    def __init__(self, synced: Scan) -> None:
        self.states = states_of(synced)
        self.changes: dict[str, Change] = {}
        # For each path that was synced lately: when, and the streak that its next change would have.
        self.lately: dict[str, tuple[float, int]] = {}

    def due(self, found: Scan, now: float) -> set[str]:
        """Take note of what has changed since the last look, and return the paths to sync now."""
        before, self.states = self.states, states_of(found)
        self.lately = {path: last for path, last in self.lately.items() if now - last[0] <= LONGEST_REST}
        for path, _state in before.items() ^ self.states.items():
            first = Change(now, now, is_new=path not in before, streak=self.lately.get(path, (0, 0))[1])
            self.changes.setdefault(path, first).last_seen = now
        rested = {path for path, change in self.changes.items() if change.has_rested(now)}
        if any(change.is_new and path not in rested for path, change in self.changes.items()):
            rested &= self.states.keys()  # A file that has gone may have become that new one.
        return rested | {path for path, change in self.changes.items() if change.is_overdue(now)}

    def note_synced(self, paths: Iterable[str], now: float) -> None:
        for path in paths:
            self.lately[path] = now, self.changes.pop(path).streak + 1
