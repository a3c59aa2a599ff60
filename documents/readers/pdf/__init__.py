"""PDF. PDFium gives the glyphs and the drawn lines, and the modules here find the words, columns and tables in them."""

from .document import read, render_for_ocr, render_whole

__all__ = ["read", "render_for_ocr", "render_whole"]
