"""Documents, workbooks and presentations.

anydoc parses them. Each module here first amends a copy of the file where anydoc would drop or join text.
"""

import io
import re

import olefile

from ..formats import OLE, ZIP, Kind, named_kind
from ..readers import InputFile, Reading, raised
from ..results import Cause, Refusal
from . import doc, docx, opendocument, ppt, pptx, rtf, xls, xlsx
from .markdown import markdown
from .package import Package, tag

OPEN_XML_READERS = {"document": docx.read, "workbook": xlsx.read, "presentation": pptx.read}


def read(source: InputFile) -> Reading:
    if source.data.startswith(ZIP):
        return read_zip(source)
    if source.data.startswith(OLE):
        return read_ole(source)
    return rtf.read(source.data)


def read_zip(source: InputFile) -> Reading:
    package = Package(source.data)
    if "mimetype" in package and b"opendocument" in package["mimetype"]:
        return opendocument.read(package)
    if "META-INF/container.xml" in package:
        return read_epub(package)
    for main in package.related("", "officeDocument").values():
        if not main.endswith(".xml"):  # a binary workbook
            raise Refusal(Cause.BINARY)
        if reader := OPEN_XML_READERS.get(tag(package.tree(main))):
            return reader(package, main)
    raise Refusal(Cause.DAMAGED if named_kind(source.name) else Cause.BINARY)


def read_ole(source: InputFile) -> Reading:
    file = io.BytesIO(source.data)
    ole = olefile.OleFileIO(file, write_mode=True)
    if ole.exists("EncryptedPackage"):
        raise Refusal(Cause.PASSWORD)
    if ole.exists("WordDocument"):
        return doc.read(ole, file)
    if ole.exists("Workbook"):
        return xls.read(ole, file)
    if ole.exists("PowerPoint Document"):
        return ppt.read(ole)
    if named_kind(source.name) is Kind.OFFICE:
        return Reading([markdown(source.data)])
    raise Refusal(Cause.BINARY)


def read_epub(package: Package) -> Reading:
    locks = "META-INF/encryption.xml"  # which may list only fonts
    if locks in package and re.search(rb'URI="[^"]+\.x?html?"', package[locks]):
        raise Refusal(Cause.PASSWORD)
    for name in package.names(r".*\.x?html?"):
        package[name] = re.sub(rb"(<sup\b[^<>]*>)([-+\d]+)", raise_match, package[name])
    return Reading([markdown(package.pack(), "epub")])


def raise_match(match: re.Match[bytes]) -> bytes:
    return match[1] + raised(match[2].decode()).encode("ascii", "xmlcharrefreplace")
