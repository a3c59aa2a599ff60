"""Reads pictures, whose only text is what OCR finds."""

import io
from pathlib import Path

from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from . import limits
from .base import InputFile, Reading, await_scans, check_size, scanned_text

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # check_size applies our own limit.
FORMATS = ["PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP", "AVIF", "HEIF"]


def read(source: InputFile) -> Reading:
    with Image.open(io.BytesIO(source.data), formats=FORMATS) as image:
        check_size(image.width * image.height, limits.IMAGE_PIXELS)
        # The frames of a TIFF are pages; those of other formats are an animation or a preview.
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    pages = list(range(1, count + 1))
    return await_scans(source, pages) or Reading(
        [scanned_text(source.scanned[page]) for page in pages], "Page" if count > 1 else None
    )


def frame(path: Path, page: int) -> Image.Image:
    """Return the page rotated upright, with a white background where it is transparent."""
    with Image.open(path, formats=FORMATS) as file:
        file.seek(page - 1)
        check_size(file.width * file.height, limits.IMAGE_PIXELS)
        across, down = map(float, file.info.get("dpi") or (1, 1))
        file.draft(None, (2000, 2000))
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith("I;16"):  # Pillow would clip 16-bit values to white.
        image = image.convert("I").point(lambda value: value / 256)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if down and 1.9 < across / down < 2.2:  # A fax has half the resolution vertically.
        image = image.resize((image.width, image.height * 2))
    return image.convert("RGB")
