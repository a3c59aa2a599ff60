from pathlib import Path

from PIL import Image

from .reading import Reading, Source, await_scans


def read(source: Source) -> Reading:
    return await_scans(source, [1]) or Reading([source.scanned[1]])


def frame(path: Path, page: int) -> Image.Image:
    return Image.open(path).convert("RGB")
