"""Debounces --watch. Each synced version leaves a copy in the trash, so a file that keeps changing waits longer."""

from collections.abc import Iterable
from dataclasses import dataclass

from documents.sync.disk import DiskFile, Scan

# A change is synced once the file has been quiet for so many seconds. That doubles with each sync in a row.
MIN_QUIET_SECONDS, MAX_QUIET_SECONDS = 1, 60
# A log file may never be quiet, so it is synced after so many seconds anyway. That quadruples with each sync.
MIN_DELAY_SECONDS, MAX_DELAY_SECONDS = 10, 3600


@dataclass
class Change:
    first_seen: float
    last_seen: float
    is_new: bool
    # How often in a row the path has changed again soon after it was synced.
    streak: int

    def is_quiet(self, now: float) -> bool:
        return now - self.last_seen >= min(MIN_QUIET_SECONDS << self.streak, MAX_QUIET_SECONDS)

    def is_overdue(self, now: float) -> bool:
        return now - self.first_seen >= min(MIN_DELAY_SECONDS << 2 * self.streak, MAX_DELAY_SECONDS)


def states_of(scan: Scan) -> dict[str, DiskFile | str]:
    return {**scan.files, **scan.skipped, **scan.failed}


class Debouncer:
    def __init__(self, synced: Scan) -> None:
        self.states = states_of(synced)
        self.changes: dict[str, Change] = {}
        # This maps each recently synced path to the time of that sync, and the streak of its next change.
        self.recent: dict[str, tuple[float, int]] = {}

    def due(self, found: Scan, now: float) -> set[str]:
        """Record what has changed since the last scan, and return the paths to sync now."""
        before, self.states = self.states, states_of(found)
        self.recent = {path: last for path, last in self.recent.items() if now - last[0] <= MAX_QUIET_SECONDS}
        for path, _state in before.items() ^ self.states.items():
            first = Change(now, now, is_new=path not in before, streak=self.recent.get(path, (0, 0))[1])
            self.changes.setdefault(path, first).last_seen = now
        quiet = {path for path, change in self.changes.items() if change.is_quiet(now)}
        if any(change.is_new and path not in quiet for path, change in self.changes.items()):
            quiet &= self.states.keys()  # Hold deletions back: the new file may be a deleted one, renamed.
        return quiet | {path for path, change in self.changes.items() if change.is_overdue(now)}

    def note_synced(self, paths: Iterable[str], now: float) -> None:
        for path in paths:
            self.recent[path] = now, self.changes.pop(path).streak + 1
