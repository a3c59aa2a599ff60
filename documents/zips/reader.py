"""An uploaded zip, read within limits. No path from it ever reaches the file system."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from core.errors import BadInput, TooLarge

DIRECTORY_BYTES = 256 * 1024 * 1024
CORRUPT_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError, OverflowError)


def too_many_files() -> TooLarge:
    return TooLarge(_("This zip lists too many files."))


def unpacks_too_large(limit: int) -> TooLarge:
    message = _("This zip unpacks to more than %(limit)s, the limit that uploads.max_import_size sets.")
    return TooLarge(message % {"limit": filesizeformat(limit)})


class BoundedFile:
    """Limits reads and seeks, because zipfile trusts the directory size and the offsets that a zip declares."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.tell = file.tell
        self.seekable = file.seekable

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET and not 0 <= offset <= self.file.seek(0, io.SEEK_END):
            raise zipfile.BadZipFile
        return self.file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        if size > DIRECTORY_BYTES:
            raise too_many_files()
        return self.file.read(size)


def check_readable(entry: zipfile.ZipInfo) -> None:
    if entry.flag_bits & 1:
        raise BadInput(_("This zip is protected by a password. Zip it again without one."))
    # zipfile unpacks the other methods without a bound on memory, or not at all.
    if entry.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise BadInput(_("This zip uses an unsupported compression method. Zip it again with Deflate."))


class ZipReader:
    def __init__(self, file: IO[bytes]) -> None:
        try:
            self.zip = zipfile.ZipFile(BoundedFile(file))
        except CORRUPT_ZIP_ERRORS:
            raise BadInput(_("This is not a whole zip file. If its download was cut short, get it again.")) from None
        limit = settings.CONFIG.uploads.max_import_size
        if sum(entry.file_size for entry in self.zip.infolist()) > limit:
            raise unpacks_too_large(limit)

    @contextmanager
    def open(self, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        check_readable(entry)
        try:
            with self.zip.open(entry) as file:
                yield file
        except CORRUPT_ZIP_ERRORS:
            raise BadInput(_("The zip is damaged at “%(path)s”.") % {"path": entry.filename}) from None
