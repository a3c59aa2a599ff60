"""Renders a PDF page or a picture at a size that a model accepts."""

import base64
import io
import math
from pathlib import Path

from documents.filetypes import HEAD_BYTES, Kind, identify

from . import images, pdf
from .base import parsing

# Providers scale down whatever is longer.
MAX_SIDE = 2000


def as_data_url(source: Path, name: str, page: int, max_pixels: int) -> str:
    with source.open("rb") as file:
        kind = identify(name, file.read(HEAD_BYTES))
    with parsing():
        image = pdf.render_whole(source, page) if kind is Kind.PDF else images.frame(source, page)
    side = min(max(image.size) * math.sqrt(max_pixels / math.prod(image.size)), MAX_SIDE)
    image.thumbnail((side, side))
    image.info.clear()  # A photo's metadata, such as where it was taken, must not reach the model.
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=88, subsampling="4:4:4")
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
