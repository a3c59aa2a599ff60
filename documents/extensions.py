"""People leave the extension off when they name a file, and it decides how the file is read and opened."""

import mimetypes
import re
from functools import cache

from pygments.lexers import get_all_lexers

from documents.filetypes import TYPE_OF_EXTENSION, extension
from documents.tables.kinds import DELIMITED

EXTENSION = re.compile(r"\.([a-z][a-z0-9]{0,9}|7z)$", re.I)
READ_BY_TYPE = {*TYPE_OF_EXTENSION, *DELIMITED}
COMMON = READ_BY_TYPE | {"txt", "md", "json", "xml", "zip", "log"}


@cache
def rare_extensions() -> set[str]:
    """Those of source code and of other types, in the letter case that they are written in."""
    patterns = [
        pattern for _name, _aliases, filenames, _types in get_all_lexers(plugins=False) for pattern in filenames
    ]
    return {name.rpartition(".")[2] for name in [*patterns, *mimetypes.MimeTypes().types_map[True]] if "." in name}


def is_extension(ending: str) -> bool:
    return ending.lower() in COMMON or ending in rare_extensions()


def keeping_type(new_name: str, old_name: str) -> str:
    """`Mr.Smith` and `Budget.v2` have no extension. Nor has `Node.js`, as the name of a PDF or a workbook."""
    name, old, new = new_name.strip(), EXTENSION.search(old_name), EXTENSION.search(new_name.strip())
    if not name or not old or (old[1].istitle() and not is_extension(old[1])):
        return name
    if extension(old_name) in READ_BY_TYPE:
        has_one = extension(name) in COMMON
    else:
        has_one = bool(new and (is_extension(new[1]) or new[1].lower() == old[1].lower()))
    return name if has_one else name + old[0]
