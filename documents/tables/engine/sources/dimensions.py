"""A sheet states the range of its cells. Excel ignores a senseless one, such as A0:B3, but calamine refuses it."""

import re
import shutil
import zipfile
from pathlib import Path

HEAD_BYTES = 4096
CELL = rb"[A-Z]{1,3}[1-9]\d{0,6}"
SENSELESS = re.compile(rb"""<(?:\w+:)?dimension\s+ref=(?!["']%s(?::%s)?["'])[^<>]*/>""" % (CELL, CELL))


def is_affected(archive: zipfile.ZipFile, name: str) -> bool:
    with archive.open(name) as part:
        return SENSELESS.search(part.read(HEAD_BYTES)) is not None


def repaired(workbook: Path, scratch: Path) -> Path:
    """The workbook itself, or a copy in the folder `scratch` without such ranges."""
    if not zipfile.is_zipfile(workbook):
        return workbook
    with zipfile.ZipFile(workbook) as archive:
        parts = [name for name in dict.fromkeys(archive.namelist()) if name.lower().endswith((".xml", ".rels"))]
        if not any(is_affected(archive, name) for name in parts if "sheet" in name.lower()):
            return workbook
        target = scratch / "repaired.xlsx"
        with zipfile.ZipFile(target, "w") as copy:
            for name in parts:
                with archive.open(name) as part, copy.open(name, "w") as written:
                    written.write(SENSELESS.sub(b"", part.read(HEAD_BYTES)))
                    shutil.copyfileobj(part, written)
    return target
