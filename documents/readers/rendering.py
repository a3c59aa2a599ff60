"""Renders a PDF page or a picture, for a model or for the preview."""

import base64
import io
import math
from contextlib import closing
from pathlib import Path

from PIL import Image

from documents.filetypes import HEAD_BYTES, Kind, identify

from . import images, pdf
from .base import parsing
from .pdf.document import load
from .pdf.drawings import drawn_on
from .pdf.figures import pictures

# Providers scale down whatever is longer.
MAX_SIDE = 2000
INK_CONTRAST = 40
# A scan of an empty sheet has specks on up to this share of its pixels. A line of handwriting covers more.
MAX_SPECKS = 0.0005


def rendered(source: Path, name: str, page: int) -> Image.Image:
    with source.open("rb") as file:
        kind = identify(name, file.read(HEAD_BYTES))
    with parsing():
        return pdf.render_whole(source, page) if kind is Kind.PDF else images.frame(source, page)


def is_blank(source: Path, name: str, page: int) -> bool:
    shades = rendered(source, name, page).convert("L").histogram()
    paper = shades.index(max(shades))
    ink = sum(count for shade, count in enumerate(shades) if abs(shade - paper) > INK_CONTRAST)
    return ink <= MAX_SPECKS * sum(shades)


def share_of_pictures(source: Path, page: int) -> float:
    with parsing(), closing(load(source)) as document:
        sheet = document[page - 1]
        return sum(box.area for box in pictures(drawn_on(sheet))) / math.prod(sheet.get_size())


def as_data_url(source: Path, name: str, page: int, max_pixels: int) -> str:
    image = rendered(source, name, page)
    side = min(max(image.size) * math.sqrt(max_pixels / math.prod(image.size)), MAX_SIDE)
    image.thumbnail((side, side))
    image.info.clear()  # A photo's metadata, such as where it was taken, must not reach the model.
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=88, subsampling="4:4:4")
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
