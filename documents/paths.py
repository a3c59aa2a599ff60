"""Folders are labels on documents: one exists for as long as a document lies in or beneath it."""

import re
import unicodedata
from typing import Literal

from django.utils.translation import gettext as _

from core.errors import BadInput
from documents.names import MAX_NAME_BYTES

MAX_DEPTH = 32
MAX_FOLDER_BYTES = 1000
# No path within the limits is longer than this, however its accents are spelt.
MAX_PATH_CHARS = 2048
# Hidden files, and what tools, file managers and office programs leave in a folder. The upload script uses it too.
LEFT_OUT = re.compile(r"^(\..*|node_modules|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini|~\$.*)$", re.S)


class PathTooLong(BadInput):
    def __init__(self) -> None:
        message = _("A folder's name can be at most %(name)d bytes long in UTF-8, and its whole path %(path)d.")
        super().__init__(message % {"name": MAX_NAME_BYTES, "path": MAX_FOLDER_BYTES})


def clean_folder(sent: str) -> str:
    """Validate a folder, and normalize `docs/api/`, `./docs//api` or `docs\\api` to `docs/api`."""
    if len(sent) > MAX_PATH_CHARS:
        raise PathTooLong
    typed = sent.strip().replace("\\", "/")
    if re.match(r"/|[A-Za-z]:(/|$)", typed):
        raise BadInput(_("Give a folder as a path inside the shelf, such as docs/api, without a leading slash."))
    if re.search("[\0-\x1f\x7f\ud800-\udfff]", typed):
        raise BadInput(_("A folder name cannot contain control characters or invalid characters."))
    names = [name for name in map(str.strip, composed(typed).split("/")) if name not in {"", "."}]
    if ".." in names:
        raise BadInput(_("A folder's path cannot contain “..”."))
    if len(names) > MAX_DEPTH:
        raise BadInput(_("Folders can be nested at most %(limit)d deep.") % {"limit": MAX_DEPTH})
    folder = "/".join(names)
    if len(folder.encode()) > MAX_FOLDER_BYTES or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise PathTooLong
    return folder


def normalized(form: Literal["NFC", "NFD"], text: str) -> str:
    """Text that is too long for a path stays as it is, because sorting a run of accents takes quadratic time."""
    return unicodedata.normalize(form, text) if len(text) <= MAX_PATH_CHARS else text


def composed(text: str) -> str:
    """macOS spells é as two characters in file names, and everyone else as one."""
    return normalized("NFC", text)


def spellings(name: str) -> set[str]:
    return {name, composed(name), normalized("NFD", name)}


def join(*parts: str) -> str:
    return "/".join(filter(None, parts))


def split(path: str) -> tuple[str, str]:
    folder, _slash, name = path.rpartition("/")
    return folder, name


def trail(path: str) -> list[str]:
    """Expand `a/b/c` to `a`, `a/b` and `a/b/c`."""
    names = path.split("/") if path else []
    return ["/".join(names[:end]) for end in range(1, len(names) + 1)]


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def relative(path: str, folder: str) -> str:
    return path.removeprefix(folder).removeprefix("/")
