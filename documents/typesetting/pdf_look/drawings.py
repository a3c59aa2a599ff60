"""The logos, bands, text boxes and watermarks of a header or footer."""

import io
import math
import re
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from PIL import Image

from documents.readers import images, limits
from documents.readers.base import check_size
from documents.readers.results import Refusal
from documents.typesetting.page import LONGEST_SIDE, Page
from documents.typesetting.pdf_look.formatting import Formatting, Node, Xml, first, found, points, share, within
from documents.typesetting.pdf_look.glyphs import printable
from documents.typesetting.pictures import reduced

EMUS_PER_POINT = 12_700
SHARE_BEFORE = {"center": 0.5, "right": 1, "bottom": 1, "outside": 1}
RECTANGLES, LINES = {"rect", "roundRect"}, {"line", "straightConnector1"}
TEXT_BOX_INSETS = {"l": 7.2, "t": 3.6, "r": 7.2, "b": 3.6}
MAX_PICTURES, PIXELS_PER_POINT = 10, 300 / 72


def from_emus(value: str | None, default: float = 0) -> float:
    return within(points(value, default, per_point=EMUS_PER_POINT), -LONGEST_SIDE, LONGEST_SIDE)


def cropped(data: bytes, crop: list[float], size: dict[str, float]) -> bytes:
    """`crop` has the share that is cut off at the left, top, right and bottom."""
    left, top, right, bottom = crop
    with Image.open(io.BytesIO(data), formats=images.FORMATS) as file:
        check_size(file.width * file.height, limits.IMAGE_PIXELS)
        image = file.crop((file.width * left, file.height * top, file.width * (1 - right), file.height * (1 - bottom)))
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((max(size.values()) * PIXELS_PER_POINT + 1,) * 2)
    return reduced(image)


@dataclass
class Drawings:
    part: Any
    page: Page
    formatting: Formatting
    read_blocks: Callable[[Xml], list[Node]]
    # This is about how far down the page the part's text starts.
    first_line: float
    # Each comes with its layer.
    background: list[tuple[tuple[bool, float], Node]] = field(default_factory=list)
    # The text must keep out of these stretches of the page's height.
    kept_free: list[tuple[float, float]] = field(default_factory=list)
    pictures: int = 0
    is_whole: bool = True

    def picture(self, link_id: str | None, size: dict[str, float], crop: list[float], opacity: float) -> Node | None:
        self.pictures += 1
        if self.pictures > MAX_PICTURES:
            return None
        try:
            data = b64encode(cropped(self.part.related_parts[link_id].blob, crop, size)).decode()
        except (KeyError, OSError, ValueError, Refusal, Image.DecompressionBombError):
            return None
        box = 'width="{width}" height="{height}"'.format(**size)
        image = f'<image {box} opacity="{opacity}" preserveAspectRatio="none" href="data:;base64,{data}"/>'
        return ["logo", size | {"svg": f'<svg xmlns="http://www.w3.org/2000/svg" {box}>{image}</svg>'}]

    def shape_colour(self, shape: Xml, properties: str, style: str) -> str | None:
        if found(shape, f"{properties}/a:noFill"):
            return None
        own = f"{properties}/a:solidFill/* | {properties}/a:gradFill//a:gs/*"
        given = [*found(shape, own), *found(shape, f"wps:style/a:{style}[@idx!='0']/*")]
        return self.formatting.drawing_colour(given[0]) if given else None

    def shape(self, shape: Xml, size: dict[str, float]) -> Node | None:
        outline = self.shape_colour(shape, "wps:spPr/a:ln", "lnRef")
        thickness = from_emus(first([shape], "wps:spPr/a:ln/@w"), 0.75)
        drawn: dict[str, Any] = size | {"border": outline and {"colour": outline, "thickness": thickness}}
        form = first([shape], "wps:spPr/a:prstGeom/@prst")
        if form in LINES:
            return ["stroke", drawn]
        if form not in RECTANGLES or found(shape, "wps:spPr/a:xfrm[@rot!=0] | wps:bodyPr[@vert!='horz']"):
            return None
        insets = [from_emus(first([shape], f"wps:bodyPr/@{side}Ins"), usual) for side, usual in TEXT_BOX_INSETS.items()]
        drawn |= {"insets": insets, "vertical": first([shape], "wps:bodyPr/@anchor") or "t"}
        blocks = [block for text in found(shape, "wps:txbx/w:txbxContent") for block in self.read_blocks(text)]
        return ["text_box", drawn | {"fill": self.shape_colour(shape, "wps:spPr", "fillRef")}, *blocks]

    def position(self, given: Xml, length: float, *, is_vertical: bool) -> float:
        start, end = self.page.area(given.get("relativeFrom"), is_vertical=is_vertical)
        before = SHARE_BEFORE.get(first([given], "wp:align/text()"), 0)
        return start + before * (end - start - length) + from_emus(first([given], ".//wp:posOffset/text()"))

    def keep_free(self, x: float, y: float, size: dict[str, float]) -> None:
        if self.page.left - size["width"] < x < self.page.width - self.page.right:
            self.kept_free.append((y, y + size["height"]))

    def place(self, anchor: Xml, node: Node, size: dict[str, float]) -> list[Node]:
        """Return the mark that the drawing's place is measured from, if it moves with its paragraph."""
        across, down = (first([anchor], f".//wp:position{axis}[wp:align or wp:posOffset]") for axis in "HV")
        x = self.page.left if across is None else self.position(across, size["width"], is_vertical=False)
        if down is None or down.get("relativeFrom") in {"paragraph", "line"}:
            y = 0 if down is None else from_emus(first([down], "wp:posOffset/text()"))
            mark, top = f"{self.part.partname} {len(self.background)}", self.first_line + y
        else:
            y = self.position(down, size["height"], is_vertical=True)
            mark, top = None, y
        is_in_cell = bool(
            mark and found(anchor, "self::*[ancestor::w:tc]/wp:positionH[@relativeFrom='column']/wp:posOffset")
        )
        place = {"x": x - self.page.left * is_in_cell, "y": y, "mark": mark, "is_in_cell": is_in_cell}
        layer = (
            anchor.get("behindDoc") not in {"1", "true"},
            float(re.sub(r"\D", "", anchor.get("relativeHeight", "")) or 0),
        )
        self.background.append((layer, ["placed", place, node]))
        if not found(anchor, "wp:wrapNone"):
            self.keep_free(x, top, size)
        return [["anchor", mark]] if mark else []

    def frame(self, settings: dict[str, str], blocks: list[Node]) -> None:
        width = within(points(settings["w"]), 1, LONGEST_SIDE)
        left, right = self.page.area(settings.get("hAnchor", ""), is_vertical=False)
        x = left + points(settings.get("x")) + SHARE_BEFORE.get(settings.get("xAlign", ""), 0) * (right - left - width)
        y = self.page.area(settings["vAnchor"], is_vertical=True)[0] + points(settings["y"])
        place = {"x": x, "y": y, "mark": None}
        self.background.append(((True, math.inf), ["placed", place, ["frame", width, *blocks]]))
        self.keep_free(x, y, {"width": width, "height": points(settings.get("h"))})

    def only_its_text(self, drawing: Xml) -> list[Node]:
        """A notice such as "Confidential" must not be lost with the shape that holds it."""
        self.is_whole = False
        outermost = [each for each in found(drawing, ".//w:txbxContent") if not found(each, "ancestor::w:txbxContent")]
        return [block for text in outermost for block in self.read_blocks(text)]

    def drawing(self, frame: Xml) -> list[Node]:
        """Return what stands in the line. `frame` is a wp:inline or a wp:anchor."""
        width, height = (abs(from_emus(first([frame], f"wp:extent/@{side}"))) for side in ("cx", "cy"))
        size, node = {"width": max(width, 0.1), "height": max(height, 0.1)}, None
        if (fill := first([frame], "a:graphic/*/pic:pic/pic:blipFill")) is not None:
            crop = [share(fill, f"a:srcRect/@{side}") for side in "ltrb"]
            # On white paper, a picture that is washed out looks like a faint one.
            opacity = share(fill, "a:blip/a:alphaModFix/@amt", 1) * (1 - share(fill, "a:blip/a:lum/@bright")) ** 1.5
            node = self.picture(first([fill], "a:blip/@r:embed"), size, crop, opacity)
        elif (shape := first([frame], "a:graphic/*/wps:wsp")) is not None:
            node = self.shape(shape, size)
        if node is None:
            return self.only_its_text(frame)
        return [node] if found(frame, "self::wp:inline") else self.place(frame, node, size)

    def old_drawing(self, holder: Xml) -> list[Node]:
        """Word still saves a watermark as VML, as it once did every picture."""
        if words := first([holder], "v:shape/v:textpath/@string"):
            self.background.append(((False, math.inf), ["watermark", printable(words)]))
            return []
        if (shape := first([holder], "v:shape[v:imagedata]")) is not None:
            style = {
                name.strip(): value for name, _, value in (e.partition(":") for e in shape.get("style", "").split(";"))
            }
            size = {side: within(points(style.get(side), 72), 1, LONGEST_SIDE) for side in ("width", "height")}
            link_id = first([shape], "v:imagedata/@r:id")
            if "position" not in style and (node := self.picture(link_id, size, [0, 0, 0, 0], 1)):
                return [node]
        return self.only_its_text(holder)
