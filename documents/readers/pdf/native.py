"""Calls PDFium directly for every word and line, where pypdfium2's checks would double the cost."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import byref, c_float, c_int, c_uint, c_void_p
from itertools import repeat
from typing import Any

from pypdfium2 import raw


def unchecked(function: Any, result: type = c_int) -> Callable[..., Any]:
    """The result takes only integers and references. Wrap a handle that it returns in c_void_p."""
    quick: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    quick.argtypes = None
    return quick  # type: ignore[no-any-return]


character_code = unchecked(raw.FPDFText_GetUnicode, c_uint)
character_box = unchecked(raw.FPDFText_GetLooseCharBox)
character_matrix = unchecked(raw.FPDFText_GetMatrix)
character_object = unchecked(raw.FPDFText_GetTextObject, c_void_p)
character_size = unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
is_unmapped = unchecked(raw.FPDFText_HasUnicodeMapError)
object_font = unchecked(raw.FPDFTextObj_GetFont, c_void_p)
object_render_mode = unchecked(raw.FPDFTextObj_GetTextRenderMode)
object_type = unchecked(raw.FPDFPageObj_GetType)
object_bounds = unchecked(raw.FPDFPageObj_GetBounds)
object_matrix = unchecked(raw.FPDFPageObj_GetMatrix)
object_colour = unchecked(raw.FPDFPageObj_GetFillColor)
object_clip = unchecked(raw.FPDFPageObj_GetClipPath, c_void_p)
clip_paths = unchecked(raw.FPDFClipPath_CountPaths)
clip_length = unchecked(raw.FPDFClipPath_CountPathSegments)
clip_segment = unchecked(raw.FPDFClipPath_GetPathSegment, c_void_p)
set_object_active = unchecked(raw.FPDFPageObj_SetIsActive)
transform_object = unchecked(raw.FPDFPageObj_Transform)
page_object = unchecked(raw.FPDFPage_GetObject, c_void_p)
form_object = unchecked(raw.FPDFFormObj_GetObject, c_void_p)
form_length = unchecked(raw.FPDFFormObj_CountObjects)
path_mode = unchecked(raw.FPDFPath_GetDrawMode)
path_length = unchecked(raw.FPDFPath_CountSegments)
path_segment = unchecked(raw.FPDFPath_GetPathSegment, c_void_p)
segment_type = unchecked(raw.FPDFPathSegment_GetType)
segment_point = unchecked(raw.FPDFPathSegment_GetPoint)


class Output:
    """A buffer for the numbers that a C function writes to its output arguments."""

    def __init__(self, kind: Any, count: int) -> None:
        self.values = (kind * count)()
        self.places = [byref(self.values, index * ctypes.sizeof(kind)) for index in range(count)]

    def of_each(self, function: Callable[..., int], handle: object) -> list[Any]:
        """Call a function that takes a reference for each number."""
        function(handle, *self.places)
        return self.values[:]  # type: ignore[no-any-return]

    def of_all(self, function: Callable[..., int], *arguments: object) -> list[Any]:
        """Call a function that fills a structure."""
        function(*arguments, self.places[0])
        return self.values[:]  # type: ignore[no-any-return]


def character_boxes(text_page: object, indexes: Sequence[int]) -> list[float]:
    """Return the left, top, right and bottom of each character, in one flat list."""
    boxes = (c_float * (4 * len(indexes)))()
    places = map(byref, repeat(boxes), range(0, ctypes.sizeof(boxes), 4 * ctypes.sizeof(c_float)))
    sum(map(character_box, repeat(text_page), indexes, places))
    return boxes[:]


def wide_string(getter: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").strip("\0 ")


def narrow_string(getter: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, buffer, len(buffer))
    return buffer.value.decode(errors="replace")
