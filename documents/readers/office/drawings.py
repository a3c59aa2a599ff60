"""DrawingML, in which docx, xlsx and pptx all keep their pictures, charts, diagrams and text boxes."""

from collections.abc import Iterator

from ..symbols import PRIVATE_CODES, as_drawn
from . import charts
from .markdown import Unread
from .package import Element, Part, attribute, number, tag
from .text_style import TextStyle, joined


def content(shape: Element, part: Part) -> str:
    """Return Markdown for what a shape shows besides its own text. A line or an empty box shows nothing."""
    description = describe(shape)
    if (chart := shape.find(".//{*}chart")) is not None:
        return chart_text(part.linked_tree(attribute(chart, "id")), description)
    if (diagram := shape.find(".//{*}relIds")) is not None:
        tree = part.linked_tree(attribute(diagram, "dm"))
        points = [] if tree is None else [" ".join(lines(point)) for point in tree.iter("{*}pt")]
        return "\n".join(f"- {point}" for point in points if point) or Unread.DRAWING.remark(description)
    if (embedded := first(shape, "OLEObject", "oleObj", "objectEmbed", "objectLink")) is not None:
        return Unread.OBJECT.remark(description or attribute(embedded, "ProgID") or attribute(embedded, "progId"))
    if (control := first(shape, "control")) is not None:
        return Unread.OBJECT.remark(attribute(control, "name"))
    if first(shape, "videoFile", "audioFile", "quickTimeFile", "wavAudioFile") is not None:
        return Unread.RECORDING.remark(description)
    if first(shape, "pic", "blip", "imagedata") is not None:
        return Unread.PICTURE.remark(description)
    is_drawing = first(shape, "contentPart", "wgp", "wpc", "group") is not None  # pen strokes or a group
    return Unread.DRAWING.remark(description) if description or is_drawing else ""


def chart_text(chart: Element | None, description: str) -> str:
    if chart is None:
        return Unread.CHART.remark(description)
    titles = [*chart.iterfind("{*}chart/{*}title"), *chart.iterfind(".//{*}valAx/{*}title")]
    title = "\n".join(" ".join(lines(each)) or each.findtext(".//{*}v", "") for each in titles)
    return charts.markdown(title.strip() or description, charts.open_xml_tables(chart))


def first(element: Element, *names: str) -> Element | None:
    return next(element.iter(*(f"{{*}}{name}" for name in names)), None)


def describe(shape: Element) -> str:
    holders = shape.iter("{*}docPr", "{*}cNvPr", "{*}shape")
    return next((text for each in holders for key in ("descr", "title", "alt") if (text := each.get(key))), "")


def lines(element: Element, part: Part | None = None) -> Iterator[str]:
    for paragraph in element.iter("{*}p"):
        if text := joined(run_text(run, part) for run in paragraph if tag(run) in ("r", "fld", "br")).strip():
            yield text


def run_text(run: Element, part: Part | None) -> tuple[str, TextStyle]:
    properties = run.find("{*}rPr")
    text = " " if tag(run) == "br" or run.get("type") == "slidenum" else run.findtext("{*}t", "")
    if properties is None:
        return text, TextStyle()
    link = properties.find("{*}hlinkClick")
    text_style = TextStyle(
        height=number(properties.get("baseline", "").rstrip("%").partition(".")[0]),
        struck=properties.get("strike", "noStrike") != "noStrike",
        link=part.addresses.get(attribute(link, "id"), "") if part and link is not None else "",
    )
    # Private characters are drawn in the run's symbol font, and all others in its ordinary one.
    ordinary, symbol = (typeface(properties, kind) for kind in ("latin", "sym"))
    return "".join(
        as_drawn(each, symbol or ordinary if ord(each) in PRIVATE_CODES else ordinary) for each in text
    ), text_style


def typeface(properties: Element, kind: str) -> str:
    font = properties.find(f"{{*}}{kind}")
    return "" if font is None else str(font.get("typeface", ""))
