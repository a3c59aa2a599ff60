"""Jobs for the converter's process. Each returns its file in Base64, or else the text that no font covers."""

import io
from base64 import b64encode
from pathlib import Path
from typing import Any

from PIL import Image

from documents.typesetting import compiler, pictures

POINTS_PER_INCH, SCREEN_PIXELS_PER_INCH = 72, 96


def pdf(template: Path, content: object) -> dict[str, Any]:
    try:
        return {"data": b64encode(compiler.as_pdf(template, content)).decode()}
    except compiler.MissingGlyph as missing:
        return {"no_font_for": str(missing)}


def picture(source: Path, is_svg: bool) -> dict[str, Any]:
    try:
        data, svg, words = pictures.drawn_svg(source) if is_svg else (pictures.reduced_photo(source), "", "")
    except compiler.MissingGlyph as missing:
        return {"no_font_for": str(missing)}
    image = Image.open(io.BytesIO(data))
    points = POINTS_PER_INCH / (pictures.SVG_PIXELS_PER_INCH if is_svg else SCREEN_PIXELS_PER_INCH)
    size = {"width": image.width * points, "height": image.height * points}
    media_type = Image.MIME[str(image.format)]
    return size | {"data": b64encode(data).decode(), "media_type": media_type, "svg": svg, "words": words}
