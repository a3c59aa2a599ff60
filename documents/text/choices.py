"""What "Read as…" offers for a file."""

import codecs
from dataclasses import dataclass

import webencodings
from django.utils.translation import gettext_lazy as _

from core.errors import ContentMissing
from documents import filetypes
from documents.models import StoredFile
from documents.storage import store
from documents.text.causes import NEVER_TEXT

SCRIPTS = [
    (_("Unicode"), {"utf-8": "UTF-8", "utf-16-le": "UTF-16 LE", "utf-16-be": "UTF-16 BE"}),
    (_("Simplified Chinese"), {"gb18030": "GBK, GB18030"}),
    (_("Traditional Chinese"), {"big5hkscs": "Big5"}),
    (_("Japanese"), {"cp932": "Shift JIS", "euc_jis_2004": "EUC-JP", "iso2022_jp_2": "ISO-2022-JP"}),
    (_("Korean"), {"cp949": "EUC-KR"}),
    (
        _("Western European"),
        {"cp1252": "Windows-1252", "iso8859-15": "ISO-8859-15", "mac-roman": "Mac", "cp850": "DOS"},
    ),
    (_("Central European"), {"cp1250": "Windows-1250", "iso8859-2": "ISO-8859-2", "cp852": "DOS"}),
    (_("Cyrillic"), {"cp1251": "Windows-1251", "koi8-r": "KOI8-R", "koi8-u": "KOI8-U", "cp866": "DOS"}),
    (_("Greek"), {"cp1253": "Windows-1253", "iso8859-7": "ISO-8859-7"}),
    (_("Turkish"), {"cp1254": "Windows-1254"}),
    (_("Baltic"), {"cp1257": "Windows-1257"}),
    (_("Hebrew"), {"cp1255": "Windows-1255"}),
    (_("Arabic"), {"cp1256": "Windows-1256"}),
    (_("Thai"), {"cp874": "Windows-874"}),
    (_("Vietnamese"), {"cp1258": "Windows-1258"}),
]
ENCODINGS = [encoding for _script, encodings in SCRIPTS for encoding in encodings]
SUPERSETS = {"gbk": "gb18030", "cp950": "big5hkscs", "euc_jp": "euc_jis_2004", "iso2022_jp": "iso2022_jp_2"}


def offered_name(alias: str) -> str:
    """Return our name for an encoding that browsers or Python know, such as cp1250 for windows-1250."""
    try:
        known = webencodings.lookup(alias)
        name = codecs.lookup(known.codec_info.name if known else alias).name
    except (LookupError, ValueError):
        return alias
    return SUPERSETS.get(name, name)


@dataclass(frozen=True)
class Offer:
    encoding: bool
    source: bool


def offered_for(file: StoredFile) -> Offer:
    try:
        head = b"".join(store().read(file.key, 0, min(file.size_bytes, filetypes.HEAD_BYTES)))
    except FileNotFoundError:
        raise ContentMissing from None
    kind = filetypes.identify(file.name, head)
    is_text = (kind is None and file.text_cause not in NEVER_TEXT) or kind in filetypes.WRITTEN_AS_TEXT
    was_decoded = bool(file.text_encoding or file.read_as_encoding)  # An epub or Word 95 file has an encoding too.
    has_encoding = is_text or was_decoded or filetypes.extension(file.name) == "msg"
    return Offer(encoding=has_encoding, source=kind in filetypes.WRITTEN_AS_TEXT)
