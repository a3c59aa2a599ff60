"""The formatting that Word would apply, through its styles and theme."""

import colorsys
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE as LINK
from docx.oxml.ns import nsmap
from lxml import etree

from documents.typesetting import fonts

Xml = Any
Node = list[Any]

NAMESPACES = nsmap | {
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "v": "urn:schemas-microsoft-com:vml",
    "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
}
WRAPPERS = {"sdt", "sdtContent", "hyperlink", "smartTag", "customXml", "dir", "bdo"}
TWIPS_PER_POINT = 20
POINTS_PER_UNIT = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4, "pc": 12, "px": 0.75}
MEASURE = re.compile(rf"(-?\d{{1,9}}(?:\.\d+)?)({'|'.join(POINTS_PER_UNIT)})?")
SMALLEST_TYPE, LARGEST_TYPE = 4, 72
ALIGNMENTS = {"center": "center", "right": "end", "end": "end", "outside": "end", "distribute": "center"}
SIDES = ("top", "bottom", "left", "right")
THEME_COLOURS = {"tx1": "dk1", "tx2": "dk2", "bg1": "lt1", "bg2": "lt2"}


def found(element: Xml, path: str, **variables: str) -> list[Xml]:
    return list(etree.XPath(path, namespaces=NAMESPACES)(element, **variables))


def name_of(element: Xml) -> str:
    return str(etree.QName(element).localname)


def children(element: Xml) -> Iterator[Xml]:
    """Look through content controls, links and the like, and take the newer form of a drawing."""
    for child in element.iterchildren("{*}*"):
        if name_of(child) in WRAPPERS:
            yield from children(child)
        elif name_of(child) == "AlternateContent":
            yield from found(child, "mc:Choice[1]/*")
        else:
            yield child


def first(elements: Iterable[Xml], path: str, **variables: str) -> Xml:
    return next((each for element in elements for each in found(element, path, **variables)), None)


def points(value: str | None, default: float = 0, per_point: float = TWIPS_PER_POINT) -> float:
    if measure := MEASURE.fullmatch((value or "").strip()):
        return float(measure[1]) * POINTS_PER_UNIT.get(measure[2], 1 / per_point)
    return default


def within(value: float, least: float, most: float) -> float:
    return max(least, min(value, most))


def share(element: Xml, path: str, default: float = 0) -> float:
    """A drawing counts in thousandths of a per cent."""
    return within(points(first([element], path), default, per_point=100_000), 0, 1)


def colour(value: str | None) -> str | None:
    return f"#{value}" if re.fullmatch("[0-9A-Fa-f]{6}", value or "") else None


def is_on(elements: Iterable[Xml], path: str) -> bool:
    switch = first(elements, path)
    return switch is not None and first([switch], "@w:val") not in {"0", "false", "off", "none"}


def border(sides: Sequence[Xml], path: str) -> dict[str, Any] | None:
    side = first(sides, path)
    if side is None or first([side], "@w:val") in {"nil", "none"}:
        return None
    thickness = within(points(first([side], "@w:sz"), 0.5, per_point=8), 0.25, 12)
    return {"thickness": thickness, "colour": colour(first([side], "@w:color")) or "#000000"}


def frame_of(cascade: Sequence[Xml]) -> dict[str, Any]:
    """Return how a paragraph stands in its column. Older versions of Word place a page number with w:framePr."""
    alignment = first(cascade, "w:pPr/w:framePr/@w:xAlign") or first(cascade, "w:pPr/w:jc/@w:val")
    return {
        "alignment": ALIGNMENTS.get(alignment, "start"),
        "borders": {side: border(cascade, f"w:pPr/w:pBdr/w:{side}") for side in SIDES},
        "fill": colour(first(cascade, "w:pPr/w:shd/@w:fill")),
    }


class Formatting:
    """A cascade is a list of elements with properties. The first that has a property decides it."""

    def __init__(self, file: Any) -> None:
        styles = file.styles.element
        parts = [link.target_part for link in file.part.rels.values() if link.reltype in {LINK.THEME, LINK.FONT_TABLE}]
        self.theme_and_fonts = [etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False)) for part in parts]
        self.by_id = {style.styleId: style for style in styles.style_lst}
        self.by_name = {(style.name_val or "").lower(): style.styleId for style in styles.style_lst}
        self.normal = self.by_name.get("normal")
        self.defaults = found(styles, "w:docDefaults/*")

    def ancestry(self, style_id: str | None) -> list[Xml]:
        styles: dict[str | None, Xml] = {}
        while style_id in self.by_id and style_id not in styles:
            styles[style_id] = self.by_id[style_id]
            style_id = styles[style_id].basedOn_val
        return list(styles.values())

    def of_style(self, style_id: str | None) -> list[Xml]:
        return [*(self.ancestry(style_id) or self.ancestry(self.normal)), *self.defaults]

    def font_names(self, cascade: Sequence[Xml]) -> list[str]:
        """Return the font, and then those that stand in for it on a server that lacks it."""
        named = first(cascade, "w:rPr/w:rFonts[@w:ascii or @w:asciiTheme]")
        if named is None:
            return []
        name = first([named], "@w:ascii")
        if theme := first([named], "@w:asciiTheme"):
            kind = "major" if theme.startswith("major") else "minor"
            name = first(self.theme_and_fonts, f"//a:{kind}Font/a:latin/@typeface") or name
        if not name:
            return []
        family = first(self.theme_and_fonts, "w:font[@w:name=$name]/w:family/@w:val", name=name)
        return [name, *fonts.STAND_INS.get(name, ()), *(fonts.SANS_SERIF if family == "swiss" else ())]

    def type_of(self, cascade: Sequence[Xml]) -> dict[str, Any]:
        # Arabic and Hebrew have settings of their own.
        own = "Cs" if is_on(cascade, "w:rPr/w:rtl") else ""
        size = points(first(cascade, f"w:rPr/w:sz{own}/@w:val"), 10, per_point=2)
        # Condensed letters are set smaller, so that a masthead keeps to its line.
        size *= min(points(first(cascade, "w:rPr/w:w/@w:val"), 1, per_point=100), 1)
        return {
            "fonts": self.font_names(cascade),
            "size": within(size, SMALLEST_TYPE, LARGEST_TYPE),
            "colour": colour(first(cascade, "w:rPr/w:color/@w:val")),
            "shade": colour(first(cascade, "w:rPr/w:shd/@w:fill")),
            "bold": is_on(cascade, f"w:rPr/w:b{own}"),
            "italic": is_on(cascade, f"w:rPr/w:i{own}"),
            "underlined": is_on(cascade, "w:rPr/w:u"),
            "capitals": is_on(cascade, "w:rPr/w:caps"),
        }

    def drawing_colour(self, given: Xml) -> str | None:
        """`given` names a colour, or one of the theme's with a change of lightness."""
        value = given.get("val", "")
        if name_of(given) == "schemeClr":
            path = "//a:clrScheme/*[local-name()=$name]/*/@*[name()='lastClr' or string-length()=6 and .!='window']"
            value = first(self.theme_and_fonts, path, name=THEME_COLOURS.get(value, value))
        if not colour(value):
            return None
        hue, lightness, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(value)))
        lightness = lightness * share(given, "a:lumMod/@val", 1) + share(given, "a:lumOff/@val")
        parts = colorsys.hls_to_rgb(hue, within(lightness, 0, 1), saturation)
        return "#" + bytes(round(part * 255) for part in (*parts, share(given, "a:alpha/@val", 1))).hex()
