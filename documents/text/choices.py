"""What "Read as…" offers for a file."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from core.errors import ContentMissing
from documents import filetypes
from documents.models import StoredFile
from documents.storage import store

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
    is_text = kind is None or kind in filetypes.WRITTEN_AS_TEXT
    return Offer(encoding=is_text or filetypes.extension(file.name) == "msg", source=kind in filetypes.WRITTEN_AS_TEXT)
