"""OpenDocument: odt, ods and odp."""

from ...base import Reading
from ...results import Cause, Refusal
from ..package import Package, tag
from . import odp, ods, odt
from .document import Document

READERS = {"text": odt.read, "spreadsheet": ods.read, "presentation": odp.read}


def read(package: Package) -> Reading:
    if "META-INF/manifest.xml" in package and b"encryption-data" in package["META-INF/manifest.xml"]:
        raise Refusal(Cause.PASSWORD)
    document = Document(package)
    if tag(document.body) not in READERS:
        raise Refusal(Cause.BINARY)
    return READERS[tag(document.body)](document)
