import os
import re

from django.utils.translation import gettext as _

from core.errors import BadInput

MAX_NAME_BYTES = 255
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.I | re.S)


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
