"""Reads a file as the shelf does, through the child process."""

import io
import zipfile
from pathlib import Path
from typing import NamedTuple

from documents.readers.results import Converted, NeedsScan
from documents.sandbox import client


class Read(NamedTuple):
    text: str
    result: Converted
    scanned: list[int]

    @property
    def pages(self) -> list[str]:
        starts = self.result.pages
        return [self.text[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]


def read(folder: Path, name: str, data: bytes) -> Read:
    source, target = folder / "source", folder / "target"
    source.write_bytes(data)
    scanned = {}
    result = client.convert(source, name, target, scanned)
    if unscanned := result.pages if isinstance(result, NeedsScan) else result.unscanned:
        scanned = {page: client.scan_page(source, name, page) for page in unscanned}
        result = client.convert(source, name, target, scanned)
    return Read(target.read_bytes().decode(), result, list(scanned))


def zipped(parts: dict) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def unzipped(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
