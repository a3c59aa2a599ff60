"""Reads a page's annotations: filled-in fields, links, comments and strike-outs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from .. import marks
from .geometry import Box, bounding_box
from .native import narrow_string, wide_string
from .paths import Path

TICK_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
COVERS = (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)
LINKED_SCHEMES = ("http:", "https:", "mailto:", "ftp:")


class Field(NamedTuple):
    box: Box
    name: str
    value: str
    is_tick_box: bool


@dataclass
class Annotations:
    fields: list[Field] = field(default_factory=list)
    links: list[tuple[Box, str]] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    pen_strokes: list[Path] = field(default_factory=list)
    covers: list[Box] = field(default_factory=list)  # these may be painted over the page's text

    def turned(self, degrees: int) -> "Annotations":
        return Annotations(
            [answer._replace(box=answer.box.turned(degrees)) for answer in self.fields],
            [(box.turned(degrees), target) for box, target in self.links],
            [box.turned(degrees) for box in self.struck],
            self.comments,
            [path.turned(degrees) for path in self.pen_strokes],
        )


def annotations_of(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> Annotations:
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET:
            found.fields += as_field(document, annotation)
        elif kind == raw.FPDF_ANNOT_LINK:
            action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
            target = narrow_string(raw.FPDFAction_GetURIPath, document, action).strip()
            if target.lower().startswith(LINKED_SCHEMES):
                found.links += [(box, target) for box in marked_boxes(annotation)]
        elif kind != raw.FPDF_ANNOT_POPUP:
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                found.struck += marked_boxes(annotation)
            elif kind in (raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_LINE):
                found.pen_strokes += pen_strokes(annotation)
            elif kind in COVERS:
                found.covers.append(box_of(annotation))
            if comment := wide_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"):
                found.comments.append(comment)
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def box_of(annotation: Any) -> Box:
    rectangle = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rectangle)
    return Box.from_pdf(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)


def marked_boxes(annotation: Any) -> list[Box]:
    """Return a box for each line of text that the annotation covers."""
    boxes, corners = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, corners)
        xs, ys = (corners.x1, corners.x2, corners.x3, corners.x4), (corners.y1, corners.y2, corners.y3, corners.y4)
        boxes.append(Box.from_pdf(min(xs), min(ys), max(xs), max(ys)))
    return boxes or [box_of(annotation)]


def pen_strokes(annotation: Any) -> Iterator[Path]:
    ends = raw.FS_POINTF(), raw.FS_POINTF()
    runs: list[Any] = [ends] if raw.FPDFAnnot_GetLine(annotation, *ends) else []
    for index in range(raw.FPDFAnnot_GetInkListCount(annotation)):
        runs.append((raw.FS_POINTF * raw.FPDFAnnot_GetInkListPath(annotation, index, None, 0))())
        raw.FPDFAnnot_GetInkListPath(annotation, index, runs[-1], len(runs[-1]))
    for run in filter(len, runs):
        points = [(point.x, -point.y) for point in run]
        yield Path(bounding_box([Box(*point, *point) for point in points]), len(points), False, points)


def as_field(document: pdfium.PdfDocument, widget: Any) -> Iterator[Field]:
    form = document.formenv
    if not form or raw.FPDFAnnot_GetFlags(widget) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        return
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in TICK_BOXES:
        value = marks.box(bool(raw.FPDFAnnot_IsChecked(form, widget)))
    else:
        value = ", ".join(chosen_options(form, widget)) or wide_string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    name = wide_string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget) or wide_string(
        raw.FPDFAnnot_GetFormFieldName, form, widget
    )
    if kind != raw.FPDF_FORMFIELD_PUSHBUTTON:
        yield Field(box_of(widget), name, " ".join(value.split()), kind in TICK_BOXES)


def chosen_options(form: Any, widget: Any) -> list[str]:
    """Return the labels of the chosen options, because the field's value may be only a code."""
    return [
        wide_string(raw.FPDFAnnot_GetOptionLabel, form, widget, index)
        for index in range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if raw.FPDFAnnot_IsOptionSelected(form, widget, index)
    ]
