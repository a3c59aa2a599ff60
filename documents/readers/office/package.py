"""A ZIP of XML parts, to be read and amended in memory."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from lxml import etree

from .. import limits
from ..base import check_size
from ..results import Cause, Refusal

Element = Any  # lxml has no type annotations
MEDIA = re.compile(
    r".*\.(png|jpe?g|gif|tiff?|bmp|webp|[ew]mf|mp[34]|m4[av]|mov|wav|wmv|avi|[ot]tf|odttf|bin|vml)", re.I
)
BINARY_WORKBOOK_PART = re.compile(r"xl/(worksheets/)?(?!vba)[^/]*\.bin")
PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
LINKS = "http://schemas.openxmlformats.org/package/2006/relationships"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    """Look it up by its local name, since each dialect of a format has its own namespaces."""
    return next((value for key, value in reversed(element.items()) if key.rpartition("}")[2] == name), "")


def sibling_tag(element: Element, name: str) -> str:
    return str(element.tag).partition("}")[0] + "}" + name


def value(element: Element | None, path: str) -> str:
    """Open XML keeps most settings in the `val` of a child."""
    child = None if element is None else element.find(path)
    return "" if child is None else attribute(child, "val")


def number(text: str, default: int = 0) -> int:
    return int(text) if re.fullmatch(r"-?\d{1,18}", text) else default


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def add(parent: Element, name: str, text: str | None = None, **attributes: str) -> Element:
    """Append a child. It and its attributes take the parent's namespace."""
    child = etree.SubElement(parent, sibling_tag(parent, name))
    child.text = text and xml_text(text)
    for key, setting in attributes.items():
        child.set(sibling_tag(parent, key), xml_text(setting))
    return child


def xml_text(text: str) -> str:
    return NOT_IN_XML.sub("", text)


def replace(element: Element, others: Iterable[Element]) -> None:
    for other in list(others):
        element.addprevious(other)
    element.getparent().remove(element)


def choose_alternatives(tree: Element) -> None:
    """Newer content comes with a fallback for older programs. Keep whichever of the two has text."""
    for both in reversed(tree.findall(".//{*}AlternateContent")):
        choice, fallback = both.find("{*}Choice"), both.find("{*}Fallback")
        is_readable = choice is not None and next(choice.iter("{*}t", "{*}graphic"), None) is not None
        chosen = choice if is_readable or fallback is None else fallback
        replace(both, [] if chosen is None else chosen)


def is_media(name: str) -> bool:
    return bool(MEDIA.fullmatch(name)) and not BINARY_WORKBOOK_PART.fullmatch(name)


class Package:
    def __init__(self, data: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except zipfile.BadZipFile as error:
            raise Refusal(Cause.DAMAGED) from error
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in self._zip.infolist()}
        self._amended: dict[str, bytes] = {}
        self._trees: dict[str, Element] = {}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def __getitem__(self, name: str) -> bytes:
        key = name.lower()
        if key in self._trees:
            return bytes(etree.tostring(self._trees[key], encoding="utf-8"))
        if key in self._amended:
            return self._amended[key]
        if self._entries[key].flag_bits & 1:
            raise Refusal(Cause.PASSWORD)
        check_size(self._unpacked_size, limits.UNPACKED_BYTES)
        check_size(self._entries[key].file_size, limits.UNPACKED_BYTES)
        with self._zip.open(self._entries[key]) as part:
            return part.read(self._entries[key].file_size)  # The declared size, checked above, caps the read.

    def __setitem__(self, name: str, data: bytes) -> None:
        self._entries.setdefault(name.lower(), zipfile.ZipInfo(name))
        self._amended[name.lower()] = data

    @cached_property
    def _unpacked_size(self) -> int:
        return sum(entry.file_size for name, entry in self._entries.items() if not is_media(name))

    def names(self, pattern: str) -> list[str]:
        return [name for name in self._entries if re.fullmatch(pattern, name)]

    def tree(self, name: str) -> Element:
        """`pack` saves any changes to the tree."""
        if name.lower() not in self._trees:
            data = self[name]
            check_size(data.count(b"<"), limits.XML_TAGS)
            self._trees[name.lower()] = etree.fromstring(data, PARSER)
        return self._trees[name.lower()]

    def links(self, name: str) -> Element:
        folder, file = posixpath.split(name)
        path = posixpath.join(folder, "_rels", f"{file}.rels")
        return self.tree(path) if path in self else []

    def related(self, name: str, relation: str = "") -> dict[str, str]:
        """Return the parts that a part links to, by the id of the link."""
        folder = "/" + posixpath.dirname(name)
        targets = {
            link.get("Id"): posixpath.normpath(posixpath.join(folder, unquote(link.get("Target")))).lstrip("/")
            for link in self.links(name)
            if relation in ("", link.get("Type", "").rpartition("/")[2])
        }
        return {key: target for key, target in targets.items() if target in self}

    def related_trees(self, name: str, relation: str) -> list[Element]:
        return [self.tree(each) for each in self.related(name, relation).values()]

    def addresses(self, name: str) -> dict[str, str]:
        """Return a part's external links, by their ids."""
        return {link.get("Id"): link.get("Target") for link in self.links(name) if link.get("TargetMode") == "External"}

    def pack(self) -> bytes:
        """Zip the parts again, with pictures, films and fonts left empty."""
        names = {key: entry.filename.replace("\\", "/") for key, entry in self._entries.items()}
        return zipped({name: b"" if is_media(key) else self[key] for key, name in names.items()})


class Part:
    """One XML part, with what its links lead to."""

    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.tree = package.tree(name)
        self.related = package.related(name)
        self.addresses = package.addresses(name)

    def linked_tree(self, key: str) -> Element | None:
        """Return None for a missing or damaged part, so that it does not fail the whole file."""
        try:
            return self.package.tree(self.related[key])
        except (KeyError, etree.XMLSyntaxError):
            return None


def zipped(parts: Mapping[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as output:
        for name, data in parts.items():
            output.writestr(name, data)
    return buffer.getvalue()


def relationships(kinds: Mapping[str, str]) -> str:
    """Write a .rels part. Each target's name is also its id."""
    links = (
        f'<Relationship Id="{name}" Type="{RELATIONSHIPS}/{kind}" Target="{name}"/>' for name, kind in kinds.items()
    )
    return f'<Relationships xmlns="{LINKS}">{"".join(links)}</Relationships>'
