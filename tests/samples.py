"""Small files for tests, built in memory."""

import io

import openpyxl
import pypdfium2 as pdfium
from docx import Document
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

CARD = (420, 200)  # in points: a small page keeps OCR quick


def saved(thing, **options) -> bytes:
    """The bytes that `thing.save` writes."""
    buffer = io.BytesIO()
    thing.save(buffer, **options)
    return buffer.getvalue()


def pdf(pages: list[str], *, password: str | None = None, size=(595, 842)) -> bytes:
    """One page of Latin text for each string."""
    canvas = Canvas(None, pagesize=size, encrypt=password, invariant=True)
    for page in pages:
        text = canvas.beginText(40, size[1] - 60)
        text.textLines(page)
        canvas.drawText(text)
        canvas.showPage()
    return canvas.getpdfdata()


def picture(text: str) -> Image.Image:
    with pdfium.PdfDocument(pdf([text], size=CARD)) as document:
        return document[0].render(scale=2).to_pil().convert("L")


def png(text: str) -> bytes:
    return saved(picture(text), format="PNG")


def scanned_pdf(pages: list[str]) -> bytes:
    """Pages that hold only a picture of their text."""
    canvas = Canvas(None, pagesize=CARD, invariant=True)
    for page in pages:
        canvas.drawImage(ImageReader(picture(page)), 0, 0, *CARD)
        canvas.showPage()
    return canvas.getpdfdata()


def docx(paragraphs: list[str]) -> bytes:
    document = Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    return saved(document)


def xlsx(rows: list[list]) -> bytes:
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return saved(workbook)
