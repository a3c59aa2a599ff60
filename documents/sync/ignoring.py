"""What Git would ignore."""

import io
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dulwich.ignore import Pattern, read_ignore_patterns
from dulwich.wildmatch import MalformedPattern

from documents import paths

# Each pattern with the folder that it counts from. Of those that match, the last decides.
Rules = Sequence[tuple[str, Pattern]]


def rules_in(directory: Path, file: str = ".gitignore") -> Rules:
    try:
        text = (directory / file).read_text(encoding="utf-8-sig", errors="surrogateescape")
    except (FileNotFoundError, NotADirectoryError):
        return []
    rules = []
    for line in read_ignore_patterns(io.BytesIO(as_bytes(text))):
        with suppress(MalformedPattern):  # Git passes over one too.
            rules.append((directory.as_posix().rstrip("/"), Pattern(line)))
    return rules


def as_bytes(text: str) -> bytes:
    return paths.composed(text).encode(errors="surrogateescape")


def is_ignored(location: str, rules: Rules, *, is_dir: bool) -> bool:
    location = location.replace(os.sep, "/")
    matching = (each for base, each in reversed(rules) if each.matches(as_bytes(location[len(base) + 1 :]), is_dir))
    return next((pattern.is_exclude for pattern in matching), False)


def rules_above(directory: Path) -> Rules:
    """Those of the repository that the folder lies in. Whoever names an ignored folder wants it all the same."""
    folders = [directory, *directory.parents]
    top = next((folder for folder in folders if (folder / ".git").exists()), None)
    if top is None:
        return []
    rules = [*rules_in(top, ".git/info/exclude")]
    for folder in reversed(folders[: folders.index(top)]):
        rules += rules_in(folder.parent)
        if is_ignored(str(folder), rules, is_dir=True):
            rules = []
    return rules
