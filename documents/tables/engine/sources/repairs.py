"""Opens workbooks with faults that Excel ignores and calamine refuses."""

import re
import shutil
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError

from documents.readers.office.package import is_media
from documents.tables.engine import workbooks
from documents.tables.engine.sheet import Sheet

HEAD_BYTES = 4096
CELL = rb"[A-Z]{1,3}[1-9]\d{0,6}"
# A sheet states the range of its cells, and some programs write one such as A0:B3.
SENSELESS_RANGE = re.compile(rb"""<(?:\w+:)?dimension\s+ref=(?!["']%s(?::%s)?["'])[^<>]*/>""" % (CELL, CELL))


def has_senseless_range(workbook: Path) -> bool:
    if not zipfile.is_zipfile(workbook):
        return False
    with zipfile.ZipFile(workbook) as archive:
        for name in archive.namelist():
            if "sheet" in name.lower() and name.lower().endswith(".xml"):
                with archive.open(name) as part:
                    if SENSELESS_RANGE.search(part.read(HEAD_BYTES)):
                        return True
    return False


def repacked(workbook: Path, scratch: Path) -> Path:
    """A copy in the folder `scratch`, with fresh ZIP headers and no senseless range."""
    target = scratch / "repacked"
    with zipfile.ZipFile(workbook) as archive, zipfile.ZipFile(target, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            if not is_media(name):
                with archive.open(name) as part, copy.open(name, "w") as written:
                    written.write(SENSELESS_RANGE.sub(b"", part.read(HEAD_BYTES)))
                    shutil.copyfileobj(part, written)
    return target


def workbook_sheets(workbook: Path, text: str, scratch: Path) -> Iterator[Sheet]:
    sheets = workbooks.sheets_of(repacked(workbook, scratch) if has_senseless_range(workbook) else workbook, text)
    try:
        yield from islice(sheets, 1)
    except CalamineError:
        if not zipfile.is_zipfile(workbook):
            raise
        # calamine refuses an archive in which an entry's two headers disagree, if only about the time of day.
        sheets = workbooks.sheets_of(repacked(workbook, scratch), text)
    yield from sheets
