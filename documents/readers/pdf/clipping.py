"""Finds the part of the page that a drawing is confined to. A chart's lines may run far beyond its frame, unseen."""

import math
from ctypes import c_float, c_void_p

import pypdfium2 as pdfium

from . import native
from .geometry import Box

EVERYWHERE = Box(-math.inf, -math.inf, math.inf, math.inf)


class Clips:
    """Serves the objects of one page or form, which share their coordinates."""

    def __init__(self, placement: pdfium.PdfMatrix | None, outer: Box) -> None:
        self.placement, self.outer = placement, outer
        self.point = native.Output(c_float, 2)
        self.known: dict[int, Box] = {}  # by the address of the path's first point

    def around(self, handle: c_void_p) -> Box:
        box, clip = self.outer, c_void_p(native.object_clip(handle))
        for path in range(native.clip_paths(clip)):
            if first := native.clip_segment(clip, path, 0):
                if first not in self.known:
                    self.known[first] = self.bounds(clip, path)
                box = box.cut_to(self.known[first])
        return box

    def bounds(self, clip: c_void_p, path: int) -> Box:
        segments = (native.clip_segment(clip, path, index) for index in range(native.clip_length(clip, path)))
        xs, ys = zip(*(self.point.of_each(native.segment_point, c_void_p(each)) for each in segments), strict=True)
        corners = min(xs), min(ys), max(xs), max(ys)
        return Box.from_pdf(*(self.placement.on_rect(*corners) if self.placement else corners))
