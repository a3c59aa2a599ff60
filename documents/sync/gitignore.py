"""What Git would ignore."""

import io
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from dulwich.ignore import Pattern, read_ignore_patterns
from dulwich.wildmatch import MalformedPattern

from documents import paths
from documents.sync.git import Repository

# Each pattern comes with the folder that it is relative to. The last one that matches decides.
Patterns = Sequence[tuple[str, Pattern]]


def as_bytes(text: str) -> bytes:
    return paths.composed(text).encode(errors="surrogateescape")


def patterns_in(file: Path, base: Path, repository: Repository | None) -> Patterns:
    try:
        lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").split("\n")
    except (FileNotFoundError, NotADirectoryError):
        return []
    patterns, ignores_case = [], bool(repository and repository.ignores_case)
    for line in read_ignore_patterns(io.BytesIO(b"\n".join(map(as_bytes, lines)))):
        with suppress(MalformedPattern):  # Git skips malformed patterns too.
            patterns.append((base.as_posix().rstrip("/"), Pattern(line, ignores_case)))
    return patterns


@dataclass(frozen=True)
class Rules:
    """The ignore rules for the entries of one directory."""

    patterns: Patterns = ()
    repository: Repository | None = None
    # An ignored directory is entered only for its tracked files, and no pattern can bring another back.
    is_in_ignored: bool = False

    def inside(self, directory: Path) -> "Rules":
        patterns, repository = list(self.patterns), self.repository
        if (directory / ".git").exists():
            repository = Repository(directory)
            patterns += patterns_in(repository.excludes, directory, repository)
        patterns += patterns_in(directory / ".gitignore", directory, repository)
        return Rules(patterns, repository, self.excludes(str(directory), is_dir=True))

    def excludes(self, location: str, *, is_dir: bool) -> bool:
        location = location.replace(os.sep, "/")
        last_first = reversed(self.patterns)
        matching = (each for base, each in last_first if each.matches(as_bytes(location[len(base) + 1 :]), is_dir))
        return self.is_in_ignored or next((pattern.is_exclude for pattern in matching), False)

    def ignores(self, location: str, *, is_dir: bool) -> bool:
        if not self.excludes(location, is_dir=is_dir):
            return False
        return not (self.repository and self.repository.tracks(Path(location)))


def rules_above(directory: Path) -> Rules:
    """Collect the rules of the enclosing repository. If they ignore `directory` itself, it is synced anyway."""
    folders, rules = [directory, *directory.parents], Rules()
    top = next((folder for folder in folders if (folder / ".git").exists()), directory)
    for folder in reversed(folders[: folders.index(top)]):
        rules = rules.inside(folder.parent)
        if rules.excludes(str(folder), is_dir=True):
            rules = replace(rules, patterns=())
    return rules
