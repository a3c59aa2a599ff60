"""People leave the extension off when they name a file, and it decides how the file is read and opened."""

import re

from documents.conversion.formats import TYPE_OF_EXTENSION, extension
from documents.tables.kinds import DELIMITED

EXTENSION = re.compile(r"\.(?:[a-z][a-z0-9]{0,9}|7z)$", re.I)
READ_BY_TYPE = {*TYPE_OF_EXTENSION, *DELIMITED}
KNOWN = READ_BY_TYPE | {"txt", "md", "json", "xml", "zip"}


def keeping_type(new_name: str, old_name: str) -> str:
    """Source code has too many extensions to list, but what ends `Budget.v2` is none for a workbook."""
    name, old_extension = new_name.strip(), EXTENSION.search(old_name)
    has_one = extension(name) in KNOWN if extension(old_name) in READ_BY_TYPE else EXTENSION.search(name)
    return name + old_extension[0] if name and old_extension and not has_one else name
