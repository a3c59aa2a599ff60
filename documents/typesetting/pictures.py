"""Turns an SVG or a photo into a PNG or a JPEG of moderate size, in the converter's process."""

import io
from pathlib import Path
from typing import Any

from lxml import etree

from documents.readers import images
from documents.readers.base import check_size, parsing
from documents.readers.results import Cause, Refusal
from documents.typesetting import compiler, fonts

TEMPLATE = Path(__file__).with_name("svg.typ")
MAX_SVG_BYTES = 10 * 2**20
MAX_SIDE = 2000
# A picture that is larger than this as PNG is a photo, which JPEG suits better.
MAX_PNG_BYTES = 2**20
# An SVG is drawn with two pixels for each of its own, and its longer side is kept between these sizes in points.
SVG_PIXELS_PER_INCH, SVG_SIDES = 192, {"shortest": 120, "longest": 1500}
SVG_PARSER = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)


def self_contained(source: Path) -> Any:
    """Parse an SVG, without the pictures that it would load from elsewhere. A browser leaves those out too."""
    check_size(source.stat().st_size, MAX_SVG_BYTES)
    with parsing():
        svg = etree.fromstring(source.read_bytes().lstrip(), SVG_PARSER)
    if etree.QName(svg).localname != "svg":
        raise Refusal(Cause.DAMAGED)
    for picture in svg.iter("{*}image", "{*}feImage"):
        for name, address in picture.items():
            if etree.QName(name).localname == "href" and not address.startswith("data:"):
                del picture.attrib[name]
    return svg


def drawn_svg(source: Path) -> tuple[bytes, str]:
    """Return the PNG, and the SVG that it shows."""
    svg = self_contained(source)
    words = " ".join(word for text in svg.iter("{*}text") for word in "".join(text.itertext()).split())
    given = {"fonts": [*fonts.SANS_SERIF, *fonts.for_other_scripts(words)]}
    if not words.isascii():
        compiler.as_pdf(TEMPLATE, given | {"words": words})  # Only a PDF reports a missing glyph.
    markup = etree.tostring(svg, encoding="unicode")
    return compiler.as_png(TEMPLATE, given | SVG_SIDES | {"svg": markup}, SVG_PIXELS_PER_INCH), markup


def reduced_photo(source: Path) -> bytes:
    with parsing():
        image = images.frame(source, 1)
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    image.info.clear()  # A photo's metadata, such as where it was taken, must not be sent on with a report.
    png, jpeg = io.BytesIO(), io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    if png.tell() <= MAX_PNG_BYTES:
        return png.getvalue()
    image.save(jpeg, "JPEG", quality=88)
    return jpeg.getvalue()
