"""Turns an SVG or a photo into a PNG or a JPEG of moderate size, in the converter's process."""

import io
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from lxml import etree
from PIL import Image

from documents.readers import images
from documents.readers.base import check_size, parsing
from documents.readers.results import Cause, Refusal
from documents.typesetting import compiler, emoji_names, fonts

TEMPLATE = Path(__file__).with_name("svg.typ")
MAX_SVG_BYTES = 10 * 2**20
MAX_SIDE = 2000
# A picture that is larger than this as PNG is a photo, which JPEG suits better.
MAX_PNG_BYTES = 2**20
# An SVG is drawn with two pixels for each of its own, and its longer side is kept between these sizes in points.
SVG_PIXELS_PER_INCH, SVG_SIDES = 192, {"shortest": 120, "longest": 1500}
# A chart's text is about this wide for each byte of its UTF-8, in Chinese too.
PIXELS_PER_BYTE, MAX_MARGIN = 8, 160
COLOURED_SHAPE = re.compile("([🟠-🟫])")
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


def words_in(svg: Any) -> str:
    return " ".join(word for text in svg.iter("{*}text") for word in "".join(text.itertext()).split())


def widen(svg: Any, left: float, right: float) -> None:
    with suppress(ValueError):
        x, y, width, height = map(float, svg.get("viewBox", "").replace(",", " ").split())
        svg.set("viewBox", f"{x - left} {y} {width + left + right} {height}")


def name_emoji(svg: Any) -> None:
    """A name is longer than its emoji, so the picture gets a margin on the side to which the text grows."""
    stand_ins = emoji_names.stand_ins(words_in(svg))
    left = right = 0
    for text in svg.iter("{*}text"):
        before = len("".join(text.itertext()).encode())
        for element in text.iter():
            element.text = element.text and fonts.with_stand_ins(element.text, stand_ins)
            element.tail = element.tail and fonts.with_stand_ins(element.tail, stand_ins)
        growth = PIXELS_PER_BYTE * (len("".join(text.itertext()).encode()) - before)
        left = max(left, growth if text.get("text-anchor") in {"middle", "end"} else 0)
        right = max(right, growth if text.get("text-anchor") != "end" else 0)
    widen(svg, min(left, MAX_MARGIN), min(right, MAX_MARGIN))


def colour_the_shapes(svg: Any) -> None:
    """In an SVG, typst would take 🟢 from its black maths font even if an emoji font is installed."""
    for element in list(svg.iter("{*}text", "{*}tspan")):
        if element.text:
            element.text, *rest = COLOURED_SHAPE.split(element.text)
            for shape, after in reversed(list(zip(rest[::2], rest[1::2], strict=True))):
                span = element.makeelement(
                    etree.QName(etree.QName(element).namespace, "tspan"), {"font-family": ", ".join(fonts.COLOUR_EMOJI)}
                )
                span.text, span.tail = shape, after
                element.insert(0, span)


def drawn_svg(source: Path) -> tuple[bytes, str, str]:
    """Return the PNG, the SVG that it shows, and the words of the original."""
    svg = self_contained(source)
    if fonts.EMOJI.search(original := words_in(svg)):
        name_emoji(svg)
        colour_the_shapes(svg)
    words = words_in(svg)
    given = {"fonts": [*fonts.SANS_SERIF, *fonts.for_other_scripts(words)]}
    if not words.isascii():
        compiler.check_glyphs(words, given["fonts"])
    markup = etree.tostring(svg, encoding="unicode")
    return compiler.as_png(TEMPLATE, given | SVG_SIDES | {"svg": markup}, SVG_PIXELS_PER_INCH), markup, original


def reduced_photo(source: Path) -> bytes:
    with parsing():
        image = images.frame(source, 1)
    return reduced(image)


def reduced(image: Image.Image) -> bytes:
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    image.info.clear()  # A photo's metadata, such as where it was taken, must not be sent on with a report.
    png, jpeg = io.BytesIO(), io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    if png.tell() <= MAX_PNG_BYTES or image.has_transparency_data:
        return png.getvalue()
    image.save(jpeg, "JPEG", quality=88)
    return jpeg.getvalue()
