"""A path whose exact course is fetched only when it lies where it may mark a word."""

from collections.abc import Sequence
from ctypes import c_float, c_uint, c_void_p
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from . import native
from .geometry import Box, turned

Point = tuple[float, float]
CURVE_STEPS = (0.25, 0.5, 0.75, 1)
PALE = 170  # on a scale from 0 for black to 255 for white


class Path(NamedTuple):
    box: Box
    length: int  # in points of its outline
    filled: bool
    source: c_void_p | list[Point]  # an object of the page, or the points of a reviewer's pen stroke
    outer: pdfium.PdfMatrix | None = None
    degrees: int = 0

    def turned(self, degrees: int) -> "Path":
        return self._replace(box=self.box.turned(degrees), degrees=degrees)

    def runs(self) -> list[list[Point]]:
        """Return each unbroken run of the path, with its curves cut into short lines."""
        runs = [self.source] if isinstance(self.source, list) else runs_of(self.source, self.outer)
        return [[turned(x, y, self.degrees) for x, y in run] for run in runs] if self.degrees else runs

    @property
    def is_pale(self) -> bool:
        *colour, opacity = native.Output(c_uint, 4).of_each(native.object_colour, self.source)
        return bool(255 - (255 - min(colour)) * opacity / 255 > PALE)


def placement(handle: c_void_p, outer: pdfium.PdfMatrix | None, buffer: native.Output) -> pdfium.PdfMatrix:
    own = pdfium.PdfMatrix(*buffer.of_all(native.object_matrix, handle))
    return own.multiply(outer) if outer else own


def runs_of(handle: c_void_p, outer: pdfium.PdfMatrix | None) -> list[list[Point]]:
    runs: list[list[Point]] = []
    controls: list[Point] = []
    matrix, point = placement(handle, outer, native.Output(c_float, 6)), native.Output(c_float, 2)
    for index in range(native.path_length(handle)):
        segment = c_void_p(native.path_segment(handle, index))
        x, y = matrix.on_point(*point.of_each(native.segment_point, segment))
        kind = native.segment_type(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO or not runs:
            runs.append([(x, -y)])
        elif kind == raw.FPDF_SEGMENT_LINETO:
            runs[-1].append((x, -y))
        elif len(controls := [*controls, (x, -y)]) == 3:
            xs, ys = zip(runs[-1][-1], *controls, strict=True)
            runs[-1] += [(on_curve(xs, step), on_curve(ys, step)) for step in CURVE_STEPS]
            controls = []
    return runs


def on_curve(controls: Sequence[float], t: float) -> float:
    a, b, c, d = controls
    return (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d
