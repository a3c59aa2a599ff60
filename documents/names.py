"""The rules for a file's name."""

import mimetypes
import os
import re
from functools import cache

from django.utils.translation import gettext as _
from pygments.lexers import get_all_lexers

from core.errors import BadInput
from documents.filetypes import DELIMITED, TYPE_OF_EXTENSION, extension

MAX_NAME_BYTES = 255
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.I | re.S)
EXTENSION = re.compile(r"\.([a-z][a-z0-9]{0,9}|7z)$", re.I)
READ_BY_TYPE = {*TYPE_OF_EXTENSION, *DELIMITED}
COMMON = READ_BY_TYPE | {"txt", "md", "json", "xml", "zip", "log"}


def clean_name(sent: str) -> str:
    name = sent.strip()
    if not name:
        raise BadInput(_("The file name is empty."))
    if "/" in name or "\\" in name:
        raise BadInput(_("A file name cannot contain a slash."))
    if re.search("[\0\ud800-\udfff]", name):
        raise BadInput(_("A file name cannot contain NUL or invalid characters."))
    if name.endswith("."):
        raise BadInput(_("A file name cannot end with a dot."))
    if WINDOWS_DEVICE.fullmatch(name):
        raise BadInput(_("Windows reserves this file name for a device."))
    if len(name.encode()) > MAX_NAME_BYTES:
        raise BadInput(_("A file name can be at most %(limit)d bytes long in UTF-8.") % {"limit": MAX_NAME_BYTES})
    return name


def name_in_storage(name: str) -> str:
    return re.sub(r'[<>:"|?*\x00-\x1f]', "_", name) if os.name == "nt" else name


def cut_to_bytes(text: str, limit: int) -> str:
    return text.encode()[: max(limit, 0)].decode(errors="ignore")


def numbered_name(name: str, number: int) -> str:
    """`report.pdf` as `report_1.pdf`, with the stem shortened if the result would be too long."""
    stem, extension = os.path.splitext(name)  # noqa: PTH122
    ending = f"_{number}{cut_to_bytes(extension, 64)}"
    return cut_to_bytes(stem, MAX_NAME_BYTES - len(ending.encode())) + ending


@cache
def rare_extensions() -> set[str]:
    """Return the extensions that Pygments and mimetypes know, in their usual letter case."""
    patterns = [
        pattern for _name, _aliases, filenames, _types in get_all_lexers(plugins=False) for pattern in filenames
    ]
    return {name.rpartition(".")[2] for name in [*patterns, *mimetypes.MimeTypes().types_map[True]] if "." in name}


def is_extension(ending: str) -> bool:
    return ending.lower() in COMMON or ending in rare_extensions()


def keeping_type(new_name: str, old_name: str) -> str:
    """Add the old extension if the new name has none, since it decides how the file is read and opened.

    `Mr.Smith` and `Budget.v2` have no extension. Nor has `Node.js`, as the name of a PDF or a workbook.
    """
    name, old, new = new_name.strip(), EXTENSION.search(old_name), EXTENSION.search(new_name.strip())
    if not name or not old or (old[1].istitle() and not is_extension(old[1])):
        return name
    if extension(old_name) in READ_BY_TYPE:
        has_one = extension(name) in COMMON
    else:
        has_one = bool(new and (is_extension(new[1]) or new[1].lower() == old[1].lower()))
    return name if has_one else name + old[0]
