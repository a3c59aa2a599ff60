"""Documents, workbooks, presentations and books, told apart by what their containers hold.

anydoc writes most of the Markdown. The modules here first amend a copy of the file where it would drop or join text.
"""

import io
from dataclasses import replace

import olefile

from documents.filetypes import OLE, ZIP, named_kind

from ..base import InputFile, Reading
from ..results import Cause, Refusal
from ..symbols import with_unknown_marked
from . import epub, opendocument
from .package import Package, tag
from .slides import ppt, pptx
from .word import doc, docx, rtf
from .workbooks import xls, xlsb, xlsx

OPEN_XML_READERS = {"document": docx.read, "workbook": xlsx.read, "presentation": pptx.read}


def read(source: InputFile) -> Reading:
    if source.data.startswith(ZIP):
        reading = read_zip(source)
    elif source.data.startswith(OLE):
        reading = read_ole(source)
    else:
        reading = rtf.read(source.data)
    return replace(reading, parts=[with_unknown_marked(part) for part in reading.parts])


def read_zip(source: InputFile) -> Reading:
    package = Package(source.data)
    if "mimetype" in package and b"opendocument" in package["mimetype"]:
        return opendocument.read(package)
    if "META-INF/container.xml" in package:
        return epub.read(package, source.encoding)
    for main in package.related("", "officeDocument").values():
        if main.endswith(".bin"):
            return xlsb.read(package, main)
        if reader := OPEN_XML_READERS.get(tag(package.tree(main))):
            return reader(package, main)
    raise unknown(source)


def read_ole(source: InputFile) -> Reading:
    ole = olefile.OleFileIO(io.BytesIO(source.data))
    if ole.exists("EncryptedPackage"):
        raise Refusal(Cause.PASSWORD)
    if ole.exists("WordDocument"):
        return doc.read(ole, source.encoding)
    if ole.exists("PowerPoint Document"):
        return ppt.read(ole)
    for name in ("Workbook", "Book"):  # Excel 95 names the stream "Book".
        if ole.exists(name):
            return xls.read(ole.openstream(name).read())
    raise unknown(source)


def unknown(source: InputFile) -> Refusal:
    return Refusal(Cause.DAMAGED if named_kind(source.name) else Cause.BINARY)
